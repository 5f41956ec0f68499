"""The whole grid's predictions in one table."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from voxaudit.audit.design import Cell
from voxaudit.tables.results import read_keyed

CELL = list(Cell._fields)
# What a predictions file's path says, from the folder `predictions` down.
PATH_KEYS = ["task", "dataset_config", *CELL, "seed"]


def collect_predictions(paths: Iterable[str]) -> pd.DataFrame:
    """For a user's script: every file's rows, after the keys that its path holds."""
    keys = [(Path(p).with_suffix("").parts[-len(PATH_KEYS) :], p) for p in paths]
    table = read_keyed([dict(zip(PATH_KEYS, key, strict=True), path=p) for key, p in keys])
    return table.astype({"seed": int})


def select(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that hold these values."""
    for column, value in values.items():
        table = table[table[column] == value]
    return table
