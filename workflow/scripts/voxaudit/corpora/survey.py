"""What `voxaudit init` finds in a download: its table, its audio and what each column may be."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from voxaudit.corpora.assembly import folder_table
from voxaudit.corpora.feature_columns import FACT, LABEL, counts_rows, reason_by_name
from voxaudit.corpora.files import manifest_audio
from voxaudit.corpora.listing import audio_names, files_by_id, on_disk
from voxaudit.corpora.manifest import NOT_A_LABEL, NOT_A_TARGET
from voxaudit.corpora.manifest_labels import FEWEST_SCORES
from voxaudit.corpora.own_features import sort_columns
from voxaudit.corpora.roles import PLACES, is_code
from voxaudit.corpora.table_survey import (
    Neighbour,
    length_column,
    occasions_of,
    pattern_for,
    roles_of,
    tables_under,
    with_neighbours,
)
from voxaudit.corpora.values import MAX_LISTED, distinct
from voxaudit.errors import InputError
from voxaudit.tables import users
from voxaudit.tables.headers import headed, table_below
from voxaudit.tables.identity import AGE, FEWEST_SPEAKERS, GENDER, speaker_column
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.redcap import flattened

LABEL_HEADERS = re.compile(r"label|class|diagnosis|dx|group|status|condition|target")
FEWEST_FEATURES, WIDE = 2, 20


@dataclass
class Survey:
    path: Path
    table: pd.DataFrame
    columns: dict[str, str] = field(default_factory=dict)  # ours: theirs
    audio: Path | None = None
    found: int = 0  # rows that have their audio
    sheet: str = ""  # named only where the workbook has several
    label: str | None = None
    pattern: str = ""
    features: list[str] = field(default_factory=list)  # where the table stands in for audio
    others: dict[str, str] = field(default_factory=dict)  # its other columns of numbers
    joins: list[Neighbour] = field(default_factory=list)


def survey(source: Path) -> Survey:
    if not source.is_dir():
        sheets = _sheets(source, [source.parent, *[Path()] * _is_below_here(source)])
        best = max(sheets, key=lambda each: (each.found, len(each.table)))
        return _completed(best if best.found else _without_names(best, source.parent))
    sheets = []
    for path in tables_under(source):
        with suppress(InputError):  # a download holds other tables too
            sheets += _sheets(path, [source])
    named = [each for each in sheets if each.found]
    if named:
        return _completed(max(named, key=lambda each: (each.found, _label(each) is not None)))
    sheets = [_without_names(each, source) for each in sheets]
    if usable := [each for each in sheets if each.found or each.features]:
        return _completed(max(usable, key=lambda each: (each.found, len(each.features))))
    table = folder_table(source)
    if table["folder"].replace("", None).nunique() < 2:
        raise InputError(
            f"{source}: it has no table that names its audio files, and no folder for each class; "
            "give `voxaudit init` your table, or sort the files into such folders. If their names "
            "hold the class, write the config with a `pattern`."
        )
    nested = table["subfolder"].ne("").all() and table["both_folders"].nunique() >= FEWEST_SPEAKERS
    columns = {"speaker": "both_folders"} if nested else {}
    return Survey(source, table, columns, found=len(table), label="folder")


def _without_names(found: Survey, folder: Path) -> Survey:
    """A table that names no audio file may list the people in the files' names, or features."""
    if guess := pattern_for(found.table, folder):
        found.pattern, found.columns["speaker"], found.audio, found.found = guess
        return found
    found.columns = roles_of(found.table)
    roles = found.table.assign(**{ours: found.table[n] for ours, n in found.columns.items()})
    features, others = sort_columns(roles, list(found.table), named=[*found.columns.values()])
    if len(features) < FEWEST_FEATURES:
        found.columns = {}
        return found
    found.features, found.others = features, others
    found.label = _label(found)
    found.table, found.joins = with_neighbours(found.table, found.path, found.columns)
    found.table = found.table.drop(columns=features)
    found.columns |= length_column(found.table, others)
    return found


