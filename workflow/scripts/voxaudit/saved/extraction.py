"""Making a saved model's features from audio, with the extractor that it was trained on."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from voxaudit.errors import InputError
from voxaudit.features.extractor import Extractor
from voxaudit.features.fetch import LOCAL, fetch_model, model_folder, weights_digest
from voxaudit.features.loading import load_baseline, load_pretrained
from voxaudit.features.names import BASELINES
from voxaudit.progress import log
from voxaudit.saved.folder import trained_format
from voxaudit.saved.reference import Measure

# What the known signal is encoded in, since bf16's rounding would hide a drift.
EXACT = "fp32"


def precision_of(facts: Mapping[str, Any]) -> str:
    return facts["encoder"]["precision"] if "encoder" in facts else EXACT


def load_measure(
    facts: Mapping[str, Any], precision: str, moved: str | Path | None = None
) -> Measure:
    if "encoder" in facts:
        extract = _encoder(facts, precision, moved)
    elif facts["feature"] in BASELINES:
        extract, _ = load_baseline(facts["feature"])
    else:
        raise InputError(f"this voxaudit has no feature `{facts['feature']}`; upgrade it.")

    def measure(samples: np.ndarray) -> np.ndarray:
        layers = extract(samples)
        if lacking := [name for name in facts["layers"] if name not in layers]:
            raise InputError(f"the model's encoder has no layer {lacking[0]}; check model.json.")
        return np.concatenate([layers[name] for name in facts["layers"]])

    return measure


def _encoder(facts: Mapping[str, Any], precision: str, moved: str | Path | None) -> Extractor:
    encoder = facts["encoder"]
    folder = Path(moved or encoder["folder"])
    if encoder["name"] != LOCAL and not moved:
        folder = Path(model_folder(encoder))
    elif not folder.is_dir():
        raise InputError(
            f"{folder}: the model's encoder is not there; give its folder with --encoder."
        )
    fetched = fetch_model(str(folder))
    if encoder["name"] == LOCAL and weights_digest(fetched) != encoder["digest"]:
        raise InputError(f"{folder}: this is not the encoder that the model was trained on.")
    if encoder["name"] != LOCAL and folder.resolve().name != encoder["revision"]:
        raise InputError(
            f"{folder}: the model needs {encoder['name']} at revision {encoder['revision']}, "
            "in a folder of that name."
        )
    if trained_format(facts) == 1 and fetched["model_type"] == "whisper":
        from voxaudit.features import whisper

        # A model of the first format learned Whisper's features from padded windows.
        loaded = whisper.load(str(folder), precision, equal_windows=True)
    else:
        loaded = load_pretrained(folder, precision)
    if loaded.precision != precision:
        log.warning("This machine has no %s path, so the scores can differ.", precision)
    return loaded
