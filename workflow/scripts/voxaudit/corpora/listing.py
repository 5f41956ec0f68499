"""A manifest's rows under our column names, each with its recording's ID and its audio file.

Without a column `recording`, the ID is the file's name less its suffix. Names that collide get
their folders too, as in `spk01/a`.
"""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.assembly import assemble, outcome_columns, their_headers
from voxaudit.corpora.files import (
    AUDIO_SUFFIXES,
    CORPUS_SUFFIXES,
    PATH_KEYS,
    files_under,
    manifest_audio,
)
from voxaudit.corpora.formats import audio_folder, has_audio, joined_tables
from voxaudit.corpora.joins import FEWEST_SPEAKERS, name_column, repeating_ids
from voxaudit.corpora.model import Problem, Severity
from voxaudit.corpora.values import held, matches
from voxaudit.errors import InputError
from voxaudit.tables.identity import speaker_column
from voxaudit.tables.people import gist, some
from voxaudit.tables.thousands import ungrouped
from voxaudit.tables.users import column_name

# From a table and its own header: the features, and what each other column of numbers is.
Sorter = Callable[[pd.DataFrame, list[str]], tuple[list[str], dict[str, str]]]


@dataclass
class Listing:
    place: str  # the manifest with its sheet, or the folder
    table: pd.DataFrame  # text, with `recording` and without `path` or any features
    files: pd.Series  # each row's candidates, of which there should be one
    problems: list[Problem]
    source: Path  # the table or folder whose rows these are
    sheet: str | None
    header: list[str]
    others: dict[str, str]  # as the `Sorter` gave them

    def at(self, row: Any) -> str:
        return str(self.files[row][0]) if self.source.is_dir() else f"{self.place}, row {row}"

    def is_in(self, table: str) -> bool:
        return Path(table).resolve() == self.source.resolve()


def list_recordings(
    corpus: Mapping[str, Any], feature_tables: Collection[str] = (), sort: Sorter | None = None
) -> Listing:
    """If one of the `feature_tables` has the manifest's rows, `sort` takes its features out."""
    if (audio := audio_folder(corpus)) and not audio.is_dir():
        raise InputError(f"{audio}: no such folder; correct `audio` in the config.")
    found, theirs = assemble(corpus, feature_tables), their_headers(corpus)
    table, place, notes = found.table, found.place, []
    if "speaker" not in theirs and "speaker" not in table:
        unlabelled = table.drop(columns=outcome_columns(corpus), errors="ignore")
        if name := speaker_column(unlabelled, place):
            theirs["speaker"] = name
            notes.append(f"the column `{name}` is taken as `speaker`")
        elif not has_audio(corpus) and (ids := repeating_ids(table)):
            raise InputError(
                f"{place}: no column is known to name the person, and `{ids[0]}` repeats. Say "
                f"which does, as in `columns: {{speaker: {ids[0]}}}`, or a model would be tested "
                "on people whom it was trained on."
            )
    if not has_audio(corpus) and (name := _row_names(table, theirs)):
        theirs.setdefault("recording", name)
        if "speaker" not in theirs and "speaker" not in table:
            _refuse_numbered_takes(table[name], place)
    table = table.assign(**{ours: table[name] for ours, name in theirs.items()})
    others: dict[str, str] = {}
    if sort and found.source.resolve() in (Path(path).resolve() for path in feature_tables):
        features, others = sort(table, found.header)
        table = table.drop(columns=features)
    ids = ["path", "recording", "speaker"]
    table, marks = ungrouped(table, [*ids, *(theirs.get(name, name) for name in ids)])
    kept, problems = _selected(table, corpus.get("where", {}), place)
    problems += [Problem("note", place, "", note) for note in notes + marks] + found.problems

    given = table.get("recording", pd.Series("", table.index))[kept]
    if "path" in table:
        beside = found.source / "_" if found.source.is_dir() else (audio and audio / "_")
        beside, cells = beside or found.source, table["path"][kept]
        files = cells.map(lambda cell: [on_disk(manifest_audio(beside, cell))] if cell else [])
        unnamed = files[(given == "") & (cells != "")]
        paths = unnamed.map(lambda own: Path(os.path.relpath(own[0], beside.parent)))
        given = given.mask(given == "", _names(paths).reindex(given.index, fill_value=""))
    elif not audio:
        given = given if "recording" in table else _numbered(table)[kept]
        files = given.map(lambda name: [Path(name)])
    elif "recording" in table:
        files, unlisted = files_by_id(table["recording"], audio_names(audio))
        files = files[kept]
        if unlisted:
            cause = f"{len(unlisted)} of the audio files have no row in the table, and are not used"
            problems.append(Problem("warning", some(unlisted), "", cause))
    else:
        raise InputError(
            f"{place}: no column gives the audio files' names (found: {', '.join(table)}); "
            "name it in the config, as in `columns: {recording: Sample_ID}`, or give a `pattern`."
        )
    # A config can name `sex` as a subgroup.
    renamed = set(theirs.values()) - {*theirs, *outcome_columns(corpus), "sex"}
    table = table[kept].drop(columns=[*renamed, "path"], errors="ignore")
    table["recording"] = [name or f"row {row}" for row, name in given.items()]
    listing = Listing(
        place, table, files, problems, found.source, found.sheet, found.header, others
    )
    remarks: list[tuple[Severity, int, str]] = [("error", *each) for each in found.faults.items()]
    remarks += [("note", row, f"it joins no row: in {other}") for row, other in found.unjoined]
    listing.problems += [
        Problem(severity, listing.at(row), table.at[row, "recording"], cause)
        for severity, row, cause in remarks
        if row in table.index
    ]
    return listing


