"""Degraded copies to train on, each with a random mix of changes.

`perturb` makes the changes that a model is tested with. Each family here leaves that one out: it
has another generator, or ranges with a gap around the test's value, or both.

So a test is unseen, but it lies between things that were seen.
"""

import zlib
from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.signal import cheby1, fftconvolve, firwin2

from voxaudit.audio.perturb import in_room, over_line, through_codec, within_range
from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.audio.stretches import in_stretches, peak, spread

Ranges = Sequence[tuple[float, float]]

FURTHER_KIND = 0.25  # the chance of each kind, besides a copy's own
SNR_DB = [(0, 30)]
TILT_DB = [(-6, -1.5), (1.5, 4.5)]  # an octave; white noise has none
OCTAVES, HUMPS, HUMP_DB, NOISE_TAPS = 7, 3, 3, 1025
SWELL_DB, SWELL_HZ = [(0, 4)], [(0.2, 4)]
LOW_EDGE_HZ, HIGH_EDGE_HZ = [(100, 250), (350, 500)], [(2600, 3150), (3650, 3900)]
RIPPLE_DB, ORDERS = [(0.1, 2)], (2, 3, 4, 5, 6)
LINES = ("PCM_16", "G721_32", "GSM610")
CODECS = (("mp3", "libmp3lame"), ("mp4", "aac"))
BIT_RATES = (16_000, 24_000, 32_000, 48_000)
DECAY_SECONDS, DIRECT_DB = [(0.15, 0.4), (0.6, 1.0)], [(-9, 9)]
GAIN_DB = [(-32, -24), (-16, 6)]
QUIETEST_PEAK = 1e-3  # eGeMAPS hears 16 bits, and refuses what they cannot hold


def degraded(samples: np.ndarray, kinds: Collection[str], seed: int, copy: int) -> np.ndarray:
    """It follows from these arguments alone, and so not from the other recordings."""
    recording = zlib.crc32(np.ascontiguousarray(samples).data)
    rng = np.random.default_rng([seed, recording, copy, 1])
    for kind in mix(kinds, seed, recording, copy):
        samples = FAMILIES[kind](samples, rng)
    return samples


def mix(kinds: Collection[str], seed: int, recording: int, copy: int) -> list[str]:
    """A recording's copies take the kinds in turn, so that a few copies cover many."""
    known = [kind for kind in FAMILIES if kind in kinds]
    turns = np.random.default_rng([seed, recording, 0, 2]).permutation(len(known))
    taken = np.random.default_rng([seed, recording, copy, 3]).random(len(known)) < FURTHER_KIND
    taken[turns[copy % len(known)]] = True
    return [kind for kind, is_taken in zip(known, taken, strict=True) if is_taken]


def drawn(ranges: Ranges, rng: Generator) -> float:
    """Evenly from all the ranges together."""
    widths = np.ptp(ranges, axis=1)
    return rng.uniform(*ranges[rng.choice(len(ranges), p=widths / widths.sum())])


def reverberation(samples: np.ndarray, rng: Generator) -> np.ndarray:
    return in_room(samples, room_response(rng))


def room_response(rng: Generator) -> np.ndarray:
    """Polack's model, which has no walls: the direct sound, and then noise that dies away."""
    length = int(drawn(DECAY_SECONDS, rng) * SAMPLE_RATE)
    tail = rng.standard_normal(length) * np.logspace(0, -3, length)
    return np.r_[10 ** (drawn(DIRECT_DB, rng) / 20), tail / np.linalg.norm(tail)]


def noise(samples: np.ndarray, rng: Generator) -> np.ndarray:
    """Coloured, and swelling and fading."""
    taps, size = _colour(rng), spread(samples) * 10 ** (-drawn(SNR_DB, rng) / 20)
    depth, rate = drawn(SWELL_DB, rng), drawn(SWELL_HZ, rng)

    def add(part: np.ndarray) -> np.ndarray:
        added = fftconvolve(rng.standard_normal(len(part) + len(taps) - 1), taps, "valid")
        cycles = rng.random() + rate * np.arange(len(part)) / SAMPLE_RATE
        added *= 10 ** (depth * np.sin(2 * np.pi * cycles) / 20)
        added *= size / np.sqrt(np.mean(added**2))
        return added + part

    return within_range(in_stretches(add, samples))


def _colour(rng: Generator) -> np.ndarray:
    """The humps are symmetric about the middle octave, so that they cannot undo the tilt."""
    place = np.linspace(-0.5, 0.5, 8 * OCTAVES + 1)
    humps = np.cos(2 * np.pi * np.outer(place, 1 + np.arange(HUMPS)))
    decibels = drawn(TILT_DB, rng) * OCTAVES * place + humps @ rng.uniform(-HUMP_DB, HUMP_DB, HUMPS)
    of_highest, gains = 2 ** (OCTAVES * (place - 0.5)), 10 ** (decibels / 20)
    return firwin2(NOISE_TAPS, [0, *of_highest], [gains[0], *gains])


def telephone(samples: np.ndarray, rng: Generator) -> np.ndarray:
    line = partial(over_line, band=pass_band(rng), coding=rng.choice(LINES))
    return in_stretches(line, samples, SAMPLE_RATE)


def pass_band(rng: Generator) -> np.ndarray:
    """A Chebyshev filter, as second-order sections."""
    edges, ripple = [drawn(LOW_EDGE_HZ, rng), drawn(HIGH_EDGE_HZ, rng)], drawn(RIPPLE_DB, rng)
    return cheby1(rng.choice(ORDERS), ripple, edges, "bandpass", fs=SAMPLE_RATE, output="sos")


def codec(samples: np.ndarray, rng: Generator) -> np.ndarray:
    (form, encoder), bit_rate = CODECS[rng.integers(len(CODECS))], int(rng.choice(BIT_RATES))
    coded = partial(through_codec, form=form, encoder=encoder, bit_rate=bit_rate)
    return in_stretches(coded, samples, SAMPLE_RATE)


def level(samples: np.ndarray, rng: Generator) -> np.ndarray:
    gain = max(10 ** (drawn(GAIN_DB, rng) / 20), min(1, QUIETEST_PEAK / peak(samples)))
    return within_range(samples * np.float32(gain))


# In the order in which a sound meets them.
FAMILIES: dict[str, Callable[[np.ndarray, Generator], np.ndarray]] = {
    "reverberation": reverberation,
    "noise": noise,
    "telephone": telephone,
    "codec": codec,
    "level": level,
}
