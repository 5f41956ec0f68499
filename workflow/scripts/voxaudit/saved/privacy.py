"""The headline as arrays that hold nobody's features, and how closely those score."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.pipeline import Pipeline

from voxaudit.audit.fitting import Training
from voxaudit.audit.procedure import Procedure, margins, refit
from voxaudit.audit.rating import Rater
from voxaudit.audit.regressors import REGRESSORS
from voxaudit.audit.splits import mixed_folds
from voxaudit.errors import InputError

# A summary of fewer speakers' values is as good as the values.
FEWEST_SPEAKERS = 5
# The most that a copy's scores may differ, as a root mean square in SDs of the model's scores.
LARGEST_GAP = 0.3
OR_EXACT = (
    "or set `exact_model: true` under `audit`, and share the model only as you would the corpus"
)

Margins = Callable[[np.ndarray], np.ndarray]


def require_enough_speakers(features: pd.DataFrame, speakers: np.ndarray) -> None:
    counts = features.notna().groupby(speakers).any().sum()
    for column, count in counts[counts.between(1, FEWEST_SPEAKERS - 1)].items():
        raise InputError(
            f"the feature {column!r} has values for only {count} of the speakers, which the model "
            f"would give away; take it out of the table, {OR_EXACT}."
        )


def require_nobodys_score(fit: Rater, features: np.ndarray, speakers: np.ndarray) -> None:
    """`features` and `speakers` are those of the rows that it was fitted on."""
    name, (scaler, model) = fit.cell.classifier, fit.model
    if REGRESSORS[name].shareable is None:
        fault = "is made of participants' own features"
    elif isinstance(model, RandomForestRegressor) and _has_a_leaf_of_one(
        model, scaler.transform(features), speakers
    ):
        fault = "has leaves that hold one participant's recordings alone, and so their own score"
    else:
        return
    raise InputError(f"this {name} {fault}; use `classifiers: [ridge]`, {OR_EXACT}.")


def _has_a_leaf_of_one(
    forest: RandomForestRegressor, features: np.ndarray, speakers: np.ndarray
) -> bool:
    person = pd.Series(pd.factorize(speakers)[0])
    return any(
        person.iloc[drawn].groupby(leaves[drawn]).nunique().min() == 1
        for leaves, drawn in zip(forest.apply(features).T, forest.estimators_samples_, strict=True)
    )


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
