"""The audit's tables about its external corpora, each of which stacks a table of theirs."""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.design import CELL
from voxaudit.errors import InputError, Skipped
from voxaudit.stats.estimates import METRICS
from voxaudit.tables.results import read_result, stack

Table: TypeAlias = pd.DataFrame
NOT_TESTED = "not_tested"


def their_cohort(labelled: Table, corpus: str) -> Table:
    if labelled.empty:
        raise InputError(f"config: audit.external.{corpus}: no recording has its label.")
    return labelled[["recording", "speaker", "truth"]]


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
