"""From the recordings table to the cohort that training sees, and back to predictions."""

from pathlib import Path

import numpy as np
import pandas as pd

from voxaudit.corpora.recordings import labels
from voxaudit.nusd.scoring import decide
from voxaudit.tables import GUARD


def cohort_table(recordings: pd.DataFrame, label: str) -> pd.DataFrame:
    """`recording`, `speaker`, `set` and `truth`, which is missing for an unlabelled recording."""
    table = recordings[["recording", "speaker", "split"]].rename(columns={"split": "set"})
    return table.assign(truth=labels(recordings, label).astype("Int64")).reset_index(drop=True)


def read_cohort(path: str | Path) -> pd.DataFrame:
    """A stored `cohort_table`. With `read_table`, any table's new column would retrain."""
    text = dict.fromkeys(["recording", "speaker", "set"], str)
    table = pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values=[""])
    return table.assign(**{name: table[name].str.replace(GUARD, "", regex=True) for name in text})


def why_untrainable(cohort: pd.DataFrame) -> str:
    """What the cohort lacks for training, or "" if nothing."""
    for split in ("train", "dev"):
        counts = [int(((cohort["set"] == split) & (cohort["truth"] == n)).sum()) for n in (0, 1)]
        if min(counts) == 0:
            return (
                f"the {split} split has {counts[0]} negative and {counts[1]} positive recordings, "
                "and training needs both classes in train and in dev; "
                "add speakers or change the split"
            )
    return ""


def predictions_table(cohort: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    """The audit's form of table. `scores` are fractions of positive segments, one for each row."""
    return cohort[["recording", "speaker", "set", "truth"]].assign(
        score=scores, predicted=decide(scores)
    )
