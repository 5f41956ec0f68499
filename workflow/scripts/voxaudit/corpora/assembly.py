"""A manifest as one table: its own rows, what their names say, and the tables that are joined."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora import joins
from voxaudit.corpora.feature_exports import read_arff
from voxaudit.corpora.files import AUDIO_SUFFIXES, files_under
from voxaudit.corpora.formats import audio_folder, has_audio, joined_tables, label_of
from voxaudit.corpora.model import Problem
from voxaudit.corpora.patterns import from_names
from voxaudit.errors import InputError
from voxaudit.tables.headers import read_any_table
from voxaudit.tables.people import some
from voxaudit.tables.redcap import flattened
from voxaudit.tables.users import NoSuchHeader, column_name, place_of, read_user_table


@dataclass
class Assembly:
    source: Path  # the table or folder that has a row for each recording
    sheet: str | None
    place: str
    header: list[str]  # the source's own columns
    table: pd.DataFrame  # text, under the user's headers
    problems: list[Problem] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)  # by row
    unjoined: list[tuple[int, str]] = field(default_factory=list)  # a row, and the table it lacks


def their_headers(corpus: Mapping[str, Any]) -> dict[str, str]:
    return {ours: column_name(name) for ours, name in corpus.get("columns", {}).items()}


def outcome_columns(corpus: Mapping[str, Any]) -> list[str]:
    return [column_name(name) for name in (label_of(corpus), corpus.get("label")) if name]


def assemble(corpus: Mapping[str, Any], feature_tables: Collection[str] = ()) -> Assembly:
    """A manifest that lists only people is joined to their files, or to their rows of features."""
    theirs, source = their_headers(corpus), Path(corpus["path"])
    needed = [*outcome_columns(corpus), *map(column_name, corpus.get("where", {}))]
    needed += ["path"] * ("audio" not in corpus)
    needed = [*theirs.values(), *(name for name in needed if name not in theirs)]
    whole = has_audio(corpus) and corpus.keys().isdisjoint(["join", "pattern"])
    found = _read(source, _sheet(corpus), needed, whole)
    people = None
    if not joins.name_column(found.table, theirs) and (
        finer := _finer_source(corpus, feature_tables)
    ):
        people, found = found, _read(finer, None, needed, whole=False)
        if "main" in set(found.table.get("corpus", [])):
            raise InputError(
                f"{found.place}: its column `corpus` needs a column `recording` in {source} too."
            )
    found.table, notes = flattened(found.table, [theirs.get(n, n) for n in ("path", "recording")])
    found.problems += [Problem("note", found.place, "", note) for note in notes]
    if "pattern" in corpus:
        _add_from_names(found, corpus)
    if people:
        strangers = _join(found, people.table, people.place, None, corpus, needed)
        found.table = found.table.drop(strangers.difference([*found.faults]))
    for entry in joined_tables(corpus):
        other = read_any_table(entry["path"], _sheet(entry), [*needed, *found.table])
        _join(found, other, place_of(other, entry["path"]), entry.get("keys"), corpus, needed)
    if absent := [name for name in needed if name not in found.table]:
        has = f"no column {absent[0]!r} (found: {some(found.table, 40)})"
        if source.is_dir():
            raise InputError(
                f"{source}: it is a folder, so it has {has}; use `label: folder`, take the column "
                "from the files' names with `pattern`, or `join` a table."
            )
        raise NoSuchHeader(f"{source}: it has {has}; add it, or `join` a table that has it.")
    return found


def folder_table(folder: Path) -> pd.DataFrame:
    """A row for each audio file, with the first two folders that it lies in."""
    rows = []
    for file in files_under(folder, AUDIO_SUFFIXES):
        path = file.relative_to(folder)
        parts = (unicodedata.normalize("NFC", part) for part in path.parent.parts)
        first, second, *_ = (*parts, "", "")
        rows.append((path.as_posix(), first, second, second and f"{first}/{second}"))
    if not rows:
        raise InputError(f"{folder}: it holds no file that ends in {', '.join(AUDIO_SUFFIXES)}.")
    return pd.DataFrame(rows, columns=["path", "folder", "subfolder", "both_folders"], dtype=str)


def read_cells(path: Path, sheet: str | None, hints: Collection[str]) -> pd.DataFrame:
    """A table that may be of features, and so may be openSMILE's."""
    table = read_arff(path)
    return read_any_table(path, sheet, hints) if table is None else table


