"""The headline as arrays that hold nobody's features, and how closely those score."""

from collections.abc import Callable

import numpy as np
from sklearn.pipeline import Pipeline

from voxaudit.audit.fitting import Training
from voxaudit.audit.procedure import Procedure, margins, refit
from voxaudit.audit.splits import mixed_folds

# A summary of fewer speakers' values is as good as the values.
FEWEST_SPEAKERS = 5
# The most that a copy's scores may differ, as a root mean square in SDs of the model's scores.
LARGEST_GAP = 0.3

Margins = Callable[[np.ndarray], np.ndarray]


def unshared_medians(medians: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A median that is one row's own value moves a little, and past no split of a tree."""
    below = np.where(values < medians, values, -np.inf).max(axis=0)
    above = np.where(values > medians, values, np.inf).min(axis=0)
    own = ((values == medians).sum(axis=0) == 1) & np.isfinite(below) & np.isfinite(above)
    moved = medians.astype(float)
    moved[own] += (below[own] + above[own] - 2 * moved[own]) / 4
    return moved


def closeness(
    procedure: Procedure,
    training: Training,
    saved: Margins,
    copy_of: Callable[[Pipeline, np.ndarray], Margins],
) -> dict[str, float]:
    """How a copy scores people whom it has not seen, beside the model that it copies.

    The `saved` copy has seen everyone, so each fold is fitted and copied again. The saved one is
    tried as well, halfway between pairs of participants.
    """
    model, scale = procedure.screener.model, procedure.screener.scale
    between = (training.features + np.roll(training.features, 1, axis=0)) / 2
    tried = np.stack([margins(model, between), saved(between)])
    folds = []
    for train, test in mixed_folds(training.units, training.labels):
        rows, unseen = training.rows(train), training.features[test]
        fitted = refit(model, rows)
        folds.append([margins(fitted, unseen), copy_of(fitted, rows.features)(unseen)])
    both = np.hstack(folds) if folds else tried
    decisions = scale.decide(both) if procedure.nested else both > 0
    risks = np.abs(np.subtract(*scale.risk(both)))
    gap = max(np.sqrt(np.mean(np.subtract(*pair) ** 2)) for pair in (both, tried))
    return {
        "gap": float(gap / (both[0].std() or 1)),
        "mean_risk": float(risks.mean()),
        "largest_risk": float(risks.max()),
        "same_decisions": float(np.equal(*decisions).mean()),
    }
