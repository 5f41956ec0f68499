"""The audit's predictions in one table: the audited cells', the headline's and any supplied."""

from collections.abc import Sequence
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.design import CELL, NESTED
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.names import GIVE_PROBABILITIES
from voxaudit.audit.paper.performance import best_cell
from voxaudit.tables.columns import RISKS

Table: TypeAlias = pd.DataFrame
NAMED, DEFAULT, CHOSEN = "named beforehand", "a default cell", "chosen after the fact"


def audited(named: Sequence[Sequence[str]], grid: Table | None, task: str, headline: str) -> Table:
    """The `named` cells, or without any the best one of the `grid`; and how they were selected."""
    if not named:
        return Table([best_cell(grid, task)], columns=CELL).assign(selection=CHOSEN)
    return Table(named, columns=CELL).assign(selection=NAMED if headline == "named" else DEFAULT)


def cell_rows(validated: Sequence[Table], selection: str) -> Table:
    """The audited cells' own scores and decisions, and how those cells were selected."""
    rows = pd.concat(validated, ignore_index=True).drop(columns=list(RISKS), errors="ignore")
    last = [*rows.filter(["score"]), "predicted", "repeat", "fold", *CELL]
    return rows[[*rows.columns.drop(last), *last]].assign(selection=selection)


def first_cell(table: Table) -> Table:
    return table[(table[CELL] == table[CELL].iloc[0]).all(axis=1)]


def all_predictions(
    headline: Table, kind: str, cells: Table | None, supplied: Table | None
) -> Table:
    """`kind` says what the `headline` is: `named`, `nested` or `supplied`."""
    parts = []
    if cells is not None:
        probability = cells["classifier"].isin(GIVE_PROBABILITIES) & (LEFT_OUT not in cells)
        is_named = cells.index.isin(first_cell(cells).index) & (kind == "named")
        parts.append(cells.assign(headline=is_named, probability=probability))
    if kind == "named":
        keys = ["recording", "repeat", *CELL]
        parts[0] = parts[0].merge(
            headline.filter([*keys, *RISKS]), how="left", on=keys, validate="1:1"
        )
    if kind == "nested":
        probability = LEFT_OUT not in headline
        parts.append(headline.assign(**NESTED._asdict(), headline=True, probability=probability))
    if supplied is not None:
        first = (supplied[CELL] == headline[CELL].iloc[0]).all(axis=1)
        parts.append(supplied.assign(headline=first))
    return pd.concat(parts, ignore_index=True)
