"""Format 1 has no checksum of its settings, so they are checked against each other instead."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "number"}, {"type": "boolean"}
TEXTS = {"type": "array", "items": TEXT, "minItems": 1}
SPAN = {"type": "array", "items": NUMBER, "minItems": 2, "maxItems": 2}
# An array that only this classifier has, and the threshold of its scores if they are not risks.
CLASSIFIERS = {
    "svm": ("vectors", 0),
    "rf": ("roots", 0.5),
    "mlp": ("0.weights", 0.5),
    "logistic": ("spread", 0.5),
}
WIDTHS = {"mfcc": 40, "egemaps": 88}


def _holding(optional: Mapping[str, Any] | None = None, **required: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "required": [*required],
        "properties": {**required, **(optional or {})},
    }


COMMON = _holding(
    study={"enum": ["audit", "nusd"]},
    synthetic=FLAG,
    threshold=NUMBER,
    usual_audio=_holding(seconds=SPAN, bandwidth=SPAN, level_db=SPAN),
    cleaning=_holding({"denoise": FLAG, "normalise": FLAG, "denoise_strength": NUMBER})
    | {"if": _holding(denoise={"const": True}), "then": {"required": ["denoise_strength"]}},
)
ENCODER = _holding(name=TEXT, revision=TEXT, folder=TEXT, precision=TEXT, digest=TEXT)
STUDIES = {
    "audit": _holding(
        {"columns": TEXTS, "encoder": ENCODER},
        feature=TEXT,
        layers=TEXTS,
        classifier=TEXT,
        calibrated=FLAG,
        cut=NUMBER,
        scale=_holding(slope=NUMBER, intercept=NUMBER, prevalence=NUMBER) | {"maxProperties": 3},
    ),
    "nusd": _holding(
        model=TEXT,
        seeds={"type": "array", "minItems": 1},
        segment_samples={"type": "integer", "minimum": 1},
    ),
}


def fault_in(facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> str | None:
    """What shows that the settings are not those that were saved, if anything does."""
    if "sha256" in facts:
        return "it is not of format 1"
    error = best_match(Draft202012Validator(COMMON).iter_errors(facts)) or best_match(
        Draft202012Validator(STUDIES[facts["study"]]).iter_errors(facts)
    )
    if error:
        return ": ".join([*map(str, error.path), error.message])
    if facts["study"] == "nusd":
        seeds = {name.partition("/")[0] for name in arrays}
        return None if seeds == {*map(str, facts["seeds"])} else "its seeds are not the weights'"
    if "range.factor" not in arrays:
        return "its weights are not of format 1"
    width = len(arrays["range.factor"])
    if "columns" in facts and len(facts["columns"]) != width:
        return "its columns are not the weights'"
    if facts["feature"] in WIDTHS and (facts["layers"], width) != (
        ["all"],
        WIDTHS[facts["feature"]],
    ):
        return "its features are not the weights'"
    if facts["classifier"] not in CLASSIFIERS:  # one that a user added
        return None
    mark, threshold = CLASSIFIERS[facts["classifier"]]
    if f"classifier.{mark}" not in arrays:
        return "its classifier is not the weights'"
    if facts["threshold"] != (facts["scale"]["prevalence"] if facts["calibrated"] else threshold):
        return "its threshold is not the model's"
    return None
