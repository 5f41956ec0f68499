"""The rows that a classifier is fitted on, its scores for other rows, and many fits at once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed, parallel_config
from sklearn.pipeline import Pipeline

from voxaudit.progress import progress

Item = TypeVar("Item")
Made = TypeVar("Made")
# Each classifier's own.
Settings = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Training:
    features: np.ndarray
    labels: np.ndarray
    units: np.ndarray  # rows of one unit stay together in any inner fold
    weights: np.ndarray | None = None
    balanced: bool = False  # whether the classes weigh the same, in fitting and in tuning

    def row_weights(self) -> np.ndarray | None:
        if not self.balanced:
            return self.weights
        weights = np.ones(len(self.labels)) if self.weights is None else self.weights
        return weights * len(weights) / (2 * np.bincount(self.labels, weights)[self.labels])

    def rows(self, chosen: np.ndarray) -> "Training":
        weights = None if self.weights is None else self.weights[chosen]
        parts = self.features[chosen], self.labels[chosen], self.units[chosen]
        return Training(*parts, weights, self.balanced)


def scores_and_decisions(model: Pipeline, unseen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The probability of 1, or else the decision value; and the 0/1 prediction."""
    if hasattr(model, "predict_proba"):
        probabilities = model.predict_proba(unseen)
        return probabilities[:, 1], (probabilities[:, 1] > probabilities[:, 0]).astype(int)
    return model.decision_function(unseen), model.predict(unseen)


def in_parallel(fit: Callable[[Item], Made], items: Sequence[Item], processes: int) -> list[Made]:
    """Each fit has one thread, since OpenBLAS rounds differently on more."""
    with parallel_config("loky", inner_max_num_threads=1):
        made = Parallel(processes, return_as="generator")(map(delayed(fit), items))
        return [result for _, result in zip(progress(items, "fits"), made, strict=True)]
