"""The paper's random forest."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import Pipeline

from voxaudit.audit.fitting import Training
from voxaudit.stats.risk import log_odds

BISECTIONS = 80


def fit(training: Training, settings: Mapping[str, Any]) -> RandomForestClassifier:
    model = RandomForestClassifier(**settings)
    return model.fit(training.features, training.labels, sample_weight=training.row_weights())


def arrays(model: RandomForestClassifier) -> dict[str, np.ndarray]:
    """Every tree's nodes, one tree after another. A leaf has no children, which is written -1."""
    trees = [estimator.tree_ for estimator in model.estimators_]
    names = ("children_left", "children_right", "feature", "threshold")
    return {
        **{name: np.concatenate([getattr(tree, name) for tree in trees]) for name in names},
        "share": np.concatenate([tree.value[:, 0, -1] for tree in trees]),
        "roots": np.cumsum([0, *(tree.node_count for tree in trees[:-1])]),
    }


def shareable(model: Pipeline, features: np.ndarray) -> dict[str, np.ndarray]:
    """Each threshold becomes a `limit`: the highest unscaled value that goes left.

    It is found by bisection, so that a value right on a threshold goes where rounding sent it.
    """
    scaler, found = model[0], arrays(model[1])
    threshold, leaf = found.pop("threshold"), found["children_left"] < 0
    factor, offset = (part[found["feature"].clip(0)] for part in (scaler.scale_, scaler.min_))
    low, high = (((end - offset) / factor).astype(features.dtype) for end in (-1, 2))
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        left = (middle * factor + offset).astype(np.float32) <= threshold
        low, high = np.where(left, middle, low), np.where(left, high, middle)
    # The shares above the leaves would help to count the people in each.
    return found | {"limit": np.where(leaf, 0, low), "share": np.where(leaf, found["share"], 0)}


def output(saved: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    roots, limits, values = saved["roots"], saved.get("limit"), features
    if limits is None:
        limits, values = saved["threshold"], features.astype(np.float32)  # as scikit-learn does
    node = np.tile(roots, (len(values), 1))
    # A child always stands after its parent, so this ends.
    while (inner := roots + saved["children_left"][node] > node).any():
        asked = np.take_along_axis(values, saved["feature"][node].clip(0), axis=1)
        sides = saved["children_left"][node], saved["children_right"][node]
        child = roots + np.where(asked <= limits[node], *sides)
        node = np.where(inner, np.maximum(child, node + 1), node)
    return saved["share"][node].mean(axis=1)


def apply(saved: Mapping[str, np.ndarray], features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    probability = output(saved, features)
    return probability, log_odds(probability)
