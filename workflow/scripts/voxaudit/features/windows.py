"""Cutting a long recording for a network that pads whatever is shorter than its window."""

import numpy as np

from voxaudit.features.extractor import Extractor


def full_windows(samples: np.ndarray, length: int) -> list[tuple[np.ndarray, int]]:
    """Each window, and how many of its samples no earlier window has.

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
