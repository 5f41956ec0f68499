"""The paper's splits, made over units: speakers, or recordings as in the paper.

Each is scikit-learn's stratified `train_test_split`. A speaker who has both labels counts by their
first recording.
"""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold, train_test_split

from voxaudit.audit.design import OFFICIAL
from voxaudit.stats.folds import score_folds, speaker_folds

TEST_SHARE = 0.3
INNER_FOLDS = 5

Split = tuple[np.ndarray, np.ndarray]


def cohort_split(cohort: pd.DataFrame, split_by: str, seed: int) -> Split:
    """The corpus's official split, whose dev set trains too, or else one drawn with the seed."""
    if split_by == OFFICIAL:
        tested = (cohort["split"] == "test").to_numpy()
        return np.flatnonzero(~tested), np.flatnonzero(tested)
    return outer_split(cohort[split_by].to_numpy(), cohort["truth"].to_numpy(), seed)


def unit_column(split_by: str) -> str:
    """The column whose rows stay together."""
    return "speaker" if split_by == OFFICIAL else split_by


def outer_split(units: np.ndarray, labels: np.ndarray, seed: int) -> Split:
    """Training and test positions, in scikit-learn's order, on which a forest depends."""
    unit_of_row, unit_labels = _by_unit(units, labels)
    train, test = train_test_split(
        np.arange(len(unit_labels)), test_size=TEST_SHARE, stratify=unit_labels, random_state=seed
    )
    return _rows(unit_of_row, train), _rows(unit_of_row, test)


def inner_folds(units: np.ndarray, labels: np.ndarray) -> list[Split]:
    """Unshuffled stratified folds: five, or as many as the larger class has units."""
    unit_of_row, unit_labels = _by_unit(units, labels)
    folds = StratifiedKFold(min(INNER_FOLDS, np.bincount(unit_labels).max()))
    return [
        (_rows(unit_of_row, train), _rows(unit_of_row, test))
        for train, test in folds.split(unit_labels, unit_labels)
    ]


def mixed_folds(units: np.ndarray, labels: np.ndarray) -> list[Split]:
    """Up to five folds that each hold both classes. None, if a class has a single unit."""
    count = min(INNER_FOLDS, *(len(np.unique(units[labels == label])) for label in (0, 1)))
    folds = speaker_folds(units, labels, folds=count, repeats=1) if count > 1 else []
    return [(fold.train, fold.test) for fold in folds]


def score_splits(units: np.ndarray, scores: np.ndarray) -> list[Split]:
    """Up to five folds that each span the scores."""
    folds = score_folds(units, scores, folds=min(INNER_FOLDS, len(np.unique(units))), repeats=1)
    return [(fold.train, fold.test) for fold in folds]


def _by_unit(units: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Units numbered in order of appearance, each with the label of its first row."""
    unit_of_row, _ = pd.factorize(units)
    return unit_of_row, labels[np.unique(unit_of_row, return_index=True)[1]]


def _rows(unit_of_row: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    rank = pd.Index(chosen).get_indexer(unit_of_row)
    order = np.argsort(rank, kind="stable")
    return order[rank[order] >= 0]
