"""The paper's speaker-level scoring, and its rule for choosing an epoch.

A recording's score is its share of positive segments. A speaker's is the mean over their
recordings, and is positive above one half. The selected epoch has the highest dev F1 − dev loss /
10 + training F1 / 4 − training loss / 10.
"""

from typing import NamedTuple

import numpy as np

# Binary cross-entropy as torch defines it: a logarithm goes no lower than this.
LOG_FLOOR = -100.0


class F1(NamedTuple):
    average: float
    negative: float
    positive: float


def f1_scores(truth: np.ndarray, predicted: np.ndarray) -> F1:
    """F1 of each class and their unweighted mean. A class that never occurs scores 0."""
    truth, predicted = np.asarray(truth, bool), np.asarray(predicted, bool)
    errors = int((truth != predicted).sum())
    hits = int((~truth & ~predicted).sum()), int((truth & predicted).sum())
    negative, positive = (2 * n / (2 * n + errors) if n else 0.0 for n in hits)
    return F1((negative + positive) / 2, negative, positive)


def decide(fractions: np.ndarray) -> np.ndarray:
    """Positive above one half. A tie is negative, even where averaging has rounded it upwards."""
    return (np.asarray(fractions) > 0.5 + 1e-12).astype(int)


def group_means(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The mean of the values in each group, in the groups' sorted order."""
    _, codes = np.unique(groups, return_inverse=True)
    return np.bincount(codes, weights=values) / np.bincount(codes)


def speaker_scores(
    fractions: np.ndarray, speakers: np.ndarray, truth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(truth, score) for each speaker, from their recordings' fractions of positive segments.

    A speaker whose label changes between recordings counts once for each label.
    """
    _, codes = np.unique(speakers, return_inverse=True)
    cases = 2 * codes + np.asarray(truth, int)
    return np.unique(cases) % 2, group_means(fractions, cases)


def vote_loss(truth: np.ndarray, fractions: np.ndarray) -> float:
    """Binary cross-entropy of the speakers' vote fractions."""
    with np.errstate(divide="ignore"):
        logs = np.log(np.where(truth == 1, fractions, 1 - fractions))
    return float(-np.maximum(logs, LOG_FLOOR).mean())


def selection_score(dev_f1: float, dev_loss: float, train_f1: float, train_loss: float) -> float:
    """What the paper's code maximises to choose the epoch that it reports."""
    return dev_f1 - dev_loss / 10 + train_f1 / 4 - train_loss / 10
