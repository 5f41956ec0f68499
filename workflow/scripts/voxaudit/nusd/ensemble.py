"""Averaging a setting's runs, and the speaker-level scores that the study reports."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxaudit.nusd.catalogue import EPOCH_FILES
from voxaudit.nusd.cohort import predictions_table
from voxaudit.nusd.scoring import decide

__all__ = ["EPOCH_FILES", "average_runs", "by_speaker", "is_unbiased", "scorable"]


def average_runs(runs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One predictions table whose scores are the mean of the runs' vote fractions."""
    if any(not run["recording"].equals(runs[0]["recording"]) for run in runs):
        raise ValueError("the runs predicted different recordings")
    return predictions_table(runs[0], np.mean([run["score"] for run in runs], axis=0))


def by_speaker(predictions: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """A row for each speaker and label, and for each value of `keys`, as training scores them."""
    groups = predictions.groupby(
        ["speaker", "truth", *keys], sort=False, dropna=False, observed=True
    )
    table = groups["score"].mean().reset_index()
    return table.assign(predicted=decide(table["score"].to_numpy()))


def scorable(predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows of those sets that hold both classes."""
    return predictions[predictions.groupby("set")["truth"].transform("nunique") == 2]


def is_unbiased(predictions: pd.DataFrame) -> pd.Series:
    """The rows to trust most: the test set's, or without one, the dev set's at the last epoch.

    The selected epoch was chosen for its dev score, so that score is optimistic.
    """
    split, epoch = ("test", "selected") if (predictions["set"] == "test").any() else ("dev", "last")
    return (predictions["set"] == split) & (predictions["epoch"] == epoch)