def _sheet(section: Mapping[str, Any]) -> str | None:
    return str(section.get("sheet", "")) or None


def _read(source: Path, sheet: str | None, needed: list[str], whole: bool) -> Assembly:
    """A table that is the `whole` manifest has every `needed` column itself."""
    if source.is_dir():
        table = folder_table(source)
    elif not whole:
        table = read_cells(source, sheet, needed)
    else:
        try:
            table = read_user_table(source, needed, sheet=sheet)
        except NoSuchHeader as error:
            raise NoSuchHeader(
                f"{error} Or let `voxaudit init {source}` write a config for the table as it is."
            ) from error
    place = place_of(table, source)
    if table.empty:
        raise InputError(f"{place}: no rows follow the header; add one for each recording.")
    return Assembly(source, sheet, place, list(table), table)


def _finer_source(corpus: Mapping[str, Any], feature_tables: Collection[str]) -> Path | None:
    if has_audio(corpus):
        return audio_folder(corpus) if "pattern" in corpus else None
    paths = [*map(Path, feature_tables)]
    is_own = Path(corpus["path"]).resolve() in map(Path.resolve, paths)
    return None if is_own or not paths else paths[0]


def _add_from_names(found: Assembly, corpus: Mapping[str, Any]) -> None:
    theirs = their_headers(corpus)
    column = theirs.get("path", "path")
    if column not in found.table:
        column = joins.name_column(found.table, theirs) or "name" * ("name" in found.table)
    if not column:
        raise InputError(
            f"{found.place}: `pattern` needs a column of the recordings' names; name it in the "
            "config, as in `columns: {recording: File}`."
        )
    names = found.table[column]
    fields, faults = from_names(names, corpus["pattern"])
    if len(faults) == len(names):
        cause = faults[names.index[0]]
        raise InputError(f"{found.place}: for {names.iloc[0]!r} and all the others, {cause}.")
    _require_unique_rows(found)
    found.table, clashes, problems = joins.merged(
        found.table, fields, "the recording's name", found.place, outcome_columns(corpus)
    )
    found.faults |= clashes | faults
    found.problems += problems


def _join(
    found: Assembly,
    other: pd.DataFrame,
    place: str,
    given: Any,
    corpus: Mapping[str, Any],
    needed: Collection[str],
) -> pd.Index:
    """Returns the rows that did not join."""
    _require_unique_rows(found)
    ours, theirs = found.table, their_headers(corpus)
    plain = {
        n: n[:-1] for n in other if n.endswith(":") and n not in needed and n[:-1] not in other
    }
    other = other.rename(columns=plain)
    if given:
        keys = joins.given_keys(given, ours, other, theirs, place)
    else:
        keys = joins.shared_keys(ours, other, theirs)
    if not keys:
        raise InputError(
            f"{place}: it shares no column with {found.place} that surely names the person or the "
            "recording; name them under `join`, as in `{path: FILE, keys: {Subject: ID}}`."
        )
    joined = joins.join(ours, other, keys, place, outcome_columns(corpus))
    # The config may know a key by the other table's header, or only that may say what it is.
    wanted = {
        *needed,
        None if joins.person_column(ours, theirs) else joins.person_column(other, {}),
    }
    aliases = {its: ours[mine] for mine, its in keys.items() if its in wanted and its not in ours}
    found.table = joined.table.assign(**aliases)
    found.faults = joined.faults | found.faults
    found.unjoined += [(row, place) for row in joined.unjoined]
    found.problems += joined.problems
    return joined.unjoined


def _require_unique_rows(found: Assembly) -> None:
    if not found.table.index.is_unique:
        raise InputError(
            f"{found.place}: it holds tables side by side; put one under the other, or name it "
            "under `join`."
        )
