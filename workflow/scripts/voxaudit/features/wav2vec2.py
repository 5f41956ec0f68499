"""Time means of wav2vec2's latent layer and of every hidden state, from one pass.

`latent` is transformers' `extract_features`, and layer k is `hidden_states[k]`. A recording is
never padded or batched: the first convolution is normalised over time, so padding would move
every layer, attention mask or not.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import torch

from voxaudit.errors import InputError
from voxaudit.features import kernels, wav2vec2_tuned
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.encoder import SHORTEST, Encoder, Means, time_means, windowed
from voxaudit.features.extractor import SAMPLE_RATE

PRECISIONS = ("fp32", "bf16")
# Attention's cost is quadratic in length, so a longer recording goes in windows.
WHOLE_SECONDS = 300
WINDOW_SECONDS = 60
SHORT_SECONDS = 10
FEWEST_SECONDS_A_THREAD = 0.75


def load(model: str, precision: str = "fp32", device: str = "cpu") -> Encoder:
    """Load a checkpoint from a folder or by hub name."""
    if precision not in PRECISIONS:
        raise InputError(f"Unknown precision {precision!r}; use {' or '.join(PRECISIONS)}.")
    network, preprocessor = load_checkpoint(str(model))
    return extractor(network.to(device), preprocessor, precision)


def extractor(network: Any, preprocessor: Any, precision: str = "fp32") -> Encoder:
    """Make the extractor for a `Wav2Vec2Model`, on the device where that already is."""
    device = network.eval().requires_grad_(False).device

    def plain(waveform: torch.Tensor) -> Means:
        return time_means(network(waveform[None], output_hidden_states=True))

    tuned = _tuned_precision(device, precision) if wav2vec2_tuned.supports(network.config) else None
    forward = wav2vec2_tuned.TunedForward(network, device.type, tuned) if tuned else plain
    side_by_side = tuned and device.type == "cpu"

    def encode(window: np.ndarray) -> Means:
        values = preprocessor(np.asarray(window, np.float32), sampling_rate=SAMPLE_RATE)
        waveform = torch.tensor(values["input_values"][0], device=device)
        # Each of many threads would read every weight for a few frames, which is slower than plain.
        threads = torch.get_num_threads() if side_by_side and tuned == "fp32" else 1
        too_thin = threads > 1 and len(window) < threads * FEWEST_SECONDS_A_THREAD * SAMPLE_RATE
        return plain(waveform) if too_thin else forward(waveform)

    lengths = {"whole_seconds": WHOLE_SECONDS, "window_seconds": WINDOW_SECONDS}
    encoder = windowed("wav2vec2", encode, shortest=SHORTEST, precision=tuned or "fp32", **lengths)
    return replace(encoder, short=SHORT_SECONDS * SAMPLE_RATE if side_by_side else 0)


def _tuned_precision(device: torch.device, wanted: str) -> str | None:
    """The precision of the tuned pass on this device. None leaves it to transformers, in fp32."""
    if wanted == "bf16" and kernels.has_bf16(device):
        return "bf16"
    return "fp32" if device.type == "cpu" and kernels.has_onednn() else None
