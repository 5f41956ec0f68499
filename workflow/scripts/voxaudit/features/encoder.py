"""What the encoders share: time means of every layer, for a recording of any length."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any

import numpy as np
import torch

from voxaudit.features.extractor import SAMPLE_RATE, Extractor, checked

# Each layer's time mean over one stretch of audio, and the number of frames behind it.
Means = tuple[dict[str, torch.Tensor], int]
CLIPS_AT_ONCE = 64


@dataclass(frozen=True)
class Encoder:
    extract: Extractor
    precision: str  # the one in use, which is fp32 wherever another is not to be had
    short: int = 0  # clips of up to this many samples are best encoded side by side

    def __call__(self, samples: np.ndarray) -> dict[str, np.ndarray]:
        return self.extract(samples)

    def each(self, clips: Iterable[np.ndarray]) -> Iterator[dict[str, np.ndarray]]:
        """In order. A short clip has too little work to share, so a thread takes all of one."""
        for short, run in groupby(clips, lambda clip: len(clip) <= self.short):
            while lot := list(islice(run, CLIPS_AT_ONCE if short else 1)):
                if 1 < torch.get_num_threads() <= len(lot):
                    yield from _side_by_side(self.extract, lot)
                else:
                    yield from map(self.extract, lot)


def _side_by_side(extract: Extractor, clips: list[np.ndarray]) -> Iterator[dict[str, np.ndarray]]:
    """Trade torch's threads, which wait for one another after every operation, for as many that
    each take a clip."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            yield from pool.map(extract, clips)
    finally:
        torch.set_num_threads(threads)


def time_means(output: Any, frames: int | None = None) -> Means:
    """From a transformers output for one recording. Any frames past `frames` are padding."""
    states = {str(number): state for number, state in enumerate(output.hidden_states)}
    if "extract_features" in output:
        states = {"latent": output.extract_features} | states
    means = {layer: state[0, :frames].mean(dim=0) for layer, state in states.items()}
    return means, frames or states["0"].shape[1]


def windowed(
    name: str,
    encode: Callable[[np.ndarray], Means],
    *,
    shortest: int,
    window_seconds: float,
    whole_seconds: float = 0,
    precision: str = "fp32",
) -> Encoder:
    """Encode up to `whole_seconds` in one pass, and more in windows weighted by their frames.

    The windows are of equal length, at most `window_seconds`, so the last is never a scrap too
    short to encode. They don't overlap.
    """

    def extract(samples: np.ndarray) -> dict[str, np.ndarray]:
        seconds = len(samples) / SAMPLE_RATE
        count = 1 if seconds <= whole_seconds else math.ceil(seconds / window_seconds)
        # By default cuDNN rounds a convolution's inputs to TF32, which wav2vec2 magnifies.
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=False):
            return _weighted_means(map(encode, np.array_split(samples, count)))

    return Encoder(checked(name, extract, shortest=shortest), precision)


def _weighted_means(windows: Iterable[Means]) -> dict[str, np.ndarray]:
    # Sum as they come: an hour's small means, kept to the end, pin gigabytes of the heap.
    sums: dict[str, np.ndarray] = {}
    total = 0
    for means, frames in windows:
        for layer, mean in means.items():
            sums[layer] = sums.get(layer, 0) + frames * mean.cpu().numpy().astype(np.float64)
        total += frames
    return {layer: values / total for layer, values in sums.items()}


def full_windows(samples: np.ndarray, length: int) -> list[tuple[np.ndarray, int]]:
    """For a network that pads its input: each window, and how many of its samples are new.

    The last reaches back into the one before it, so that it needs no padding. Weighted by their
    new samples, the windows give a mean that changes smoothly as a recording grows.
    """
    ends = [*range(length, len(samples), length), len(samples)]
    return [
        (samples[max(0, end - length) : end], end - number * length)
        for number, end in enumerate(ends)
    ]


def over_full_windows(extract: Extractor, length: int) -> Extractor:
    def weighted_means(samples: np.ndarray) -> dict[str, np.ndarray]:
        sums: dict[str, np.ndarray] = {}
        for window, new in full_windows(samples, length):
            for layer, vector in extract(window).items():
                sums[layer] = sums.get(layer, 0) + new * vector.astype(np.float64)
        return {layer: (total / len(samples)).astype(np.float32) for layer, total in sums.items()}

    return weighted_means
