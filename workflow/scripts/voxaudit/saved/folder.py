"""A saved model's folder: settings as JSON, numbers as safetensors, and a card. None holds code."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from voxaudit import __version__
from voxaudit.corpora.model import Problem
from voxaudit.errors import InputError
from voxaudit.saved import format1
from voxaudit.saved.card import model_card

FORMAT = 2
FACTS, WEIGHTS = "model.json", "weights.safetensors"
NO_VOICE = "no voice"  # how `check` starts that warning


class Saved(NamedTuple):
    facts: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def part(self, prefix: str) -> dict[str, np.ndarray]:
        return {k.removeprefix(prefix): v for k, v in self.arrays.items() if k.startswith(prefix)}


def prefixed(prefix: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {prefix + name: values for name, values in arrays.items()}


def common_facts(
    label: str,
    cleaning: Mapping[str, Any],
    corpus: Mapping[str, Any],
    profile: pd.DataFrame | Mapping[str, pd.Series],
    synthetic: bool,
    problems: Sequence[Problem] = (),
) -> dict[str, Any]:
    """The audio's usual range leaves out its extremes, which one odd recording could set."""
    voiceless = {p.recording for p in problems if p.cause.startswith(NO_VOICE)} & {*corpus["audio"]}
    return {
        "format": FORMAT,
        "voxaudit": __version__,
        "label": label,
        "synthetic": synthetic,
        "cleaning": dict(cleaning),
        "cut_by_transcripts": any(a["source"]["intervals"] for a in corpus["audio"].values()),
        "voiceless_share": len(voiceless) / max(len(corpus["audio"]), 1),
        "usual_audio": {
            name: values.quantile([0.05, 0.95]).tolist() for name, values in profile.items()
        },
    }


def files(model: Saved, overall: pd.DataFrame, adjusted: pd.DataFrame | None) -> dict[str, object]:
    """What the rule writes, by its outputs' names."""
    weights = save({name: np.array(values, order="C") for name, values in model.arrays.items()})
    facts = model.facts | {"weights_sha256": hashlib.sha256(weights).hexdigest()}
    return {
        "facts": facts | {"sha256": _checksum(facts)},
        "weights": weights,
        "card": model_card(facts, overall, adjusted).encode(),
    }


def load_model(place: Path) -> Saved:
    """From its folder, a file in it, or a results folder that holds one model."""
    inside = [place, place / "model", place / "audit/model", place / "nusd/model"]
    found = [f for f in ([place.parent] if place.is_file() else inside) if (f / FACTS).is_file()]
    if len(found) != 1:
        advice = f"name {' or '.join(map(str, found))}" if found else "the target `model` makes one"
        raise InputError(
            f"{place}: it holds {'several' if found else 'no'} saved models; {advice}."
        )
    try:
        facts, weights = (
            json.loads((found[0] / FACTS).read_bytes()),
            (found[0] / WEIGHTS).read_bytes(),
        )
        version = facts["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{found[0]}: the model cannot be read ({error}); copy it again."
        ) from error
    if version not in (1, FORMAT):
        raise InputError(
            f"{found[0]}: its format is {version}, and this voxaudit reads up to {FORMAT}; "
            "upgrade it."
        )
    changed = f"{found[0] / FACTS}: it was changed after it was saved"
    if version == FORMAT and facts.pop("sha256", None) != _checksum(facts):
        raise InputError(f"{changed}; copy it again.")
    if hashlib.sha256(weights).hexdigest() != facts.get("weights_sha256"):
        raise InputError(f"{found[0] / WEIGHTS}: it is damaged, or another model's; copy it again.")
    model = Saved(facts, load(weights))
    if version == 1 and (fault := format1.fault_in(*model)):
        raise InputError(f"{changed} ({fault}); copy it again.")
    return model


def _checksum(facts: Mapping[str, Any]) -> str:
    """Of what the file says, so that other line endings or indents make no difference."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
