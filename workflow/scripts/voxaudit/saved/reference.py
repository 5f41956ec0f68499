"""A known signal that goes with a saved model, and shows whether its features have drifted."""

from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import soundfile

from voxaudit.audio.prepare import prepare
from voxaudit.audio.source import Source
from voxaudit.errors import InputError
from voxaudit.saved.folder import Saved, prefixed

LIBRARIES = (
    *("av", "soundfile", "soxr", "noisereduce", "pyloudnorm", "numpy", "scipy"),
    *("librosa", "opensmile", "praat-parselmouth", "torch", "torchaudio", "transformers"),
)
RATE, SECONDS = 22_050, 2  # not our own rate, so that resampling is tried too
PREFIX = "reference."
# How far a feature may move: by this share of its SD in training, and of its size for rounding.
OF_SPREAD, OF_SIZE = 0.02, 1e-4
# Some of eGeMAPS jumps when a sample is rounded the other way. So the signal is shaken by more
# than another CPU would, and each feature may also move by a multiple of what that did to it.
SHAKE, SHAKES, OF_MOVES = 1e-6, 12, 3

# From prepared samples to what the model is given.
Measure = Callable[[np.ndarray], np.ndarray]


def known_signal() -> np.ndarray:
    """A synthetic vowel in four syllables. A model stores it, so it may change."""
    time = np.arange(SECONDS * RATE) / RATE
    phase = 2 * np.pi * np.cumsum(140 + 15 * np.sin(2 * np.pi * 0.7 * time)) / RATE
    harmonics = np.arange(1, 50)
    gains = 1 / (1 + ((140 * harmonics[:, None] - [600, 1400, 2600]) / 150) ** 2)
    vowel = np.sin(np.outer(phase, harmonics)) @ ((0.05 + gains.sum(axis=1)) / harmonics**0.5)
    sound = 0.3 * vowel / np.abs(vowel).max() * np.sin(2 * np.pi * time) ** 2
    return (32_768 * (sound + np.random.default_rng(0).normal(0, 0.002, len(time)))).astype("i2")


def with_reference(model: Saved, measure: Measure, spread: np.ndarray | float) -> Saved:
    """`spread` is each feature's SD in training."""
    signal = known_signal()
    samples, rng = _prepared(signal, RATE, model.facts["cleaning"]), np.random.default_rng(0)
    features = measure(samples)
    shaken = (samples + rng.normal(0, SHAKE, len(samples)).astype("f4") for _ in range(SHAKES))
    moves = np.max([np.abs(measure(each) - features) for each in shaken], axis=0)
    arrays = {"signal": signal, "rate": np.array([RATE]), "features": features}
    arrays["tolerance"] = tolerance(features, spread) + OF_MOVES * moves
    return Saved(model.facts | {"libraries": versions()}, model.arrays | prefixed(PREFIX, arrays))


def tolerance(features: np.ndarray, spread: np.ndarray | float) -> np.ndarray:
    size = np.abs(features)
    return OF_SPREAD * spread + OF_SIZE * (size + np.nanmedian(size)) + 1e-9


def require_same_features(model: Saved, measure: Measure) -> None:
    if not (stored := model.part(PREFIX)):  # format 1 has none
        return
    found = measure(_prepared(stored["signal"], stored["rate"].item(), model.facts["cleaning"]))
    # A clinical measure that the signal or the training set lacks has no tolerance.
    if found.shape == stored["features"].shape and np.all(
        (np.abs(found - stored["features"]) <= stored["tolerance"]) | np.isnan(stored["tolerance"])
    ):
        return
    here = versions()
    others = [
        f"{name}=={was}" for name, was in model.facts["libraries"].items() if here.get(name) != was
    ]
    advice = (
        f"install the versions that it was saved with ({' '.join(others)})"
        if others
        else f"use voxaudit {model.facts['voxaudit']} on the kind of machine that saved it"
    )
    raise InputError(
        "a known signal gives other features here than where the model was saved, so its scores "
        f"would be wrong; {advice}, or train it again."
    )


def versions() -> dict[str, str]:
    return {
        name: found.version
        for name in LIBRARIES
        for found in [*metadata.distributions(name=name)][:1]
    }


def _prepared(signal: np.ndarray, rate: int, cleaning: Mapping[str, Any]) -> np.ndarray:
    """By way of a file, as a recording goes."""
    with TemporaryDirectory() as folder:
        soundfile.write(file := Path(folder, "known.wav"), signal, rate)
        return prepare(Source(str(file)), cleaning)[0]
