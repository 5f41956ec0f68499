"""Rates of a binary classifier, and the paper's test of them. An empty rate is NaN, not zero."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata, ttest_rel


def sensitivity(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The share of positives that are predicted positive."""
    return _share(predicted[truth == 1] == 1)


def specificity(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The share of negatives that are predicted negative."""
    return _share(predicted[truth == 0] == 0)


def accuracy(truth: np.ndarray, predicted: np.ndarray) -> float:
    return _share(truth == predicted)


def uar(truth: np.ndarray, predicted: np.ndarray) -> float:
    """Unweighted average recall: the mean of sensitivity and specificity."""
    return (sensitivity(truth, predicted) + specificity(truth, predicted)) / 2


def delta(truth: np.ndarray, predicted: np.ndarray) -> float:
    """The paper's δ, specificity − sensitivity: above zero, errors fall on the positives."""
    return specificity(truth, predicted) - sensitivity(truth, predicted)


def auc(truth: np.ndarray, score: np.ndarray) -> float:
    """The chance that a positive outscores a negative, with ties counted as half."""
    positives, negatives = np.sum(truth == 1), np.sum(truth == 0)
    if not (positives and negatives):
        return np.nan
    return float((rankdata(score)[truth == 1].mean() - (positives + 1) / 2) / negatives)


def _share(hits: np.ndarray) -> float:
    return float(hits.mean()) if len(hits) else np.nan


def paired_p(a: ArrayLike, b: ArrayLike) -> float:
    """Two-sided p of a paired t-test over the splits that have both values.

    This is the paper's test. Its splits overlap, so it raises far more than 5% false alarms.
    NaN with fewer than two such splits, or when all differences are equal and t is undefined.
    """
    first, second = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    both = ~np.isnan(first - second)
    if both.sum() < 2 or np.ptp((first - second)[both]) < 1e-12:
        return np.nan
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return float(ttest_rel(first[both], second[both]).pvalue)
