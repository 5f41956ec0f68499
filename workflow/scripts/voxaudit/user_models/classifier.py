"""A Hugging Face audio classifier, as a function from samples to the condition's score."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from transformers import ASTFeatureExtractor

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.encoder import full_windows
from voxaudit.features.trial import trial_clip
from voxaudit.gpu.device import require_agreement
from voxaudit.user_models.outputs import MULTI_LABEL, is_regression

LONGEST_WINDOW = 30 * SAMPLE_RATE
# A spectrogram transformer's frames, in samples.
FRAME, FRAME_HOP = 400, 160


def load_classifier(folder: str, output: int, device: str = "cpu") -> Callable[[np.ndarray], float]:
    """A recording that the network cannot take whole gets the mean over windows."""
    network, preprocessor = load_checkpoint(folder, classifier=True)
    padded_to = _padded_length(preprocessor)

    @torch.inference_mode()
    def logits(samples: np.ndarray) -> torch.Tensor:
        inputs = preprocessor(samples, sampling_rate=SAMPLE_RATE, return_tensors="pt")
        return network(**inputs.to(network.device), return_dict=True).logits[0].double().cpu()

    def window_score(samples: np.ndarray) -> float:
        values = logits(samples)
        if is_regression(network.config):
            return values[output].item()
        apart = network.config.problem_type == MULTI_LABEL
        return (values.sigmoid() if apart else values.softmax(0))[output].item()

    def score(samples: np.ndarray) -> float:
        if padded_to:
            windows, weights = zip(*full_windows(samples, padded_to), strict=True)
            return float(np.average([*map(window_score, windows)], weights=weights))
        equal = np.array_split(samples, math.ceil(len(samples) / LONGEST_WINDOW))
        return float(np.mean([*map(window_score, equal)]))

    if device != "cpu":
        on_cpu = logits(clip := trial_clip())
        network.to(device)
        error = ((logits(clip) - on_cpu).norm() / on_cpu.norm().clamp(min=1)).item()
        require_agreement(device, {"the logits": (error, 1e-3)})
    return score


def _padded_length(preprocessor: Any) -> int | None:
    """The samples to which Whisper and the spectrogram transformer pad or cut every input."""
    if hasattr(preprocessor, "n_samples"):
        return preprocessor.n_samples
    if isinstance(preprocessor, ASTFeatureExtractor):
        return FRAME + (preprocessor.max_length - 1) * FRAME_HOP
    return None
