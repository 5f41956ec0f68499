"""Repeated, stratified, speaker-grouped cross-validation."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from voxaudit.stats.errors import UnusableTable


class Fold(NamedTuple):
    """One fit. `train` and `test` are row positions, in ascending order."""

    repeat: int
    fold: int
    train: np.ndarray
    test: np.ndarray


def speaker_folds(
    speakers: ArrayLike, labels: ArrayLike, *, folds: int = 5, repeats: int = 5, seed: int = 0
) -> list[Fold]:
    """Split rows so that each repeat tests every row once, and no speaker is on both sides.

    Labels are 0 or 1, and a speaker may have both. Every test fold holds both classes. Adding
    repeats leaves the earlier ones as they were.
    """
    speaker, _ = pd.factorize(np.asarray(speakers))
    label = np.asarray(labels, dtype=float)
    if folds < 2 or repeats < 1:
        raise UnusableTable("Cross-validation needs at least 2 folds and 1 repeat.")
    if (speaker < 0).any() or not np.isin(label, (0, 1)).all():
        raise UnusableTable("Cross-validation needs a speaker and a 0/1 label in every row.")
    positive = np.bincount(speaker, weights=label) > 0
    negative = np.bincount(speaker, weights=1 - label) > 0
    if min(positive.sum(), negative.sum()) < folds:
        raise UnusableTable(
            f"{folds}-fold cross-validation needs {folds} speakers of each class, but there are "
            f"{positive.sum()} positive and {negative.sum()} negative: add speakers or use fewer "
            "folds."
        )

    # Speakers are dealt to the folds in turn. Those with both labels go between the two classes,
    # so each class is one unbroken run of the deal and reaches every fold.
    stratum = positive.astype(int) - negative
    rng = np.random.default_rng(seed)
    deals = (np.lexsort((rng.random(len(stratum)), stratum)) for _ in range(repeats))
    return _dealt(speaker, deals, folds)


def score_folds(
    speakers: ArrayLike, scores: ArrayLike, *, folds: int = 5, repeats: int = 5, seed: int = 0
) -> list[Fold]:
    """As `speaker_folds`, for a score. Each fold gets one of every run of neighbours in it."""
    speaker, _ = pd.factorize(np.asarray(speakers))
    if (count := speaker.max() + 1) < folds:
        raise UnusableTable(
            f"{folds}-fold cross-validation needs {folds} speakers, but there are {count}: add "
            "speakers or use fewer folds."
        )
    means = np.bincount(speaker, np.asarray(scores, dtype=float)) / np.bincount(speaker)
    rng = np.random.default_rng(seed)

    def deal() -> np.ndarray:
        run = np.argsort(np.lexsort((rng.random(count), means))) // folds
        return np.lexsort((rng.random(count), run))

    return _dealt(speaker, (deal() for _ in range(repeats)), folds)


def is_score(truth: ArrayLike) -> bool:
    """Whether an outcome is a score. A label is 0 or 1."""
    return not np.isin(truth, (0, 1)).all()


def outcome_folds(speakers: ArrayLike, truth: ArrayLike, **folding: int) -> list[Fold]:
    return (score_folds if is_score(truth) else speaker_folds)(speakers, truth, **folding)


def _dealt(speaker: np.ndarray, deals: Iterable[np.ndarray], folds: int) -> list[Fold]:
    """Each repeat's deal is the order in which the speakers go to the folds."""
    result = []
    for repeat, deal in enumerate(deals):
        row_fold = (np.argsort(deal) % folds)[speaker]
        result += [
            Fold(repeat, fold, np.flatnonzero(row_fold != fold), np.flatnonzero(row_fold == fold))
            for fold in range(folds)
        ]
    return result
