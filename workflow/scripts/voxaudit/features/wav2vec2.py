"""Time means of wav2vec2's latent layer and of every hidden state, from one pass.

`latent` is transformers' `extract_features`, and layer k is `hidden_states[k]`. A recording is
never padded or batched: the first convolution is normalised over time, so padding would move
every layer, attention mask or not.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from voxaudit.errors import InputError
from voxaudit.features import kernels, wav2vec2_tuned
from voxaudit.features.encoder import SHORTEST, Encoder, Means, device_name, time_means, windowed
from voxaudit.features.extractor import SAMPLE_RATE
from voxaudit.features.wav2vec2_default import read_default, standardised

PRECISIONS = ("fp32", "bf16")
# Attention's cost is quadratic in length, so a longer recording goes in windows.
WHOLE_SECONDS = 300
WINDOW_SECONDS = 60


def load(model: str, precision: str = "fp32", device: str | None = None) -> Encoder:
    """Load a checkpoint from a folder or by hub name. By default it goes on any GPU."""
    if precision not in PRECISIONS:
        raise InputError(f"Unknown precision {precision!r}; use {' or '.join(PRECISIONS)}.")
    place = torch.device(device or device_name())
    tuned = _tuned_precision(place, precision)
    if tuned and (default := read_default(Path(model))) is not None:
        forward = wav2vec2_tuned.TunedForward(default.to(place), place.type, tuned)
        return _encoder(forward, standardised, place, tuned)
    from voxaudit.features.checkpoint import load_checkpoint

    network, preprocessor = load_checkpoint(str(model))
    return extractor(network.to(place), preprocessor, precision)


def extractor(network: Any, preprocessor: Any, precision: str = "fp32") -> Encoder:
    """Make the extractor for a `Wav2Vec2Model`, on the device where that already is."""
    device = network.eval().requires_grad_(False).device

    def preprocess(window: np.ndarray) -> np.ndarray:
        return preprocessor(window, sampling_rate=SAMPLE_RATE)["input_values"][0]

    def plain(waveform: torch.Tensor) -> Means:
        return time_means(network(waveform[None], output_hidden_states=True))

    if wav2vec2_tuned.supports(network.config) and (tuned := _tuned_precision(device, precision)):
        forward = wav2vec2_tuned.TunedForward(network, device.type, tuned)
        return _encoder(forward, preprocess, device, tuned)
    return _encoder(plain, preprocess, device, "fp32")


def _tuned_precision(device: torch.device, wanted: str) -> str | None:
    """The precision of the tuned pass on this device. None leaves it to transformers, in fp32."""
    if wanted == "bf16" and kernels.has_bf16(device):
        return "bf16"
    return "fp32" if device.type == "cpu" and kernels.has_onednn() else None


def _encoder(
    forward: Callable[[torch.Tensor], Means],
    preprocess: Callable[[np.ndarray], np.ndarray],
    device: torch.device,
    precision: str,
) -> Encoder:
    def encode(window: np.ndarray) -> Means:
        return forward(torch.tensor(preprocess(np.asarray(window, np.float32)), device=device))

    lengths = {"whole_seconds": WHOLE_SECONDS, "window_seconds": WINDOW_SECONDS}
    return windowed("wav2vec2", encode, shortest=SHORTEST, precision=precision, **lengths)