def _row_names(table: pd.DataFrame, theirs: Mapping[str, str]) -> str | None:
    """With no audio, a column such as `filename` gives the IDs, or an `id` that never repeats."""
    if name := name_column(table, theirs):
        return None if name in ("path", theirs.get("path")) else name
    return next((n for n in ("name", "id") if n in table and table[n].is_unique), None)


def _numbered(table: pd.DataFrame) -> pd.Series:
    """IDs for rows that have none, which a title above the header does not change."""
    speakers = table.get("speaker", pd.Series("", table.index)).replace("", "row")
    return speakers + "_" + (speakers.groupby(speakers).cumcount() + 1).astype(str)


def _selected(
    table: pd.DataFrame, where: Mapping[str, Any], place: str
) -> tuple[pd.Series, list[Problem]]:
    kept, problems = pd.Series(True, table.index), []
    for name, wanted in where.items():
        cells = table[column_name(name)]
        fits, doubts = matches(cells, wanted, f"where.{name}")
        if not (kept & fits).any():
            raise InputError(
                f"{place}: `where` keeps no row; its column `{name}` holds {held(cells[kept])}."
            )
        kept &= fits
        problems += [Problem("warning", place, "", str(doubt)) for doubt in doubts]
    if where:
        problems.append(
            Problem("note", place, "", f"`where` keeps {kept.sum()} of {len(kept)} rows")
        )
    return kept, problems


def on_disk(path: Path) -> Path:
    """The path as the disk spells it. macOS stores "é" as two characters, and a table as one."""
    if str(path).isascii() or os.path.lexists(path):
        return path
    folder = on_disk(path.parent)
    with suppress(OSError):
        for entry in folder.iterdir():
            if _composed(entry.name) == _composed(path.name):
                return entry
    return folder / path.name


def audio_names(folder: Path) -> dict[str, list[Path]]:
    """A folder's audio files, by each end of their paths, with and without the suffix."""
    named: dict[str, list[Path]] = {}
    for file in files_under(folder, AUDIO_SUFFIXES):
        for name in _endings(file.relative_to(folder)):
            named.setdefault(name, []).append(file)
    return named


def files_by_id(ids: pd.Series, named: Mapping[str, list[Path]]) -> tuple[pd.Series, list[Path]]:
    """The files that each ID names, and the files that none does.

    An ID that names none can be the look-alike of a file that no other ID claims: a spreadsheet
    turns 007 into 7.
    """
    files = {file for found in named.values() for file in found}
    found = {name: named.get(name.replace("\\", "/"), []) for name in ids}
    lost = pd.Series({name: gist(name) for name in found if name and not found[name]}, dtype=object)
    claims = {key: name for name, key in lost.drop_duplicates(keep=False).items()}
    for file in _unclaimed(files, found.values()):
        if (name := claims.get(gist(_composed(file.stem)), "")) != "":
            found[name] = [*found[name], file]
    return ids.map(found.get), _unclaimed(files, found.values())


def _unclaimed(files: set[Path], claims: Iterable[list[Path]]) -> list[Path]:
    return sorted(files.difference(*claims))


def _endings(path: Path) -> list[str]:
    """`a`, `spk01/a`, and so on up the folders, and then the same with the suffix."""
    ends = [Path(*path.parts[-count:]) for count in range(1, len(path.parts) + 1)]
    names = [*((end.parent / end.stem) for end in ends), *ends]
    return list(dict.fromkeys(_composed(name.as_posix()) for name in names))


def _names(paths: pd.Series) -> pd.Series:
    """Each file's stem. Files that share one get the shortest ending that tells them apart."""
    endings = {path: _endings(path) or [""] for path in paths}
    rivals: dict[str, list[Path]] = {}
    for path, names in endings.items():
        for name in names:
            rivals.setdefault(name, []).append(path)
    own = {
        path: next((name for name in names if len(rivals[name]) == 1), names[-1])
        for path, names in endings.items()
    }
    return paths.map(own.get)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def corpus_files(corpus: Mapping[str, Any]) -> list[Path]:
    """Every file that reading the corpus may open. Faults are left for the reader to name."""
    files = []
    if corpus["format"] == "manifest":
        tables = [corpus["path"], *(each["path"] for each in joined_tables(corpus))]
        tables += corpus.get("feature_tables", {}).values()
        with suppress(InputError):
            if has_audio(corpus):
                files = [file for found in list_recordings(corpus).files for file in found]
        return [*(table for table in map(Path, tables) if not table.is_dir()), *files]
    for path in (Path(corpus[key]) for key in PATH_KEYS if key in corpus):
        files += files_under(path, CORPUS_SUFFIXES) if path.is_dir() else [path]
    return files


def _refuse_numbered_takes(names: pd.Series, place: str) -> None:
    """Names such as `S01_1` and `S01_2` are most likely one person's."""
    stems = names.str.extract(r"^(.+)[_ -]\d+(?:\.\w+)?$")[0].dropna()
    if stems[stems.duplicated()].nunique() >= FEWEST_SPEAKERS:
        first, second = names[stems.index[stems == stems[stems.duplicated()].iloc[0]]][:2]
        raise InputError(
            f"{place}: no column names the person, and {first!r} and {second!r} look like one "
            "person's. Take the person from the name, as with `pattern: '{speaker,.+}_{take}'`. "
            f"If every row is another person, add `columns: {{speaker: {names.name}}}`."
        )
