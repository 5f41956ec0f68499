"""The audit's headline as plain arrays, which no later version of scikit-learn can fail to read."""

import importlib
from collections.abc import Mapping
from dataclasses import asdict
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit.classifiers.names import CLASSIFIERS, GIVE_PROBABILITIES
from voxaudit.audit.fusion import Fusion
from voxaudit.audit.imputation import Imputation
from voxaudit.audit.procedure import Procedure
from voxaudit.errors import InputError
from voxaudit.features.fetch import weights_digest
from voxaudit.features.names import BASELINES, FUSION
from voxaudit.features.stacked import stacked_layers
from voxaudit.features.stored import Features
from voxaudit.saved.folder import Saved, files, prefixed
from voxaudit.stats.risk import Scale, scale_columns
from voxaudit.tables import read_json
from voxaudit.tables.results import read_unless_skipped

# How far beyond the training set's range, as a share of it, a feature is outside it.
OUTSIDE = 0.1


def model_files(
    final: Procedure,
    candidates: Features,
    everyone: pd.DataFrame,
    encoder_files: Mapping[str, str],
    specificity: float,
    common_facts: Mapping[str, Any],
    overall: pd.DataFrame,
    adjusted_file: str,
) -> dict[str, object]:
    stored, encoder = candidates[final.cell[:2]], final.cell.feature.removesuffix(FUSION)
    facts = {**common_facts, "study": "audit", "specificity": specificity}
    facts |= {
        "speakers": everyone["speaker"].nunique(),
        "layers": stacked_layers(stored) or [final.cell.layer],
    }
    facts["tested"] = "When the same procedure was cross-validated"
    if encoder in encoder_files:
        fetched = read_json(encoder_files[encoder])
        facts["encoder"] = fetched | {"digest": weights_digest(fetched), "full_windows": True}
    elif encoder not in BASELINES:
        facts["columns"] = list(stored)
    model = as_saved(final, facts)
    again = predict(model, stored.loc[everyone["recording"]].to_numpy())["score"]
    if not np.allclose(again, final.predict(candidates, everyone)["score"], rtol=1e-4, atol=1e-5):
        raise InputError(
            f"the {final.cell.classifier} cannot be saved: its arrays give other scores."
        )
    return files(model, overall[overall["headline"]], read_unless_skipped(adjusted_file))


def as_saved(procedure: Procedure, facts: Mapping[str, Any]) -> Saved:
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


def predict(model: Saved, features: np.ndarray) -> pd.DataFrame:
    """The workflow's columns, and the share of each row's features `outside` the training range."""
    facts, inputs, scale = model.facts, model.part("inputs."), Scale(**model.facts["scale"])
    values = (Imputation if "medians" in inputs else Fusion)(**inputs)(features)
    scaled = values * model.arrays["range.factor"] + model.arrays["range.offset"]
    score, margin = _classifier(facts["classifier"]).apply(model.part("classifier."), scaled)
    score = scale.risk(margin) if facts["calibrated"] else score
    risks = scale_columns(margin, scale, facts["cut"])
    outside = (np.abs(scaled - 0.5) > 0.5 + OUTSIDE).mean(axis=1)
    decisions = 1 * (score > facts["threshold"])
    return pd.DataFrame({"score": score, "predicted": decisions, **risks, "outside": outside})


def _classifier(name: str) -> ModuleType:
    """By our own table, so that a file never chooses the code that runs."""
    if name not in CLASSIFIERS or not hasattr(
        module := importlib.import_module(CLASSIFIERS[name].module), "apply"
    ):
        raise InputError(f"this voxaudit cannot save or load the classifier `{name}`.")
    return module


def refuse_supplied(name: str) -> None:
    raise InputError(
        f"the headline is your own model {name}, which voxaudit does not train, so there is none "
        "to save; name a cell with `audited`, or remove `models`."
    )
