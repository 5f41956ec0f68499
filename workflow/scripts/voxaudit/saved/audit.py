"""The audit's headline as plain arrays, which no later version of scikit-learn can fail to read."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri
from sklearn.pipeline import Pipeline

from voxaudit.audio.prepare import prepare
from voxaudit.audio.source import BadAudio, Source
from voxaudit.audit.classifiers import MODULES
from voxaudit.audit.copies import with_copies
from voxaudit.audit.inputs import Fusion, Imputation, training_data
from voxaudit.audit.names import GIVE_PROBABILITIES
from voxaudit.audit.procedure import Procedure
from voxaudit.errors import InputError
from voxaudit.features.fetch import weights_digest
from voxaudit.features.names import BASELINES, CLINICAL, FUSION
from voxaudit.features.stored import Features, stacked_layers
from voxaudit.saved.extraction import EXACT, load_measure, precision_of
from voxaudit.saved.folder import Saved, files, prefixed
from voxaudit.saved.privacy import (
    FEWEST_SPEAKERS,
    LARGEST_GAP,
    Margins,
    closeness,
    unshared_medians,
)
from voxaudit.saved.reference import Measure, tolerance, with_reference
from voxaudit.stats.adaptation import from_log_odds
from voxaudit.stats.risk import Scale, scale_columns
from voxaudit.tables import read_json
from voxaudit.tables.results import read_unless_skipped

# How far beyond the training set's range, as a share of it, a feature is outside it.
OUTSIDE = 0.1
OR_EXACT = (
    "or set `exact_model: true` under `audit`, and share the model only as you would the corpus"
)
RECORDINGS_TRIED = 3


def model_files(
    final: Procedure,
    candidates: Features,
    everyone: pd.DataFrame,
    encoder_files: Mapping[str, str],
    specificity: float,
    common_facts: Mapping[str, Any],
    overall: pd.DataFrame,
    adjusted_file: str,
    corpus: Mapping[str, Any],
    exact_model: bool,
) -> dict[str, object]:
    stored, encoder = candidates[final.cell[:2]], final.cell.feature.removesuffix(FUSION)
    facts = {**common_facts, "study": "audit", "specificity": specificity}
    facts |= {
        "speakers": everyone["speaker"].nunique(),
        "layers": stacked_layers(stored) or [final.cell.layer],
    }
    facts["tested"] = "When the same procedure was cross-validated"
    if encoder == CLINICAL:
        facts["cleaning"] = {**facts["cleaning"], "denoise": False, "normalise": False}
    if encoder in encoder_files:
        fetched = read_json(encoder_files[encoder])
        facts["encoder"] = fetched | {"digest": weights_digest(fetched)}
    elif encoder not in BASELINES:
        facts["columns"] = list(stored)
    seen = with_copies(everyone, stored)
    model = as_saved(final, facts) if exact_model else as_shareable(final, facts, stored, seen)
    values = stored.loc[everyone["recording"]]
    if "closeness" not in model.facts:
        # Without gaps, since a median may have moved.
        whole = values.fillna(values.mean().fillna(0))
        tested = final.predict({final.cell[:2]: whole}, everyone)["score"]
        if not np.allclose(predict(model, whole.to_numpy())["score"], tested, rtol=1e-4, atol=1e-4):
            raise InputError(
                f"the {final.cell.classifier} cannot be saved: its arrays give other scores."
            )
    if "columns" not in facts:
        measure = load_measure(model.facts, EXACT)
        if precision_of(facts) == EXACT:
            _require_current(values, corpus["audio"], facts["cleaning"], measure)
        model = with_reference(model, measure, values.std().to_numpy())
    return files(model, overall[overall["headline"]], read_unless_skipped(adjusted_file))


def _require_current(
    features: pd.DataFrame, audio: Mapping[str, Any], cleaning: Mapping[str, Any], measure: Measure
) -> None:
    """A library may be newer than the run's features, which the known signal would not show.

    One recording that agrees is enough, since a GPU's rounding can move another's features.
    """
    agree, spread = [], features.std().to_numpy()
    for name in sorted(features.index, key=lambda name: audio[name]["seconds"])[:RECORDINGS_TRIED]:
        with suppress(BadAudio):  # it has moved, which does not make its features wrong
            again = measure(prepare(Source(**audio[name]["source"]), cleaning)[0])
            stored = features.loc[name].to_numpy()
            agree.append(np.nanmean(((again - stored) / tolerance(stored, spread)) ** 2) <= 1)
    if agree and not any(agree):
        raise InputError(
            "the training recordings give other features than when they were measured, as after "
            "a library's upgrade; run the command again with `--forcerun prepare_audio`."
        )


def as_saved(procedure: Procedure, facts: Mapping[str, Any]) -> Saved:
    """The fit itself, with the scaler's extremes and any support vectors."""
    name, scale = procedure.cell.classifier, procedure.screener.scale
    scaler, estimator = procedure.screener.model
    arrays = {
        **prefixed("inputs.", procedure.inputs._asdict()),
        **prefixed("range.", {"factor": scaler.scale_, "offset": scaler.min_}),
        **prefixed("classifier.", _classifier(name).arrays(estimator)),
    }
    threshold = scale.prevalence if procedure.nested else 0.5 * (name in GIVE_PROBABILITIES)
    own = {"calibrated": procedure.nested, "threshold": threshold, "scale": asdict(scale)}
    return Saved({**facts, **procedure.cell._asdict(), **own, "cut": procedure.cut}, arrays)


