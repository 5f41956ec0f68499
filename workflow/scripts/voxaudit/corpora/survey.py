"""What `voxaudit init` finds in a download: its table, its audio and what each column may be."""

import os
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from voxaudit.corpora.files import files_under, manifest_audio
from voxaudit.corpora.listing import audio_names, files_by_id, folder_table, on_disk
from voxaudit.corpora.manifest import NOT_A_LABEL
from voxaudit.corpora.roles import PLACES
from voxaudit.corpora.values import MAX_LISTED, distinct
from voxaudit.errors import InputError
from voxaudit.tables import users
from voxaudit.tables.identity import AGE, FEWEST_SPEAKERS, GENDER, speaker_column
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.redcap import flattened

LABEL_HEADERS = re.compile(r"label|class|diagnosis|dx|group|status|condition|target")


@dataclass
class Survey:
    path: Path
    table: pd.DataFrame
    columns: dict[str, str] = field(default_factory=dict)  # ours: theirs
    audio: Path | None = None
    found: int = 0  # rows that have their audio
    sheet: str = ""  # named only where the workbook has several
    label: str | None = None


def survey(source: Path) -> Survey:
    if not source.is_dir():
        sheets = _sheets(source, [source.parent, *[Path()] * _is_below_here(source)])
        return _completed(max(sheets, key=lambda each: (each.found, len(each.table))))
    sheets = []
    for path in files_under(source, (".csv", ".tsv", *users.WORKBOOKS)):
        if not path.name.startswith("~$"):  # Excel's lock file
            with suppress(InputError):  # a download holds other tables too
                sheets += _sheets(path, [source])
    best = max(sheets, key=lambda each: (each.found, _label(each) is not None), default=None)
    if best and best.found:
        return _completed(best)
    table = folder_table(source)
    if table["folder"].replace("", None).nunique() < 2:
        raise InputError(
            f"{source}: it has no table that names its audio files, and no folder for each class; "
            "give `voxaudit init` your table, or sort the files into such folders."
        )
    nested = table["subfolder"].ne("").all() and table["both_folders"].nunique() >= FEWEST_SPEAKERS
    columns = {"speaker": "both_folders"} if nested else {}
    return Survey(source, table, columns, found=len(table), label="folder")


def label_candidates(found: Survey) -> list[str]:
    taken = {*NOT_A_LABEL, "gender", "sex", "task", *found.columns.values()}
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
    visible = [reading for reading in users.readings(path) if not reading.hidden]
    headed = [(reading, row) for reading in visible if (row := _header(reading.rows)) is not None]
    if not headed:
        raise InputError(f"{path}: it holds no table of two or more columns under a header row.")
    if not headed[0][0].sheet:
        headed = [min(headed, key=lambda pair: (pair[1], -len(pair[0].rows[pair[1]])))]
    sheets, faults = [], []
    for reading, row in headed:
        try:
            table = users.below_header(reading, row)
        except InputError as error:
            faults.append(error)
            continue
        sheets.append(Survey(path, table, sheet=reading.sheet if len(visible) > 1 else ""))
        _find_audio(sheets[-1], folders)
    if not sheets:
        raise faults[0]
    return sheets


def _header(rows: users.Rows) -> int | None:
    """The first row that is as full as most are. A title above it is emptier."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = [count for count, _ in Counter(filter(None, filled)).most_common(1)]
    if not usual or usual[0] < 2 or sum(map(bool, filled)) < 2:
        return None
    return next(position for position, count in enumerate(filled) if count >= usual[0])


def _find_audio(found: Survey, folders: list[Path]) -> None:
    def is_file(cell: str) -> bool:
        with suppress(OSError):  # a long remark is too long for a name
            return on_disk(manifest_audio(found.path, cell)).is_file()
        return False

    counts = {str(name): sum(map(is_file, set(cells))) for name, cells in found.table.items()}
    if any(counts.values()):
        column = max(counts, key=lambda name: (counts[name], name == "path"))
        found.columns, found.found = {"path": column}, found.table[column].map(is_file).sum()
        return
    for folder in folders:
        named = audio_names(folder)
        for name, cells in found.table.items():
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
            found.columns["speaker"] = str(speaker)
    for ours, pattern in (("gender", GENDER), ("age", AGE)):
        names = list(filter(pattern.fullmatch, found.table))
        if names and ours not in found.table and names[0] != "sex":
            found.columns[ours] = names[0]
    found.label = _label(found)
    return found
