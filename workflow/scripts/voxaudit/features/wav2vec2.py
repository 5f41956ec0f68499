"""wav2vec2 and its kin: time means of the latent layer and of every hidden state, from one pass.

`latent` is transformers' `extract_features`, and layer k is `hidden_states[k]`. A recording is
never padded or batched: the first convolution is normalised over time, so padding would move
every layer, attention mask or not.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch

from voxaudit.errors import InputError
from voxaudit.features import wav2vec2_layers
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.encoder import Encoder, Means, time_means, windowed
from voxaudit.features.extractor import SAMPLE_RATE

PRECISIONS = ("fp32", "bf16")
# The convolutions make their first frame from this many samples.
SHORTEST = 400
# Attention's cost is quadratic in length, so a longer recording goes in windows.
WHOLE_SECONDS = 300
WINDOW_SECONDS = 60
SHORT_SECONDS = 10
# One of W2V-BERT's frames is two of its filter bank's. It holds a vector for every pair of frames.
BERT_SHORTEST, BERT_WINDOW_SECONDS = 560, 30


def load(model: str, precision: str = "fp32", device: str = "cpu") -> Encoder:
    """Load a checkpoint from a folder or by hub name."""
    if precision not in PRECISIONS:
        raise InputError(f"Unknown precision {precision!r}; use {' or '.join(PRECISIONS)}.")
    network, preprocessor = load_checkpoint(str(model))
    return extractor(network.to(device), preprocessor, precision)


def extractor(network: Any, preprocessor: Any, precision: str = "fp32") -> Encoder:
    """Make the extractor for a `Wav2Vec2Model`, on the device where that already is."""
    device = network.eval().requires_grad_(False).device
    is_base = wav2vec2_layers.supports(network.config)
    if not (is_base and wav2vec2_layers.has_bf16(device)):
        precision = "fp32"
    if is_base:
        network = wav2vec2_layers.rearranged(network, precision)
    encode = partial(_encode_waveform, network, preprocessor)
    lengths = {"whole_seconds": WHOLE_SECONDS, "window_seconds": WINDOW_SECONDS}
    encoder = windowed("wav2vec2", encode, shortest=SHORTEST, precision=precision, **lengths)
    side_by_side = is_base and device.type == "cpu"
    return replace(encoder, short=SHORT_SECONDS * SAMPLE_RATE if side_by_side else 0)


def load_kin(model: str, precision: str = "fp32", device: str = "cpu") -> Encoder:
    """An encoder that takes the waveform as wav2vec2 does, such as HuBERT or WavLM, in fp32.

    No more than a window goes whole, since WavLM holds a bias for every pair of frames.
    """
    network, preprocessor = load_checkpoint(model)
    encode = partial(_encode_waveform, network.to(device), preprocessor)
    name = network.config.model_type
    return windowed(name, encode, shortest=SHORTEST, window_seconds=WINDOW_SECONDS)


def load_bert(model: str, precision: str = "fp32", device: str = "cpu") -> Encoder:
    """W2V-BERT 2.0, in fp32.

    It has no `latent`: its `extract_features` is a filter bank whose time mean was removed.
    """
    network, preprocessor = load_checkpoint(model)
    network.to(device)

    def encode(window: np.ndarray) -> Means:
        inputs = preprocessor(
            window, sampling_rate=SAMPLE_RATE, return_tensors="pt", return_attention_mask=True
        )
        # An odd number of filter-bank frames leaves a last frame that is half padding.
        frames = int(inputs["attention_mask"].sum())
        return time_means(network(**inputs.to(network.device), output_hidden_states=True), frames)

    return windowed("W2V-BERT", encode, shortest=BERT_SHORTEST, window_seconds=BERT_WINDOW_SECONDS)


def _encode_waveform(network: Any, preprocessor: Any, window: np.ndarray) -> Means:
    values = preprocessor(np.asarray(window, np.float32), sampling_rate=SAMPLE_RATE)
    waveform = torch.tensor(values["input_values"][0], device=network.device)
    return time_means(network(waveform[None], output_hidden_states=True))
