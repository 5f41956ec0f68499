"""Which row of a feature table is whose, where the table has no IDs that say so, and its faults."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.corpora import joins
from voxaudit.corpora.assembly import read_cells, their_headers
from voxaudit.corpora.feature_columns import reason_by_name
from voxaudit.corpora.feature_tables import MAIN, FeatureTable, read_feature_table
from voxaudit.corpora.listing import Listing
from voxaudit.corpora.model import Corpus, Problem, TableRows
from voxaudit.errors import InputError
from voxaudit.tables.users import NoSuchHeader, place_of

# Rows whose decimals have this many digits in all do not agree by chance.
TELLING_DIGITS = 20


def tables_of(settings: Mapping[str, Any]) -> Mapping[str, str]:
    """The study's feature tables, or an external corpus's own."""
    return settings["corpus"].get("feature_tables", settings.get("feature_tables", {}))


def table_rows(listing: Listing, settings: Mapping[str, Any]) -> dict[str, TableRows]:
    """For the manifest itself, and for any table that has its keys and no recordings' names."""
    found, theirs = {}, their_headers(settings["corpus"])
    for name, path in tables_of(settings).items():
        if listing.is_in(path):
            rows = listing.table["recording"]
            found[name] = TableRows(
                path, listing.sheet, listing.header, [*rows.items()], listing.others
            )
            continue
        with suppress(InputError):  # reading it by its IDs names the fault
            cells = read_cells(Path(path), None, listing.header)
            if joins.name_column(cells, theirs) or "name" in cells:
                continue
            ours = listing.table.drop(columns="recording")
            if keys := joins.shared_keys(ours, cells, theirs):
                mine, its = joins.key_values(ours, cells, keys)
                if mine.dropna().is_unique and its.isin(set(mine.dropna())).any():
                    names = dict(zip(mine, listing.table["recording"], strict=True))
                    pairs = [(row, names[key]) for row, key in its.dropna().items() if key in names]
                    found[name] = TableRows(path, None, list(cells), pairs, None)
                    listing.problems += _unused(name, place_of(cells, path), len(its) - len(pairs))
    return found


def read_to_score(path: str | Path, needed: Collection[str]) -> FeatureTable:
    """A saved model's columns alone. Rows that have no names are known by their numbers."""

    def reason(name: str) -> str | None:
        return None if name in needed else "not the model's"

    cells = read_cells(Path(path), None, needed)
    if lacking := [name for name in needed if name not in cells]:
        raise InputError(
            f"{path}: the model needs a column of numbers called {lacking[0]!r}; add it."
        )
    if joins.name_column(cells, {}) or any(
        cells[n].is_unique for n in ("name", "id") if n in cells
    ):
        with suppress(NoSuchHeader):
            return read_feature_table(path, reason)
    names = [(row, f"row {row}") for row in cells.index]
    return read_feature_table(path, reason, TableRows(str(path), None, [*cells], names, None))


def _unused(name: str, place: str, count: int) -> list[Problem]:
    cause = f"{count} rows of the feature table {name} are for no recording, and are not used"
    return [Problem("warning", place, "", cause)] * bool(count)


def examine_rows(
    corpus: Corpus, tables: Mapping[str, str], files: pd.Series
) -> tuple[dict[str, str], list[Problem]]:
    """In place of a look at the audio: a digest of each recording's features, and their faults."""
    parts, problems = [], []
    for name, path in tables.items():
        known = corpus.tables.get(name)
        others = (known and known.others) or {}

        def reason(column: str, others: Mapping[str, str] = others) -> str | None:
            return others.get(column) or reason_by_name(column, "", ())

        try:
            table = read_feature_table(path, reason, known)
        except InputError:  # joining the table names the fault, and knows of `keep_columns`
            continue
        rows = table.rows_of(files, MAIN).drop_duplicates()
        values = table.values.loc[rows.index].sort_index(axis=1)
        parts.append(values.set_axis(rows.to_numpy()))
        problems += [
            Problem("error", f"{table.path}, row {row}", rows[row], f"no features: none in {name}")
            for row in values.index[values.isna().all(axis=1)]
        ]
    digests = dict(_digests(pd.concat(parts, axis=1))) if parts else {}
    return digests, [*problems, *_copies(digests, corpus.recordings)]


def _digests(values: pd.DataFrame) -> Iterator[tuple[str, str]]:
    for name, row in zip(values.index, values.to_numpy(), strict=True):
        decimals = row[np.isfinite(row) & (row % 1 != 0)]
        digits = sum(len(f"{abs(x):.6g}".replace(".", "").strip("0")) for x in decimals[:50])
        if digits >= TELLING_DIGITS:
            # Single precision, since programs differ in the last digits that they write.
            yield name, hashlib.sha256(decimals.astype(np.float32).tobytes()).hexdigest()


def _copies(digests: Mapping[str, str], recordings: pd.DataFrame) -> Iterator[Problem]:
    """Under another speaker's ID, a copy could be in training while its twin is tested."""
    speakers = dict(zip(recordings["recording"], recordings["speaker"], strict=True))
    first_with: dict[str, str] = {}
    for name, digest in digests.items():
        twin = first_with.setdefault(digest, name)
        cause = f"the row is a copy of recording {twin}'s"
        if speakers[twin] != speakers[name]:
            yield Problem("excluded", "", name, f"another speaker's features: {cause}")
        elif twin != name:
            yield Problem("warning", "", name, f"duplicate features: {cause}")
