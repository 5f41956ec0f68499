"""Cutting a long recording for a network that pads whatever is shorter than its window."""

import numpy as np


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
