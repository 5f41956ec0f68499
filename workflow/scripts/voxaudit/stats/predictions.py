"""A predictions table as checked arrays.

Scores are never averaged over repeats, which would measure an ensemble. Leave-one-out can put a
model with no signal far below chance: leaving out a patient tips the training set towards the
controls, which lowers that patient's score.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxaudit.stats.errors import UnusableTable

# Speakers in a fold. Ranks among fewer say too little of each one, and shrink any gap in AUC.
MIN_TO_RANK = 4


@dataclass(frozen=True)
class Predictions:
    """One entry a row. `speaker` numbers the speakers from 0 to `speakers` − 1."""

    speaker: np.ndarray
    speakers: int
    truth: np.ndarray
    correct: np.ndarray
    ranking: np.ndarray | None
    cross_validated: bool

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Predictions":
        """Read `truth` and `predicted`, and `score`, `speaker`, `repeat` and `fold` if present."""
        truth = binary_column(frame, "truth")
        speaker = speaker_codes(frame)
        ranking = score_column(frame)
        if ranking is not None and "fold" in frame:
            fit_columns = [name for name in ("repeat", "fold") if name in frame]
            fits = frame.groupby(fit_columns, dropna=False).ngroup().to_numpy()
            if pd.Series(speaker).groupby(fits).nunique().mean() >= MIN_TO_RANK:
                ranking = _pooled_ranking(ranking, truth, fits)
        return cls(
            speaker=speaker,
            speakers=int(speaker.max()) + 1,
            truth=truth,
            correct=binary_column(frame, "predicted") == truth,
            ranking=ranking,
            cross_validated="fold" in frame,
        )


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    if name not in frame:
        raise UnusableTable(f"The table has no column {name!r}: add it or correct the name.")
    if frame.empty:
        raise UnusableTable("The table has no rows: add at least one.")
    return frame[name]


def binary_column(frame: pd.DataFrame, name: str) -> np.ndarray:
    values = column(frame, name)
    valid = ((values == 0) | (values == 1)).fillna(False).to_numpy(dtype=bool)
    if not valid.all():
        raise UnusableTable(
            f"Column {name!r} holds {values.to_numpy(dtype=object)[~valid][0]!r}: "
            "give every row the number 0 or 1."
        )
    return values.to_numpy(dtype=bool)


def speaker_codes(frame: pd.DataFrame) -> np.ndarray:
    """Number the speakers. Without a `speaker` column, each row is one."""
    if "speaker" not in frame:
        return np.arange(len(frame))
    codes, _ = pd.factorize(frame["speaker"])
    if (codes < 0).any():
        raise UnusableTable("Column 'speaker' has an empty cell: name every row's speaker.")
    return codes


def score_column(frame: pd.DataFrame) -> np.ndarray | None:
    """The scores, or None if the column is absent or wholly empty."""
    if "score" not in frame or frame["score"].isna().all():
        return None
    scores = pd.to_numeric(frame["score"], errors="coerce").to_numpy(dtype=float)
    if np.isnan(scores).any():
        raise UnusableTable(
            "Column 'score' has a cell that is empty or not a number: "
            "score every row or remove the column."
        )
    return scores


def share_below(scores: np.ndarray, reference: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each score, the weighted share of `reference` below it. A tie counts half."""
    order = np.argsort(reference)
    below = np.concatenate([[0], np.cumsum(weights[order])])
    left, right = (np.searchsorted(reference[order], scores, side) for side in ("left", "right"))
    return (below[left] + below[right]) / (2 * below[-1])


def _pooled_ranking(scores: np.ndarray, truth: np.ndarray, fits: np.ndarray) -> np.ndarray:
    """Put several fitted models' scores on one scale, which keeps each model's own AUC.

    A score becomes its quantile among its model's test scores, the two classes weighing the
    same. That needs both classes in every fold, so leave-one-out scores are pooled as they are.
    """
    ranking = np.zeros(len(scores))
    for fit in range(fits.max() + 1):
        rows = np.flatnonzero(fits == fit)
        for label in (False, True):
            reference = scores[rows[truth[rows] == label]]
            if not len(reference):
                return scores
            ranking[rows] += share_below(scores[rows], reference, np.ones(len(reference))) / 2
    # Equal quantiles from different folds must tie, whatever the rounding.
    return ranking.round(12)
