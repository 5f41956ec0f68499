"""Plain measures that tell a voice from noise and music, and one speech task from another.

They are taken under 3,500 Hz and are free of the level, so a microphone moves them little.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.signal import get_window

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.audio.voicing import FRAME_SECONDS, MOST_FRAMES, aperiodicity

HOP = SAMPLE_RATE // 50  # a frame starts every 20 ms
SHORT, LONG = 512, 2048  # samples in a frame that follows syllables, and one that parts harmonics
PIECES, PIECE_SECONDS = 6, 5
LOUD_DB = 25  # a frame counts if it is within this of the loudest twentieth
SYLLABLE, APART = 8, 5  # in frames
# In frames. One of these lags spans a whole cycle of any vibrato, which then cancels.
LAGS = range(4, 13)
PARTIAL_DB, PARTIAL_RANGE_DB, FEWEST_PARTIALS, NO_PARTIALS = 12, 30, 10, 100.0


class Traits(NamedTuple):
    change: float  # dB by which the spectrum's shape moves in a syllable's time
    resonance: float  # dB by which the mean spectrum departs from a smooth curve
    aperiodicity: float  # 0 for one exact pitch, and about 1 for noise
    wobble: float  # cents by which the steadier partials move
    low_lines: float  # how alike the fine spectrum stays over 0.1 s, under 1,000 Hz
    high_lines: float  # the same above 1,000 Hz
    bass: float  # the share of the power that lies under 85 Hz, in dB
    jump: float  # the usual step of the level from frame to frame, in dB
    drift: float  # the same with its sign
    falling: float  # the share of those steps that go down
    lowest: float  # the density at 15 to 45 Hz, in dB above that of the telephone band
    low: float  # the same at 55 to 85 Hz


def traits(samples: np.ndarray) -> Traits:
    sound = _excerpt(samples)
    short, hertz = _spectra(sound, SHORT)
    level = _db(short[:, (hertz >= 100) & (hertz < 3500)].sum(axis=1))
    loud = level > np.quantile(level, 0.95) - LOUD_DB
    steps = np.diff(level)[_both(loud[1:], loud[1:])]
    frames = _frames(sound, round(FRAME_SECONDS * SAMPLE_RATE))
    chosen = np.flatnonzero(loud)[:: -(-loud.sum() // (2 * MOST_FRAMES))]

    long, fine_hertz = _spectra(sound, LONG)
    lines = _db(long[:, fine_hertz < 3500])
    relief = lines - uniform_filter1d(lines, 41, axis=1)
    mean = long[loud].mean(axis=0)

    def density(low: float, high: float) -> float:
        return float(_db(mean[(fine_hertz >= low) & (fine_hertz < high)].mean()))

    audible, kilohertz = fine_hertz > 30, 1000 * LONG // SAMPLE_RATE
    return Traits(
        change=_change(short, hertz, loud),
        resonance=_resonance(short[loud].mean(axis=0), hertz),
        aperiodicity=float(np.median(aperiodicity(frames[chosen], SAMPLE_RATE))),
        wobble=_wobble(lines, relief, loud),
        low_lines=_persistence(relief[:, 10:kilohertz], loud),
        high_lines=_persistence(relief[:, kilohertz:], loud),
        bass=float(_db(mean[audible & (fine_hertz < 85)].sum() / mean[audible].sum())),
        jump=float(np.median(np.abs(steps))),
        drift=float(np.median(steps)),
        falling=float(np.mean(steps < 0)),
        lowest=density(15, 45) - density(300, 3400),
        low=density(55, 85) - density(300, 3400),
    )


def _excerpt(samples: np.ndarray) -> np.ndarray:
    """A long recording gives the loudest piece of each of its parts, since some may be pauses."""
    size = PIECE_SECONDS * SAMPLE_RATE
    if len(samples) > PIECES * size:
        pieces = samples[: len(samples) // size * size].reshape(-1, size)
        power = np.einsum("ij,ij->i", pieces, pieces)
        parts = np.array_split(np.arange(len(pieces)), PIECES)
        samples = pieces[[part[power[part].argmax()] for part in parts]].ravel()
    return samples / (np.abs(samples).max() or 1)


def _frames(sound: np.ndarray, size: int) -> np.ndarray:
    return sliding_window_view(np.pad(sound, size // 2), size)[::HOP]


def _spectra(sound: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    power = np.abs(rfft(_frames(sound, size) * get_window("hann", size).astype("f4"))) ** 2
    return power + 1e-14, np.fft.rfftfreq(size, 1 / SAMPLE_RATE)


def _db(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power)


def _both(earlier: np.ndarray, later: np.ndarray) -> np.ndarray:
    """The pairs of frames that are both loud, or all pairs if there is none."""
    both = earlier & later
    return both | ~both.any()


def _change(power: np.ndarray, hertz: np.ndarray, loud: np.ndarray) -> float:
    """The upper quartile, so that speech counts even beside held vowels."""
    mel = np.log1p(hertz / 700)
    centres, step = np.linspace(np.log1p(250 / 700), np.log1p(3400 / 700), 12, retstep=True)
    weights = (1 - np.abs(mel[:, None] - centres[1:-1]) / (1.5 * step)).clip(min=0)
    bands = uniform_filter1d(power @ weights, 3, axis=0).clip(min=1e-14)
    shape = _db(bands + 1e-3 * bands.max(axis=1, keepdims=True))
    moves = (shape[SYLLABLE:] - shape[:-SYLLABLE]).std(axis=1)
    return float(np.quantile(moves[_both(loud[SYLLABLE:], loud[:-SYLLABLE])], 0.75))


def _resonance(power: np.ndarray, hertz: np.ndarray) -> float:
    inside = (hertz > 300) & (hertz < 3400)
    level, place = _db(uniform_filter1d(power, 5).clip(min=1e-14))[inside], np.log(hertz[inside])
    return float(np.std(level - np.polynomial.Polynomial.fit(place, level, 3)(place)))


def _persistence(relief: np.ndarray, loud: np.ndarray) -> float:
    unit = relief - relief.mean(axis=1, keepdims=True)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True) + 1e-9
    alike = (unit[APART:] * unit[:-APART]).sum(axis=1)
    return float(np.median(alike[_both(loud[APART:], loud[:-APART])]))


def _wobble(lines: np.ndarray, relief: np.ndarray, loud: np.ndarray) -> float:
    """A partial is a peak of the spectrum. Each is followed to the highest point near it later."""
    peaks = (lines == maximum_filter1d(lines, 7, axis=1)) & (relief > PARTIAL_DB) & loud[:, None]
    peaks &= lines > lines.max(axis=1, keepdims=True) - PARTIAL_RANGE_DB
    peaks[:, :8] = peaks[:, -7:] = False

    def exact(frame: np.ndarray, place: np.ndarray) -> np.ndarray:
        left, top, right = (lines[frame, place + step] for step in (-1, 0, 1))
        return place + (0.5 * (left - right) / (left - 2 * top + right).clip(max=-1e-6)).clip(-1, 1)

    found = [NO_PARTIALS]
    for lag in LAGS:
        frame, place = np.nonzero(peaks[:-lag])
        if len(frame) >= FEWEST_PARTIALS:
            near = lines[(frame + lag)[:, None], place[:, None] + np.arange(-3, 4)]
            later = exact(frame + lag, place + near.argmax(axis=1) - 3)
            found.append(np.quantile(np.abs(1200 * np.log2(later / exact(frame, place))), 0.25))
    return float(min(found))
