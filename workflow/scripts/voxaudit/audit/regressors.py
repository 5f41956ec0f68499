"""The models that estimate a score. Each is fitted on one that has been scaled to run from 0 to 1.

As a classifier's module does, a `Regressor` can give its fit as arrays, and apply those.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import ParameterGrid
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVR

from voxaudit.audit.classifiers import forest, logistic, mlp, svm
from voxaudit.audit.fitting import Training
from voxaudit.audit.splits import score_splits

Arrays = Mapping[str, np.ndarray]
# The usual size of a regression forest's leaves, and its usual share of the features at a split.
LEAF, FEATURE_SHARE = 5, 1 / 3
TUBE = 0.02  # the error that a support vector machine ignores
# At scikit-learn's defaults a network stops before it has learned, on so narrow a scale.
PROGRESS, PATIENCE = 1e-6, 50


class Regressor(NamedTuple):
    fit: Callable[[Training, Mapping[str, Any]], BaseEstimator]
    arrays: Callable[[Any], dict[str, np.ndarray]]
    apply: Callable[[Arrays, np.ndarray], np.ndarray]
    shareable: Callable[[Pipeline, np.ndarray], dict[str, np.ndarray]] | None = None


def fit_regressor(name: str, settings: Mapping[str, Any], training: Training) -> Pipeline:
    scaler = MinMaxScaler().fit(training.features)
    scaled = replace(training, features=scaler.transform(training.features))
    return make_pipeline(scaler, REGRESSORS[name].fit(scaled, settings))


def _fitted(model: BaseEstimator, training: Training) -> BaseEstimator:
    return model.fit(training.features, training.labels, sample_weight=training.weights)


def _least_error(
    guess: Callable[[Training, np.ndarray], np.ndarray], training: Training, candidates: int
) -> int:
    """The candidate that does best in inner folds. `guess` gives a column for each."""
    errors = np.zeros(candidates)
    for train, test in score_splits(training.units, training.labels) if candidates > 1 else []:
        guesses, tested = guess(training.rows(train), training.features[test]), training.rows(test)
        errors += tested.weights @ (guesses.clip(0, 1) - tested.labels[:, None]) ** 2
    return int(errors.round(9).argmin())


def ridge(training: Training, settings: Mapping[str, Any]) -> Pipeline:
    scaler, penalties = StandardScaler().fit(training.features), np.array(settings["alpha"], float)
    scaled = replace(training, features=scaler.transform(training.features).astype(float))

    def guess(seen: Training, unseen: np.ndarray) -> np.ndarray:
        # With the penalties as so many targets, one decomposition serves them all.
        each = replace(seen, labels=np.tile(seen.labels[:, None], len(penalties)))
        return _fitted(Ridge(penalties, solver="svd"), each).predict(unseen)

    best = penalties[_least_error(guess, scaled, len(penalties))]
    return make_pipeline(scaler, _fitted(Ridge(best), scaled))


def support_vectors(training: Training, settings: Mapping[str, Any]) -> SVR:
    models = [SVR(epsilon=TUBE, **each) for each in ParameterGrid(dict(settings))]

    def guess(seen: Training, unseen: np.ndarray) -> np.ndarray:
        return np.column_stack([_fitted(clone(model), seen).predict(unseen) for model in models])

    return _fitted(models[_least_error(guess, training, len(models))], training)


def trees(training: Training, settings: Mapping[str, Any]) -> RandomForestRegressor:
    model = RandomForestRegressor(min_samples_leaf=LEAF, max_features=FEATURE_SHARE, **settings)
    return _fitted(model, training)


def network(training: Training, settings: Mapping[str, Any]) -> MLPRegressor:
    return _fitted(MLPRegressor(tol=PROGRESS, n_iter_no_change=PATIENCE, **settings), training)


REGRESSORS = {
    "ridge": Regressor(ridge, logistic.arrays, logistic.output, logistic.shareable),
    # Its support vectors are participants.
    "svm": Regressor(support_vectors, svm.arrays, svm.output),
    "rf": Regressor(trees, forest.arrays, forest.output, forest.shareable),
    "mlp": Regressor(network, mlp.arrays, mlp.output, mlp.shareable),
}
