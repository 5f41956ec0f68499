"""The paper's RBF-SVM, tuned by stratified five-fold cross-validation.

It is tuned for accuracy, which with balanced classes is UAR.

The folds are unshuffled, and C and γ are chosen as scikit-learn's `GridSearchCV` would choose them.
The saved copy is furthest off where γ is large, and for recordings that are unlike the training
set.
"""

import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sklearn
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from voxaudit.audit.fitting import Training
from voxaudit.audit.splits import inner_folds, mixed_folds

SHARES_A_COPY = True  # so saving measures how close it is
POINTS_A_DIMENSION, FEWEST_POINTS, MOST_POINTS = 30, 100, 2000
# Rounds of questions that the copy learns from. A question keeps this much of one participant's
# distance from the mean, and adds this much noise, of which this share ignores the correlations.
# The last ones stand for recordings from elsewhere.
ROUNDS = [*[(0.85, 0.5, 0.2)] * 4, (0.9, 0.35, 0.5), (1.0, 1.0, 0.3)]
RIDGE = 1e-11


def fit(training: Training, settings: Mapping[str, Any]) -> SVC:
    penalty, gamma = search(training, settings["C"], settings["gamma"])
    model = SVC(C=penalty, gamma=gamma)
    return model.fit(training.features, training.labels, sample_weight=training.row_weights())


def search(training: Training, penalties: list[float], gammas: list[float]) -> tuple[float, float]:
    """`GridSearchCV`'s choice, ties included, from one distance matrix instead of 150."""
    labels = training.labels
    distances = squareform(pdist(training.features, "sqeuclidean"))
    folds = (mixed_folds if training.balanced else inner_folds)(training.units, labels)
    if training.balanced and len(folds) < 3:  # fits on one speaker of a class tell nothing apart
        return penalties[len(penalties) // 2], gammas[len(gammas) // 2]
    weights = [[_weights(training.rows(side)) for side in fold] for fold in folds]
    accuracy = np.empty((len(penalties), len(gammas), len(folds)))
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        for g, gamma in enumerate(gammas):
            kernel = np.exp(-gamma * distances)
            for f, (train, test) in enumerate(folds):
                seen, unseen = kernel[np.ix_(train, train)], kernel[np.ix_(test, train)]
                for c, penalty in enumerate(penalties):
                    model = SVC(C=penalty, kernel="precomputed")
                    model.fit(seen, labels[train], sample_weight=weights[f][0])
                    hits = model.predict(unseen) == labels[test]
                    accuracy[c, g, f] = weights[f][1] @ hits / weights[f][1].sum()
    best_penalty, best_gamma = divmod(int(accuracy.mean(axis=2).argmax()), len(gammas))
    return penalties[best_penalty], gammas[best_gamma]


def _weights(training: Training) -> np.ndarray:
    weights = training.row_weights()
    return np.ones(len(training.labels)) if weights is None else weights


def arrays(model: SVC) -> dict[str, np.ndarray]:
    found = {"vectors": model.support_vectors_, "weights": model.dual_coef_[0]}
    return found | {"intercept": model.intercept_, "gamma": np.array([model.gamma], float)}


def shareable(model: Pipeline, features: np.ndarray) -> dict[str, np.ndarray]:
    """Its support vectors are participants, so this is a close copy and no more."""
    scaler, svc = model

    def margins(rows: np.ndarray) -> np.ndarray:  # far quicker than `decision_function`
        kernel = rbf_kernel(scaler.transform(rows), svc.support_vectors_, gamma=svc.gamma)
        return kernel @ svc.dual_coef_[0] + svc.intercept_

    # Rounded, since the range of a feature that starts at zero is its highest participant's value.
    factors = 2 ** (np.round(8 * np.log2(scaler.scale_, dtype=float)) / 8)
    return kernel_copy(margins, features, svc.gamma * factors**2)


def output(saved: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    root = np.sqrt(saved["gamma"])  # one for all features, or one for each
    kernel = np.exp(-cdist(features * root, saved["vectors"] * root, "sqeuclidean"))
    return kernel @ saved["weights"] + saved["intercept"]


def apply(saved: Mapping[str, np.ndarray], features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    margin = output(saved, features)
    return margin, margin


def kernel_copy(
    margins: Callable[[np.ndarray], np.ndarray], features: np.ndarray, gamma: np.ndarray
) -> dict[str, np.ndarray]:
    """Fitted by least squares to `margins`. `gamma` has a value for each feature.

    The points come from a normal distribution, so they depend on the participants only through the
    features' means and covariances.
    """
    mean, root = features.mean(axis=0, dtype=float), np.sqrt(gamma)
    centred = features - mean
    # With a seed that others knew, the points could be solved for the rows that they mix.
    rng = np.random.default_rng(int.from_bytes(hashlib.sha256(centred.tobytes()).digest()))
    count = min(MOST_POINTS, FEWEST_POINTS + POINTS_A_DIMENSION * min(features.shape))

    def noise(uncorrelated: float) -> np.ndarray:
        mixed = rng.normal(size=(count, len(centred))) @ centred / np.sqrt(len(centred))
        alone = rng.normal(size=mixed.shape) * centred.std(axis=0)
        return np.sqrt(1 - uncorrelated) * mixed + np.sqrt(uncorrelated) * alone

    points = (mean + 0.5 * noise(0.02)).astype(np.float32)
    kernels, answers = np.empty((len(ROUNDS), count, count)), np.empty((len(ROUNDS), count))
    for number, (kept, added, uncorrelated) in enumerate(ROUNDS):
        asked = kept * rng.choice(centred, count) + added * noise(uncorrelated)
        kernels[number] = rbf_kernel(asked * root, (points - mean) * root, gamma=1)
        answers[number] = margins(mean + asked)
    design = kernels.reshape(-1, count)
    usual = design.mean(axis=0)
    design -= usual
    gram = design.T @ design
    gram[np.diag_indices(count)] += RIDGE * gram.trace() / count + np.finfo(float).tiny
    weights = np.linalg.solve(gram, design.T @ answers.ravel())
    intercept = np.array([answers.mean() - usual @ weights])
    return {"vectors": points, "weights": weights, "intercept": intercept, "gamma": gamma}