def as_shareable(
    procedure: Procedure, facts: Mapping[str, Any], features: pd.DataFrame, everyone: pd.DataFrame
) -> Saved:
    """It holds nobody's features, unless its classifier has no such form."""
    exact, module = as_saved(procedure, facts), _classifier(procedure.cell.classifier)
    if not hasattr(module, "shareable"):
        return exact
    given = training_data(features, everyone, "speaker")
    training = replace(given, features=procedure.inputs(given.features), balanced=True)
    inputs = exact.part("inputs.")
    if "columns" in facts:
        _require_enough_speakers(features.loc[everyone["recording"]], given.units)
    if "columns" in facts or procedure.cell.feature == CLINICAL:
        inputs["medians"] = unshared_medians(inputs["medians"], given.features)
    else:
        inputs.pop("medians", None)  # other features from audio have no gaps
    own = module.shareable(procedure.screener.model, training.features)
    arrays = {
        **prefixed("inputs.", inputs),
        **prefixed("usual.", _usual_range(training.features)),
        **prefixed("classifier.", own),
    }
    model = Saved(exact.facts | {"shareable": True}, arrays)

    def scoring(arrays: Mapping[str, np.ndarray]) -> Margins:
        return lambda rows: module.apply(arrays, rows.astype(float))[1]

    def copy_of(fitted: Pipeline, rows: np.ndarray) -> Margins:
        return scoring(module.shareable(fitted, rows))

    if getattr(module, "SHARES_A_COPY", False):
        found = model.facts["closeness"] = closeness(procedure, training, scoring(own), copy_of)
        if not found["gap"] <= LARGEST_GAP:
            raise InputError(
                f"this {procedure.cell.classifier} leans so much on single participants that a "
                f"copy without them scores differently, by {found['gap']:.2f} SD where "
                f"{LARGEST_GAP} is allowed; use another classifier or smaller values of `gamma`, "
                f"{OR_EXACT}."
            )
    return model


def _require_enough_speakers(features: pd.DataFrame, speakers: np.ndarray) -> None:
    counts = features.notna().groupby(speakers).any().sum()
    for column, count in counts[counts.between(1, FEWEST_SPEAKERS - 1)].items():
        raise InputError(
            f"the feature {column!r} has values for only {count} of the speakers, which the model "
            f"would give away; take it out of the table, {OR_EXACT}."
        )


def _usual_range(features: np.ndarray) -> dict[str, np.ndarray]:
    """What a normal sample of this size would span, since the true ends are people's values."""
    mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    width = 2 * ndtri(1 - 0.5 / len(features)) * spread
    factor = 1 / np.where(width > 0, width, 1)
    return {"factor": factor, "offset": 0.5 - mean * factor}


def predict(model: Saved, features: np.ndarray) -> pd.DataFrame:
    """The workflow's columns, the `margin`, and the share of features `outside` training's range.

    They are the trained model's. `scoring` gives an adapted model its own decisions and risks.
    """
    facts, inputs, scale = model.facts, model.part("inputs."), Scale(**model.facts["scale"])
    values = features
    if inputs:
        values = (Imputation if "medians" in inputs else Fusion)(**inputs)(features)
    span = model.part("range.") or model.part("usual.")
    scaled = values * span["factor"] + span["offset"]
    given = values.astype(float) if facts.get("shareable") else scaled
    score, margin = _classifier(facts["classifier"]).apply(model.part("classifier."), given)
    score = scale.risk(margin) if facts["calibrated"] else score
    risks = scale_columns(margin, scale, facts["cut"])
    outside = (np.abs(scaled - 0.5) > 0.5 + OUTSIDE).mean(axis=1)
    decisions = 1 * (score > facts["threshold"])
    own = {"margin": margin.astype(float), "outside": outside}
    return pd.DataFrame({"score": score, "predicted": decisions, **risks, **own})


def score_at(facts: Mapping[str, Any], margin: float) -> float:
    """The score of a recording with this margin."""
    if facts["calibrated"]:
        return float(Scale(**facts["scale"]).risk(np.array(margin)))
    if facts["classifier"] not in GIVE_PROBABILITIES:
        return margin
    return float(expit(margin)) if facts["classifier"] == "logistic" else from_log_odds(margin)


def _classifier(name: str) -> ModuleType:
    """By our own table, so that a file never chooses the code that runs."""
    if not hasattr(MODULES.get(name), "apply"):
        raise InputError(f"this voxaudit cannot save or load the classifier `{name}`.")
    return MODULES[name]
