"""The paper's multi-layer perceptron."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline

from voxaudit.audit.fitting import Training
from voxaudit.stats.risk import log_odds


def fit(training: Training, settings: Mapping[str, Any]) -> MLPClassifier:
    model = MLPClassifier(**settings)
    return model.fit(training.features, training.labels, sample_weight=training.row_weights())


def arrays(model: MLPClassifier) -> dict[str, np.ndarray]:
    parts = {"weights": model.coefs_, "bias": model.intercepts_}
    return {f"{n}.{name}": values for name in parts for n, values in enumerate(parts[name])}


def shareable(model: Pipeline, features: np.ndarray) -> dict[str, np.ndarray]:
    """The first layer does the scaling too."""
    scaler, found = model[0], arrays(model[1])
    first = found["0.weights"].astype(float)
    bias = found["0.bias"] + scaler.min_ @ first
    return found | {"0.weights": scaler.scale_[:, None] * first, "0.bias": bias}


def output(saved: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    for n in range(len(saved) // 2):
        active = features.clip(0) if n else features
        features = active @ saved[f"{n}.weights"] + saved[f"{n}.bias"]
    return features[:, 0]


def apply(saved: Mapping[str, np.ndarray], features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    probability = expit(output(saved, features))
    return probability, log_odds(probability)
