"""A saved model's folder: settings as JSON, numbers as safetensors, and a card. None holds code."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from safetensors.numpy import load, save

from voxaudit import __version__
from voxaudit.corpora.model import Problem
from voxaudit.errors import InputError
from voxaudit.saved import format1
from voxaudit.saved.card import model_card, performance_text
from voxaudit.tables.results import store

FORMAT = 3
FACTS, WEIGHTS, CARD = "model.json", "weights.safetensors", "README.md"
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
    voiceless = {p.recording for p in problems if p.cause.startswith(NO_VOICE)} & {*corpus["audio"]}
    return {
        "format": FORMAT,
        "voxaudit": __version__,
        "label": label,
        "synthetic": synthetic,
        "cleaning": dict(cleaning),
        "cut_by_transcripts": any(a["source"]["intervals"] for a in corpus["audio"].values()),
        "voiceless_share": len(voiceless) / max(len(corpus["audio"]), 1),
        "usual_audio": usual_audio(profile),
    }


def usual_audio(profile: pd.DataFrame | Mapping[str, pd.Series]) -> dict[str, list[float]]:
    """The range leaves out the extremes, which one odd recording could set."""
    return {name: values.quantile([0.05, 0.95]).tolist() for name, values in profile.items()}


def files(model: Saved, overall: pd.DataFrame, adjusted: pd.DataFrame | None) -> dict[str, object]:
    """What the rule writes, by its outputs' names."""
    return _files(model, performance_text(model.facts, overall, adjusted))


def _files(model: Saved, performance: str) -> dict[str, object]:
    weights = save({name: np.array(values, order="C") for name, values in model.arrays.items()})
    facts = model.facts | {"weights_sha256": hashlib.sha256(weights).hexdigest()}
    return {
        "facts": facts | {"sha256": checksum(facts)},
        "weights": weights,
        "card": model_card(facts, performance).encode(),
    }


def require_room(out: Path) -> None:
    """A model takes the place of nothing, not even of another."""
    if os.path.lexists(out) and not out.is_dir():
        raise InputError(f"{out}: it exists, and is no folder; choose another --out.")
    for name in (FACTS, WEIGHTS, CARD):
        if os.path.lexists(out / name):
            raise InputError(f"{out / name}: the model would overwrite it; choose another --out.")


def write_model(model: Saved, performance: str, out: Path) -> None:
    """The settings come last, so that no folder opens as a model before it is whole."""
    made, names = _files(model, performance), {"weights": WEIGHTS, "card": CARD, "facts": FACTS}
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out, prefix=".writing-") as draft:
            for key, name in names.items():
                store(made[key], Path(draft, name))
            require_room(out)
            for name in names.values():
                Path(draft, name).replace(out / name)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror or error}; choose another --out.") from error


def trained_format(facts: Mapping[str, Any]) -> int:
    """An adapted model is in today's format, but its weights are as they were first saved."""
    return facts.get("trained_format", facts["format"])


def model_folder(place: Path) -> Path:
    """From itself, a file in it, or a results folder that holds one model."""
    inside = [place, place / "model", place / "audit/model", place / "nusd/model"]
    found = [f for f in ([place.parent] if place.is_file() else inside) if (f / FACTS).is_file()]
    if len(found) != 1:
        advice = f"name {' or '.join(map(str, found))}" if found else "the target `model` makes one"
        raise InputError(
            f"{place}: it holds {'several' if found else 'no'} saved models; {advice}."
        )
    return found[0]


def load_model(place: Path) -> Saved:
    folder = model_folder(place)
    try:
        facts, weights = (
            json.loads((folder / FACTS).read_bytes()),
            (folder / WEIGHTS).read_bytes(),
        )
        version = facts["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: the model cannot be read ({error}); copy it again.") from error
    if version not in (1, 2, FORMAT):
        raise InputError(
            f"{folder}: its format is {version}, and this voxaudit reads up to {FORMAT}; "
            "upgrade it."
        )
    changed = f"{folder / FACTS}: it was changed after it was saved"
    if version != 1 and facts.pop("sha256", None) != checksum(facts):
        raise InputError(f"{changed}; copy it again.")
    if hashlib.sha256(weights).hexdigest() != facts.get("weights_sha256"):
        raise InputError(f"{folder / WEIGHTS}: it is damaged, or another model's; copy it again.")
    model = Saved(facts, load(weights))
    if version == 1 and (fault := format1.fault_in(*model)):
        raise InputError(f"{changed} ({fault}); copy it again.")
    return model


def checksum(facts: Mapping[str, Any]) -> str:
    """Of what the file says, so that other line endings or indents make no difference."""
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
