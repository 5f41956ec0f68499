"""W2V-BERT 2.0, in fp32.

It has no `latent`: its `extract_features` is a filter bank from which the time mean was removed.
"""

import numpy as np

from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.encoder import Encoder, Means, time_means, windowed
from voxaudit.features.extractor import SAMPLE_RATE

# Its attention holds a vector for every pair of frames.
WINDOW_SECONDS = 30
# One frame is two of the filter bank's.
SHORTEST = 560


def load(model: str, precision: str = "fp32", device: str = "cpu") -> Encoder:
    network, preprocessor = load_checkpoint(model)
    network.to(device)

    def encode(window: np.ndarray) -> Means:
        inputs = preprocessor(
            window, sampling_rate=SAMPLE_RATE, return_tensors="pt", return_attention_mask=True
        )
        # An odd number of filter-bank frames leaves a last frame that is half padding.
        frames = int(inputs["attention_mask"].sum())
        return time_means(network(**inputs.to(network.device), output_hidden_states=True), frames)

    return windowed("W2V-BERT", encode, shortest=SHORTEST, window_seconds=WINDOW_SECONDS)
