"""The headline on another corpus. It is fitted on the main one, and nothing of this one's is used.

As in `audit.ingredients`, a function here is called for any parameter of its name.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.audit.predictions import CELL
from voxaudit.audit.procedure import Procedure
from voxaudit.corpora.attributes import DEFAULT_ATTRIBUTES
from voxaudit.corpora.overlap import Side, overlap
from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation import ingredients
from voxaudit.features.stored import Features
from voxaudit.stats.estimates import METRICS
from voxaudit.stats.groups import INTERSECTION
from voxaudit.tables.columns import checked_predictions
from voxaudit.tables.results import read_result, stack
from voxaudit.tables.users import column_name

Table: TypeAlias = pd.DataFrame
NOT_TESTED = "not_tested"


def shared_recordings(ours: Side, theirs: Side) -> Table:
    return overlap(ours, theirs).left_out


def unshared(decoded: Table, shared: Table) -> Table:
    return decoded.drop(shared["recording"], errors="ignore")


def with_shared(unread: Table, decoded: Table, shared: Table) -> Table:
    """All that is left out, but for the faults of decoding, which are counted apart."""
    return pd.concat([unread, shared.loc[shared["recording"].isin(decoded.index), unread.columns]])


def labelled(recordings: Table, label: str) -> Table:
    if recordings.empty:
        raise Skipped("all its speakers are in the main corpus too")
    return ingredients.labelled(recordings, label)


def cohort(labelled: Table, corpus_name: str) -> Table:
    if labelled.empty:
        raise InputError(f"config: audit.external.{corpus_name}: no recording has its label.")
    return labelled[["recording", "speaker", "truth"]]


def tested_rows(final: Procedure, their_features: Features, their_cohort: Table) -> Table:
    return final.predict(their_features, their_cohort)


def in_table(rows: Table) -> Table:
    return checked_predictions(rows, "the external predictions")


def predictions(headline_rows: Table) -> Table:
    return headline_rows.assign(headline=True, probability=False)


def usable_grouping(listed: Table, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The config's subgroups, less those that this corpus has no column for."""

    def has(name: str) -> bool:
        return column_name(name) in (*listed, *DEFAULT_ATTRIBUTES)

    names = [n for n in wanted["subgroups"] if has(n) or all(map(has, n.split(INTERSECTION)))]
    return {**wanted, "subgroups": names}


def usable_confounds(listed: Table, wanted: Sequence[str] | None, label: str) -> list[str] | None:
    filled = {*listed.dropna(axis=1, how="all")} - {label}
    filled |= {"age_group"} if "age" in filled else set()
    return None if wanted is None else [name for name in wanted if column_name(name) in filled]


def by_corpus(files: Mapping[str, str]) -> Table:
    """Each corpus's own table, less its model's keys. A corpus that cannot give it is left out."""
    parts, reasons = [], []
    for corpus, path in files.items():
        try:
            table = read_result(path)
        except Skipped as reason:
            reasons.append(reason)
            continue
        keys = [*CELL, "headline"]
        parts.append(({"corpus": corpus}, table.drop(columns=keys, errors="ignore")))
    if not parts:
        raise reasons[0]
    return stack(parts)


def external_table(their_overall: Mapping[str, str]) -> Table:
    """Every corpus has its rows. One that could not be tested has only the reason in them."""
    parts = []
    for corpus, path in their_overall.items():
        try:
            parts.append(by_corpus({corpus: path}))
        except Skipped as reason:
            parts.append(
                Table({"corpus": corpus, "metric": METRICS, "n": 0, NOT_TESTED: str(reason)})
            )
    columns = ["corpus", "metric", "value", "low", "high", "n", "p", "above_chance", NOT_TESTED]
    table = pd.concat(parts, ignore_index=True).reindex(columns=columns)
    return table.assign(above_chance=table["above_chance"].eq(True))
