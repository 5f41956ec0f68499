"""The recordings table, as later stages read it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.errors import Skipped
from voxaudit.stats.folds import is_score
from voxaudit.tables import read_table
from voxaudit.tables.columns import checked_recordings


def read_recordings(path: str | Path, faults: str | Path | None = None) -> pd.DataFrame:
    """Indexed by recording, less those in the table of decoding `faults`.

    Apart from `seconds` and `age`, every column is text.
    """
    table = checked_recordings(read_table(path, text=True), path).astype(
        {"seconds": float, "age": float}
    )
    if faults:
        table = table[~table["recording"].isin(read_table(faults)["recording"])]
    return table.set_index("recording", drop=False).rename_axis(None)


def read_tested(files: Mapping[str, Any]) -> pd.DataFrame:
    """A corpus's `recordings`, less its `faults` and any that are `shared` with the main corpus."""
    decoded = read_recordings(files["recordings"], files["faults"])
    if not files.get("shared"):
        return decoded
    return decoded.drop(read_table(files["shared"])["recording"], errors="ignore")


def read_left_out(files: Mapping[str, Any]) -> pd.DataFrame:
    """Those that were `excluded` or are `shared`. The faults of decoding are counted apart."""
    unread = read_table(files["excluded"])
    if not files.get("shared"):
        return unread
    shared, faults = read_table(files["shared"]), read_table(files["faults"])
    return pd.concat(
        [unread, shared.loc[~shared["recording"].isin(faults["recording"]), unread.columns]]
    )


def labelled(recordings: pd.DataFrame, label: str) -> pd.DataFrame:
    """Those that have the label, with it as `truth`."""
    if recordings.empty:  # any other corpus was refused
        raise Skipped("all its speakers are in the main corpus too")
    truth = outcomes(recordings, label)
    return recordings.loc[truth.index].assign(truth=truth)


def labels(recordings: pd.DataFrame, column: str) -> pd.Series:
    """A label as 0/1, for the recordings that have it. As a label, gender is 1 for `female`."""
    if column == "gender":
        return recordings[column].map({"female": 1, "male": 0}).dropna().astype(int)
    return recordings[column].dropna().astype(int)


def scores(recordings: pd.DataFrame, column: str) -> pd.Series:
    """A target as numbers, for the recordings that have it."""
    return recordings[column].dropna().astype(float)


def outcomes(recordings: pd.DataFrame, column: str) -> pd.Series:
    """Whichever of the two the column holds."""
    if column != "gender" and is_score(found := scores(recordings, column)):
        return found
    return labels(recordings, column)
