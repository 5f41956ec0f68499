"""One fit as plain arrays, which no later version of scikit-learn can fail to read.

It screens for a label, or else it estimates a score, and its facts then have that score's `ends`.
"""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri
from sklearn.pipeline import Pipeline

from voxaudit.audit.classifiers import MODULES
from voxaudit.audit.fitting import Training
from voxaudit.audit.inputs import Fusion, Imputation, training_data
from voxaudit.audit.names import GIVE_PROBABILITIES
from voxaudit.audit.procedure import Procedure
from voxaudit.audit.rating import Rater, between
from voxaudit.audit.regressors import REGRESSORS
from voxaudit.errors import InputError
from voxaudit.features.names import CLINICAL
from voxaudit.saved.folder import Saved, prefixed
from voxaudit.saved.privacy import (
    LARGEST_GAP,
    OR_EXACT,
    Margins,
    closeness,
    require_nobodys_score,
    unshared_medians,
)
from voxaudit.stats.adaptation import from_log_odds
from voxaudit.stats.risk import Scale, scale_columns

# How far beyond the training set's range, as a share of it, a feature is outside it.
OUTSIDE = 0.1


def as_saved(fit: Procedure | Rater, facts: Mapping[str, Any]) -> Saved:
    """The fit itself, with the scaler's extremes and any support vectors."""
    facts, (scaler, estimator) = {**facts, **fit.cell._asdict()}, _pipeline(fit)
    if isinstance(fit, Rater):
        facts["ends"] = [*fit.ends]
    else:
        facts |= decision_facts(fit.screener.scale, fit.cut)
        if not fit.nested:
            threshold = 0.5 * (fit.cell.classifier in GIVE_PROBABILITIES)
            facts |= {"calibrated": False, "threshold": threshold}
    arrays = {
        **prefixed("inputs.", fit.inputs._asdict()),
        **prefixed("range.", {"factor": scaler.scale_, "offset": scaler.min_}),
        **prefixed("classifier.", _method(facts).arrays(estimator)),
    }
    return Saved(facts, arrays)


def decision_facts(scale: Scale, cut: float) -> dict[str, Any]:
    """Of a model whose score is the risk."""
    return {"calibrated": True, "threshold": scale.prevalence, "scale": asdict(scale), "cut": cut}


def as_shareable(
    fit: Procedure | Rater, facts: Mapping[str, Any], features: pd.DataFrame, everyone: pd.DataFrame
) -> Saved:
    """It holds nobody's features, unless it is a classifier that has no such form."""
    exact = as_saved(fit, facts)
    method, given = _method(exact.facts), training_data(features, everyone, "speaker")
    training = replace(given, features=fit.inputs(given.features), balanced=True)
    if isinstance(fit, Rater):
        require_nobodys_score(fit, training.features, training.units)
    elif not hasattr(method, "shareable"):
        return exact
    inputs = exact.part("inputs.")
    if "columns" in facts or fit.cell.feature == CLINICAL:
        inputs["medians"] = unshared_medians(inputs["medians"], given.features)
    else:
        inputs.pop("medians", None)  # other features from audio have no gaps
    own = method.shareable(_pipeline(fit), training.features)
    arrays = {
        **prefixed("inputs.", inputs),
        **prefixed("usual.", _usual_range(training.features)),
        **prefixed("classifier.", own),
    }
    model = Saved(exact.facts | {"shareable": True}, arrays)
    if isinstance(fit, Procedure) and getattr(method, "SHARES_A_COPY", False):
        model.facts["closeness"] = _close_enough(fit, training, method, own)
    return model


def _close_enough(
    fit: Procedure, training: Training, method: Any, copy: Mapping[str, np.ndarray]
) -> dict[str, float]:
    def scoring(arrays: Mapping[str, np.ndarray]) -> Margins:
        return lambda rows: method.apply(arrays, rows.astype(float))[1]

    def copy_of(fitted: Pipeline, rows: np.ndarray) -> Margins:
        return scoring(method.shareable(fitted, rows))

    found = closeness(fit, training, scoring(copy), copy_of)
    if not found["gap"] <= LARGEST_GAP:
        raise InputError(
            f"this {fit.cell.classifier} leans so much on single participants that a "
            f"copy without them scores differently, by {found['gap']:.2f} SD where "
            f"{LARGEST_GAP} is allowed; use another classifier or smaller values of `gamma`, "
            f"{OR_EXACT}."
        )
    return found


def _usual_range(features: np.ndarray) -> dict[str, np.ndarray]:
    """What a normal sample of this size would span, since the true ends are people's values."""
    mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    width = 2 * ndtri(1 - 0.5 / len(features)) * spread
    factor = 1 / np.where(width > 0, width, 1)
    return {"factor": factor, "offset": 0.5 - mean * factor}


def predict(model: Saved, features: np.ndarray) -> pd.DataFrame:
    """The workflow's columns, and the share of features `outside` training's range.

    They are the trained model's. `scoring` gives an adapted model its own decisions and risks, from
    the `margin`. The `evidence` is what several tasks are weighed by.
    """
    facts, inputs, values = model.facts, model.part("inputs."), features
    if inputs:
        values = (Imputation if "medians" in inputs else Fusion)(**inputs)(features)
    span = model.part("range.") or model.part("usual.")
    scaled = values * span["factor"] + span["offset"]
    given = values.astype(float) if facts.get("shareable") else scaled
    output = _method(facts).apply(model.part("classifier."), given)
    if "ends" in facts:
        columns = dict.fromkeys(["predicted", "evidence"], between(facts["ends"], output))
    else:
        columns = screened(facts, *output)
    return pd.DataFrame(columns).assign(outside=(np.abs(scaled - 0.5) > 0.5 + OUTSIDE).mean(axis=1))


def screened(facts: Mapping[str, Any], score: np.ndarray, margin: np.ndarray) -> dict[str, Any]:
    """A label's columns, from the classifier's own score and margin."""
    scale = Scale(**facts["scale"])
    score = scale.risk(margin) if facts["calibrated"] else score
    return {
        "score": score,
        "predicted": 1 * (score > facts["threshold"]),
        **scale_columns(margin, scale, facts["cut"]),
        "margin": margin.astype(float),
        "evidence": scale.log_ratio(margin.astype(float)),
    }


def score_at(facts: Mapping[str, Any], margin: float) -> float:
    """The score of a recording with this margin."""
    if facts["calibrated"]:
        return float(Scale(**facts["scale"]).risk(np.array(margin)))
    if facts["classifier"] not in GIVE_PROBABILITIES:
        return margin
    return float(expit(margin)) if facts["classifier"] == "logistic" else from_log_odds(margin)


def _pipeline(fit: Procedure | Rater) -> Pipeline:
    return fit.model if isinstance(fit, Rater) else fit.screener.model


def _method(facts: Mapping[str, Any]) -> Any:
    """By our own tables, so that a file never chooses the code that runs."""
    name = facts["classifier"]
    method = REGRESSORS.get(name) if "ends" in facts else MODULES.get(name)
    if not hasattr(method, "apply"):
        raise InputError(f"this voxaudit cannot save or load the classifier `{name}`.")
    return method
