"""Whisper's encoder, in fp32. It pads every input to 30 s, and the means leave the padding out.

Its top layer is taken after the final layer normalisation. In the large models that resemble
wav2vec2 it is taken before that step, and so is not `last_hidden_state`.
"""

import math

import numpy as np

from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.encoder import Encoder, Means, over_full_windows, time_means, windowed
from voxaudit.features.extractor import SAMPLE_RATE


def load(
    model: str, precision: str = "fp32", device: str = "cpu", *, equal_windows: bool = False
) -> Encoder:
    """`equal_windows` is for a saved model that was trained on padded ones."""
    network, preprocessor = load_checkpoint(model, part="encoder")
    network.to(device)
    samples_per_frame = preprocessor.n_samples // network.config.max_source_positions

    def encode(window: np.ndarray) -> Means:
        inputs = preprocessor(window, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        output = network(inputs["input_features"].to(network.device), output_hidden_states=True)
        return time_means(output, math.ceil(len(window) / samples_per_frame))

    seconds = preprocessor.n_samples / SAMPLE_RATE
    padded = windowed("Whisper", encode, shortest=preprocessor.n_fft, window_seconds=seconds)
    if equal_windows:
        return padded
    # Attention sees the padding, so a long recording's features would follow its length.
    return Encoder(over_full_windows(padded, preprocessor.n_samples), padded.precision)