def score_candidates(found: Survey) -> list[str]:
    """Columns of numbers that could be a `target`."""
    taken = {*NOT_A_TARGET, "age", *found.columns.values(), *found.features}
    return [
        str(name)
        for name, cells in found.table.items()
        if name not in taken
        and reason_by_name(str(name), "", ()) in (None, FACT, LABEL)
        and not is_code(str(name))
        and 2 * (values := users.numbers(cells)).count() > cells.ne("").sum()
        and values.nunique() > FEWEST_SCORES
        and not counts_rows(values)
    ]


def label_candidates(found: Survey) -> list[str]:
    taken = {*NOT_A_LABEL, "gender", "sex", "task", *found.columns.values(), *found.features}
    return [
        str(name)
        for name, cells in found.table.items()
        if name not in taken
        and not str(name).startswith("redcap_")
        and not PLACES.fullmatch(str(name))
        and 1 < distinct(cells[cells != ""]) <= min(MAX_LISTED, len(cells) - 1)
    ]


def coded_genders(found: Survey) -> pd.Series | None:
    """The column of genders, if it holds numbers whose meaning only the user knows."""
    names = [name for name in (found.columns.get("gender"), "gender", "sex") if name in found.table]
    cells = found.table[names[0]] if names else pd.Series(dtype=str)
    return cells if users.numbers(cells[~is_missing_code(cells)]).count() else None


def _label(found: Survey) -> str | None:
    names = label_candidates(found)
    likely = [name for name in names if LABEL_HEADERS.fullmatch(name)] or names
    return likely[0] if len(likely) == 1 else None


def _is_below_here(path: Path) -> bool:
    return Path.cwd() in path.absolute().parent.parents


def _sheets(path: Path, folders: list[Path]) -> list[Survey]:
    """A survey of each visible sheet, or of the text at its likeliest separator."""
    sheets, faults, found = [], [], headed(path)
    several = bool(found[0][0].sheet) and sum(not r.hidden for r in users.readings(path)) > 1
    for reading, row in found:
        try:
            table = table_below(reading, row)
        except InputError as error:
            faults.append(error)
            continue
        sheets.append(Survey(path, table, sheet=reading.sheet * several))
        _find_audio(sheets[-1], folders)
    if not sheets:
        raise faults[0]
    return sheets


def _find_audio(found: Survey, folders: list[Path]) -> None:
    def is_file(cell: str) -> bool:
        with suppress(OSError):  # a long remark is too long for a name
            return on_disk(manifest_audio(found.path, cell)).is_file()
        return False

    # A table of features has many columns, and no file is named by a measurement.
    table = found.table
    if table.shape[1] > WIDE:
        table = table.loc[:, ~(table.apply(users.numbers) % 1 > 0).any()]
    counts = {str(name): sum(map(is_file, set(cells))) for name, cells in table.items()}
    if any(counts.values()):
        column = max(counts, key=lambda name: (counts[name], name == "path"))
        found.columns, found.found = {"path": column}, found.table[column].map(is_file).sum()
        return
    for folder in folders:
        named = audio_names(folder)
        for name, cells in table.items() if named else []:
            files = [own for own in files_by_id(cells.drop_duplicates(), named)[0] if own]
            # An age or a score can happen to be some file's name.
            if len(files) > max(found.found, cells.ne("").sum() / 2):
                found.columns, found.found = {"recording": str(name)}, len(files)
                found.audio = Path(os.path.commonpath([f.parent for own in files for f in own]))
                if cells.str.contains(r"[/\\]").any():  # such an ID can start above that folder
                    found.audio = folder
        if found.found:
            return


def _completed(found: Survey) -> Survey:
    found.table, _ = flattened(found.table, list(found.columns.values()))
    with suppress(InputError):  # of two such columns, the user names one
        if (speaker := speaker_column(found.table, found.path)) not in (None, "speaker"):
            found.columns.setdefault("speaker", str(speaker))
    found.columns |= occasions_of(found.table, found.columns)
    for ours, pattern in (("gender", GENDER), ("age", AGE)):
        names = list(filter(pattern.fullmatch, found.table))
        if names and ours not in found.table and names[0] != "sex":
            found.columns[ours] = names[0]
    found.label = found.label or _label(found)
    return found
