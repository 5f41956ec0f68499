"""The recordings table, as later stages read it."""

from pathlib import Path

import pandas as pd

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


def labels(recordings: pd.DataFrame, column: str) -> pd.Series:
    """A label as 0/1, for the recordings that have it. As a label, gender is 1 for `female`."""
    if column == "gender":
        return recordings[column].map({"female": 1, "male": 0}).dropna().astype(int)
    return recordings[column].dropna().astype(int)
