"""Logistic regression on standardised features. It has class weights, and is tuned for UAR."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from voxaudit.audit.fitting import Training
from voxaudit.audit.splits import mixed_folds
from voxaudit.stats.rates import uar


def fit(training: Training, settings: Mapping[str, Any]) -> Pipeline:
    scaler = StandardScaler().fit(training.features)
    scaled = replace(training, features=scaler.transform(training.features).astype(float))
    penalties, folds = settings["C"], mixed_folds(training.units, training.labels)
    uars = np.zeros(len(penalties))
    for train, test in folds if len(penalties) > 1 else []:
        for number, penalty in enumerate(penalties):
            guesses = _fit(scaled.rows(train), penalty).predict(scaled.features[test])
            uars[number] += uar(scaled.labels[test], guesses)
    return make_pipeline(scaler, _fit(scaled, penalties[int(uars.round(9).argmax())]))


def _fit(training: Training, penalty: float) -> LogisticRegression:
    model = LogisticRegression(C=penalty, class_weight="balanced", max_iter=1000)
    return model.fit(training.features, training.labels, sample_weight=training.weights)


def arrays(model: Pipeline) -> dict[str, np.ndarray]:
    scaler, linear = model
    found = {"mean": scaler.mean_, "spread": scaler.scale_}
    return found | {"weights": linear.coef_.ravel(), "intercept": np.ravel(linear.intercept_)}


def shareable(model: Pipeline, features: np.ndarray) -> dict[str, np.ndarray]:
    scaler, found = model[0], arrays(model[1])
    mean, spread = (found["mean"] - scaler.min_) / scaler.scale_, found["spread"] / scaler.scale_
    return found | {"mean": mean, "spread": spread}


def output(saved: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    mean, spread = (saved[name].astype(features.dtype) for name in ("mean", "spread"))
    return (features - mean) / spread @ saved["weights"] + saved["intercept"]


def apply(saved: Mapping[str, np.ndarray], features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    margin = output(saved, features)
    return expit(margin), margin
