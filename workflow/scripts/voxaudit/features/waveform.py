"""Encoders that take the waveform as wav2vec2 does, such as HuBERT and WavLM, in fp32."""

import numpy as np
import torch

from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.encoder import SHORTEST, Encoder, Means, time_means, windowed
from voxaudit.features.extractor import SAMPLE_RATE

# WavLM holds a bias for every pair of frames.
WINDOW_SECONDS = 60


def load(model: str, precision: str = "fp32", device: str = "cpu") -> Encoder:
    network, preprocessor = load_checkpoint(model)
    network.to(device)

    def encode(window: np.ndarray) -> Means:
        values = preprocessor(window, sampling_rate=SAMPLE_RATE)["input_values"][0]
        waveform = torch.tensor(values, device=network.device)[None]
        return time_means(network(waveform, output_hidden_states=True))

    name = network.config.model_type
    return windowed(name, encode, shortest=SHORTEST, window_seconds=WINDOW_SECONDS)
