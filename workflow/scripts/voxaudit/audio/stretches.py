"""Working on a long recording a stretch at a time, so that no copy of it is made on the way."""

from collections.abc import Callable, Iterator

import numpy as np

from voxaudit.audio.source import SAMPLE_RATE

# Up to this, a recording is one stretch. It is a whole number of the denoiser's chunks, and of the
# hops between spectra.
STRETCH = 600 * SAMPLE_RATE
MINUTE = 60 * SAMPLE_RATE


def stretches(length: int, margin: int = 0, step: int = STRETCH) -> Iterator[tuple[slice, slice]]:
    """Each stretch with a margin on both sides, and where the stretch itself lies in that."""
    for start in range(0, length, step):
        before = min(start, margin)
        yield slice(start - before, start + step + margin), slice(before, before + step)


def in_stretches(
    change: Callable[[np.ndarray], np.ndarray],
    samples: np.ndarray,
    margin: int = 0,
    *,
    step: int = MINUTE,
    overwrite: bool = False,
) -> np.ndarray:
    """For a change that keeps the length, and in which no sample reaches further than `margin`."""
    if len(samples) <= STRETCH:
        return change(samples)
    changed = samples if overwrite else np.empty(len(samples), np.float32)
    place, waiting = changed[:0], changed[:0]
    for wide, own in stretches(len(samples), margin, step):
        result = change(samples[wide])[own]
        place[:] = waiting  # only now, since its end was this stretch's margin
        place, waiting = changed[wide][own], result
    place[:] = waiting
    return changed


def peak(samples: np.ndarray) -> np.floating:
    return np.maximum(samples.max(), -samples.min())


def spread(samples: np.ndarray) -> np.floating:
    """The standard deviation, of audio with no offset."""
    parts = np.array_split(samples, -(-len(samples) // STRETCH))
    return np.sqrt(np.mean([part.var() for part in parts]))
