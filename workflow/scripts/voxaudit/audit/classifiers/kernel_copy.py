"""A copy of an RBF machine that is built on made-up points, and not on participants."""

import hashlib
from collections.abc import Callable

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

POINTS_A_DIMENSION, FEWEST_POINTS, MOST_POINTS = 30, 100, 2000
# Rounds of questions that the copy learns from. A question keeps this much of one participant's
# distance from the mean, and adds this much noise, of which this share ignores the correlations.
# The last ones stand for recordings from elsewhere.
ROUNDS = [*[(0.85, 0.5, 0.2)] * 4, (0.9, 0.35, 0.5), (1.0, 1.0, 0.3)]
RIDGE = 1e-11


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
