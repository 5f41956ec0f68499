"""What a recording holds that cannot be a symptom: the room, the hiss, and a filter's edges.

Levels are in dB from full scale. A band's level is that of white noise with its density.

A held vowel has no pause, so its only background is a steady hiss, which is told from breathiness
by its smooth spectrum.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import periodogram

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.audio.voicing import VOICED_BELOW, aperiodicity

FRAME = 512
DIGITAL_SILENCE = 1e-10  # about the power of 16-bit rounding
MOST_FRAMES = 400
BAND_EDGES = np.unique(np.geomspace(1, FRAME // 2, 20).astype(int))[:-1]
QUIET_SHARE, FEWEST_QUIET, QUIET_BELOW_DB = 0.03, 3, 10
STEADY_DB, SURELY_QUIET_DB = 6, 25
# Hiss lies on a straight line over 1.5 kHz, where a voice's own noise has the formants' hills.
HISS_BANDS, HISS_RIPPLE_DB, HISS_SLOPE_DB = 6, 0.7, 0.7
# Rumble and the skirts of a voice's pitch leave more than this under 60 Hz, unless it is filtered.
LOW_CUT_DB = -55
# A codec leaves an edge just under 8 kHz, even in a file that was saved again as WAV.
TOP_CUT_DB = 20


def background(samples: np.ndarray) -> dict[str, float]:
    """Of 16 kHz audio as it came. Without a pause, `snr_db` and `quiet.*` are absent."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    power = np.einsum("ij,ij->i", frames, frames) / FRAME
    sounding = np.flatnonzero(power > DIGITAL_SILENCE)
    if len(sounding) < FEWEST_QUIET:
        return {}
    found = _floor(_spread(samples, FRAME)) | _cuts(_spread(samples, 4 * FRAME))

    count = min(MOST_FRAMES, max(FEWEST_QUIET, int(QUIET_SHARE * len(sounding))))
    quiet = sounding[np.argsort(power[sounding], kind="stable")[:count]]
    depth = _decibels(np.percentile(power[sounding], 95) / power[quiet].mean())
    unvoiced = np.median(aperiodicity(frames[quiet], SAMPLE_RATE)) > VOICED_BELOW
    deep = depth >= SURELY_QUIET_DB or (depth >= QUIET_BELOW_DB and _is_steady(frames[quiet]))
    if deep and unvoiced:
        bands = np.add.reduceat(_density(frames[quiet]), BAND_EDGES)
        found |= {f"quiet.{number}": level for number, level in enumerate(_decibels(bands))}
        found["snr_db"] = float(depth)
    return found


def _is_steady(frames: np.ndarray) -> bool:
    """The dip between two syllables is the voice itself, and falls or rises within a frame."""
    # Differences leave out hum and rumble, whose waves are longer than a quarter of a frame.
    quarters = _decibels(np.diff(frames.reshape(len(frames), 4, -1)).var(axis=2))
    return bool(np.median(np.ptp(quarters, axis=1)) < STEADY_DB)


def _floor(frames: np.ndarray) -> dict[str, float]:
    """The lowest level from 1 to 7.5 kHz, which no background exceeds, and whether it is hiss."""
    each = _densities(frames)[:, 32:240].reshape(len(frames), -1, 8).mean(axis=2)
    bands = _decibels(each.mean(axis=0))
    stretches = sliding_window_view(bands, HISS_BANDS)
    steps = np.arange(HISS_BANDS) - (HISS_BANDS - 1) / 2
    slopes = stretches @ steps / (steps @ steps)
    ripples = (stretches - slopes[:, None] * steps).std(axis=1)
    straight = (ripples < HISS_RIPPLE_DB) & (np.abs(slopes) < HISS_SLOPE_DB)
    # What a filter has emptied is flat too. The floor is then that of the band below its edge.
    filled = bands > _decibels(4 * DIGITAL_SILENCE)
    # What rises and falls with the syllables is the voice, however straight it lies.
    levels = _decibels(sliding_window_view(each, HISS_BANDS, axis=1).mean(axis=2))
    steady = np.ptp(np.percentile(levels, [10, 90], axis=0), axis=0) < STEADY_DB
    hiss = (straight & steady & sliding_window_view(filled, HISS_BANDS).all(axis=1)).any()
    return {"floor_db": float(bands[filled].min(initial=bands.max())), "hiss": float(hiss)}


def _cuts(frames: np.ndarray) -> dict[str, float]:
    """How far 35 to 60 Hz lies under what a voice gives, and whether the last 250 Hz are cut."""
    density = _density(frames, "blackmanharris") + 1e-20
    hertz = np.linspace(0, SAMPLE_RATE / 2, len(density))
    low, below, top = (
        _decibels(np.median(density[(hertz >= start) & (hertz < stop)]))
        for start, stop in ((35, 60), (6500, 7000), (7750, 8000))
    )
    level = _decibels(density.mean())
    return {
        "low_cut_db": float(max(0.0, LOW_CUT_DB - (low - level))),
        "top_cut": float(below - top > TOP_CUT_DB),
    }


def _spread(samples: np.ndarray, size: int) -> np.ndarray:
    """Overlapping frames from all through a recording."""
    frames = sliding_window_view(samples, size)[:: size // 2]
    return frames[:: -(-len(frames) // MOST_FRAMES)]


def _density(frames: np.ndarray, window: str = "hann") -> np.ndarray:
    return _densities(frames, window).mean(axis=0)


def _densities(frames: np.ndarray, window: str = "hann") -> np.ndarray:
    return periodogram(frames.astype(float), window=window)[1] / 2


def _decibels(power: np.ndarray | float) -> np.ndarray:
    return 10 * np.log10(power + 1e-20)
