"""A manifest's rows under our column names, each with its recording's ID and its audio file."""

import os
import unicodedata
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.files import (
    AUDIO_SUFFIXES,
    CORPUS_SUFFIXES,
    PATH_KEYS,
    files_under,
    manifest_audio,
)
from voxaudit.corpora.formats import label_of
from voxaudit.corpora.model import Problem
from voxaudit.corpora.values import held, matches
from voxaudit.errors import InputError
from voxaudit.tables.identity import speaker_column
from voxaudit.tables.people import gist, some
from voxaudit.tables.redcap import flattened
from voxaudit.tables.thousands import ungrouped
from voxaudit.tables.users import NoSuchHeader, column_name, place_of, read_user_table


@dataclass
class Listing:
    place: str  # the manifest with its sheet, or the folder
    table: pd.DataFrame  # text, with `recording` and without `path`
    files: pd.Series  # each row's candidates, of which there should be one
    problems: list[Problem]
    numbered: bool  # whether its rows are a table's

    def at(self, row: Any) -> str:
        return f"{self.place}, row {row}" if self.numbered else str(self.files[row][0])


def list_recordings(corpus: Mapping[str, Any]) -> Listing:
    source, audio = Path(corpus["path"]), corpus.get("audio")
    if audio is not None and not Path(audio).is_dir():
        raise InputError(f"{audio}: no such folder; correct `audio` in the config.")
    theirs = {ours: column_name(name) for ours, name in corpus.get("columns", {}).items()}
    table = _read(corpus, theirs)
    place = place_of(table, source)
    if table.empty:
        raise InputError(f"{place}: no rows follow the header; add one for each recording.")
    table, notes = flattened(table, [theirs.get(name, name) for name in ("path", "recording")])
    if "speaker" not in theirs and "speaker" not in table:
        unlabelled = table.drop(columns=_outcomes(corpus), errors="ignore")
        if name := speaker_column(unlabelled, place):
            theirs["speaker"] = name
            notes.append(f"the column `{name}` is taken as `speaker`")
    ids = [theirs.get(name, name) for name in ("path", "recording", "speaker")]
    table, marks = ungrouped(table, ids)
    table = table.assign(**{ours: table[name] for ours, name in theirs.items()})
    kept, problems = _selected(table, corpus.get("where", {}), place)
    problems += [Problem("note", place, "", note) for note in notes + marks]

    given = table.get("recording", pd.Series("", table.index))[kept]
    if "path" in table:
        beside = source / "_" if source.is_dir() else Path(audio, "_") if audio else source
        cells = table["path"][kept]
        files = cells.map(lambda cell: [on_disk(manifest_audio(beside, cell))] if cell else [])
        unnamed = files[(given == "") & (cells != "")]
        paths = unnamed.map(lambda found: Path(os.path.relpath(found[0], beside.parent)))
        given = given.mask(given == "", _names(paths).reindex(given.index, fill_value=""))
    elif "recording" in table:
        files, unlisted = files_by_id(table["recording"], audio_names(Path(corpus["audio"])))
        files = files[kept]
        if unlisted:
            cause = f"{len(unlisted)} of the audio files have no row in the table, and are not used"
            problems.append(Problem("warning", some(unlisted), "", cause))
    else:
        raise InputError(
            f"{place}: no column gives the audio files' names (found: {', '.join(table)}); "
            "name it in the config, as in `columns: {recording: Sample_ID}`."
        )
    # A config can name `sex` as a subgroup.
    renamed = set(theirs.values()) - {*theirs, *_outcomes(corpus), "sex"}
    table = table[kept].drop(columns=[*renamed, "path"], errors="ignore")
    table["recording"] = [name or f"row {row}" for row, name in given.items()]
    return Listing(place, table, files, problems, numbered=not source.is_dir())


def _outcomes(corpus: Mapping[str, Any]) -> list[str]:
    return [column_name(name) for name in (label_of(corpus), corpus.get("label")) if name]


def _read(corpus: Mapping[str, Any], theirs: Mapping[str, str]) -> pd.DataFrame:
    source = Path(corpus["path"])
    needed = [*_outcomes(corpus), *corpus.get("where", {}), *["path"] * ("audio" not in corpus)]
    required = [*theirs.values(), *(n for n in map(column_name, needed) if n not in theirs)]
    if source.is_dir():
        table = folder_table(source)
        if absent := [name for name in required if name not in table]:
            raise InputError(
                f"{source}: it is a folder, so it has no column {absent[0]!r} (found: "
                f"{', '.join(table)}); use `label: folder`, or give a table as `path`."
            )
        return table
    try:
        return read_user_table(source, required, sheet=str(corpus.get("sheet", "")) or None)
    except NoSuchHeader as error:
        raise NoSuchHeader(
            f"{error} Or let `voxaudit init {source}` write a config for the table as it is."
        ) from error


def folder_table(folder: Path) -> pd.DataFrame:
    """A row for each audio file, with the first two folders that it lies in."""
    rows = []
    for file in files_under(folder, AUDIO_SUFFIXES):
        path = file.relative_to(folder)
        first, second, *_ = (*map(_composed, path.parent.parts), "", "")
        rows.append((path.as_posix(), first, second, second and f"{first}/{second}"))
    if not rows:
        raise InputError(f"{folder}: it holds no file that ends in {', '.join(AUDIO_SUFFIXES)}.")
    return pd.DataFrame(rows, columns=["path", "folder", "subfolder", "both_folders"], dtype=str)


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
        with suppress(InputError):
            files = [file for found in list_recordings(corpus).files for file in found]
        return files if (table := Path(corpus["path"])).is_dir() else [table, *files]
    for path in (Path(corpus[key]) for key in PATH_KEYS if key in corpus):
        files += files_under(path, CORPUS_SUFFIXES) if path.is_dir() else [path]
    return files
