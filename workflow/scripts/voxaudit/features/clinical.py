"""The measures that clinicians know, from Praat. One that cannot be taken is NaN.

Praat's binding is under the GPL and openSMILE's licence does not go with that, so no process may
load both. This is the only module that imports the binding, and only when it measures.

Praat gets the audio at 16 kHz, never denoised or normalised. Pitch's range runs from the 5th to the
95th percentile. Jitter and shimmer are local, and the formants are medians over the voiced frames.
To save time, CPPS takes a frame every 0.01 s, and not the usual 0.002 s. A whisper has only CPPS.
"""

import math
import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import find_peaks

from voxaudit.audio.source import Interval, merge
from voxaudit.audio.stretches import MINUTE, peak
from voxaudit.errors import InputError
from voxaudit.features.extractor import SAMPLE_RATE, Extractor

MEASURES = (
    *("pitch", "pitch_range", "pitch_sd", "jitter", "shimmer", "hnr", "cpps", "f1", "f2"),
    *("speech_rate", "pauses", "pause_length"),
)
# Praat holds many copies of what it analyses, so a longer recording goes in equal windows.
WINDOW = 2 * MINUTE
SHORTEST = SAMPLE_RATE * 15 // 100  # the intensity's analysis window is 0.128 s
FLOOR, CEILING = 75, 600  # Hz
# Praat's own thresholds for silence, as shares of the recording's peak.
PITCH_SILENCE, HNR_SILENCE = 0.03, 0.1
UNVOICED_DB = -200  # what Praat gives a frame with no harmonicity
PERIODS = (0, 0, 0.0001, 0.02, 1.3)  # the whole sound; the periods' limits, and their largest ratio
CEPSTRAL_FLOOR, CEPSTRAL_CEILING = 60, 330
# After de Jong and Wempe (2009): a syllable is a voiced peak of the intensity.
SILENT_DB, SYLLABLE_DB, SHORTEST_PAUSE, SHORTEST_SOUND = 25, 2, 0.3, 0.1
# A held vowel wavers too, but only consonants and pauses give several dips as deep as this.
CONSONANT_DB, FEWEST_SYLLABLES = 6, 3


class Window(NamedTuple):
    """What a part of a recording gives to the measures of the whole."""

    pitches: np.ndarray  # of the voiced frames
    formants: np.ndarray  # 2 × the voiced frames
    harmonicity: np.ndarray
    prominences: np.ndarray  # each frame's cepstral peak
    jitter: float
    shimmer: float
    amplitude: float  # summed over the periods, since shimmer is a share of it
    sounding: list[Interval]
    syllables: np.ndarray  # how far each stands above the dips beside it


def column_names() -> list[str]:
    return list(MEASURES)


def load() -> Extractor:
    return lambda samples: {"all": np.array([*measure(samples).values()], np.float32)}


def measure(samples: np.ndarray) -> dict[str, float]:
    """`MEASURES` of 16 kHz audio, in Hz, semitones, per cent, dB, syllables a second or seconds."""
    import parselmouth

    found = dict.fromkeys(MEASURES, math.nan)
    if len(samples) < SHORTEST or (highest := float(peak(samples))) == 0:
        return found
    if not math.isfinite(highest):
        raise InputError("Praat got samples that are NaN or infinite; export the recording again.")
    parts = np.array_split(samples, math.ceil(len(samples) / WINDOW))
    starts = np.cumsum([0, *map(len, parts)]) / SAMPLE_RATE
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", parselmouth.PraatWarning)  # that a vowel has no silence
        intensities = [_sound(part).to_intensity(50) for part in parts]
        levels = np.concatenate([each.values[0] for each in intensities])
        silent = float(np.quantile(levels, 0.99, method="hazen")) - SILENT_DB
        windows = [
            _window(part, intensity, highest, silent)
            for part, intensity in zip(parts, intensities, strict=True)
        ]
    sounding = merge(
        (round(start + begin, 6), round(start + end, 6))
        for start, window in zip(starts, windows, strict=False)
        for begin, end in window.sounding
    )
    syllables = np.concatenate([window.syllables for window in windows])
    return found | _voice(windows) | _timing(sounding, syllables)


def _voice(windows: list[Window]) -> dict[str, float]:
    found = {"cpps": _mean(np.concatenate([w.prominences for w in windows]))}
    pitches = np.concatenate([w.pitches for w in windows])
    if len(pitches) < 2:
        return found
    semitones = 12 * np.log2(pitches)
    jitter, time, shimmer, amplitude = np.transpose(
        [(w.jitter, len(w.pitches), w.shimmer, w.amplitude) for w in windows]
    )
    found |= {
        "pitch": np.median(pitches),
        "pitch_range": np.ptp(np.quantile(semitones, [0.05, 0.95], method="hazen")),
        "pitch_sd": semitones.std(ddof=1),
        "jitter": 100 * _mean(jitter, time),
        "shimmer": 100 * _mean(shimmer, amplitude),
        "hnr": _mean(np.concatenate([w.harmonicity for w in windows])),
    }
    for name, hertz in zip(("f1", "f2"), np.hstack([w.formants for w in windows]), strict=True):
        if np.isfinite(hertz).any():
            found[name] = np.nanmedian(hertz)
    return found


def _timing(sounding: list[Interval], syllables: np.ndarray) -> dict[str, float]:
    """Of running speech only. The silence before and after it is no pause."""
    if not sounding or np.count_nonzero(syllables >= CONSONANT_DB) < FEWEST_SYLLABLES:
        return {}
    begins, ends = np.transpose(sounding)
    seconds, pauses = ends[-1] - begins[0], begins[1:] - ends[:-1]
    pauses = pauses[pauses >= SHORTEST_PAUSE - 1e-6]  # a window's edge can leave a shorter one
    return {
        "speech_rate": len(syllables) / seconds,
        "pauses": 100 * pauses.sum() / seconds,
        "pause_length": _mean(pauses),
    }


def _window(samples: np.ndarray, intensity: Any, highest: float, silent: float) -> Window:
    """Silence is judged by the whole recording's `highest` sample, and its `silent` level."""
    from parselmouth.praat import call

    sound, quieter = _sound(samples), highest / (float(peak(samples)) or highest)
    pitch = sound.to_pitch_ac(
        pitch_floor=FLOOR, pitch_ceiling=CEILING, silence_threshold=PITCH_SILENCE * quieter
    )
    hertz = pitch.selected_array["frequency"]
    voiced = pitch.xs()[hertz > 0]
    pulses = call([sound, pitch], "To PointProcess (cc)")
    formant = sound.to_formant_burg(0.02)
    formants = [[formant.get_value_at_time(number, time) for time in voiced] for number in (1, 2)]
    harmonicity = sound.to_harmonicity_cc(0.01, FLOOR, min(1, HNR_SILENCE * quieter)).values[0]
    sounding = _sounding(intensity, silent)
    peaks, found = find_peaks(intensity.values[0], height=silent, prominence=SYLLABLE_DB)
    is_voiced = np.isfinite([pitch.get_value_at_time(time) for time in intensity.xs()[peaks]])
    return Window(
        hertz[hertz > 0],
        np.array(formants),
        harmonicity[harmonicity != UNVOICED_DB],
        _prominences(samples, sounding),
        call(pulses, "Get jitter (local)", *PERIODS),
        call([sound, pulses], "Get shimmer (local)", *PERIODS, 1.6),
        hertz[hertz > 0] @ 10 ** (np.interp(voiced, intensity.xs(), intensity.values[0]) / 20),
        sounding,
        found["prominences"][is_voiced],
    )


def _sounding(intensity: Any, silent: float) -> list[Interval]:
    from parselmouth.praat import call

    if (below := silent - call(intensity, "Get maximum", 0, 0, "Parabolic")) >= 0:
        return []
    grid = call(intensity, "To TextGrid (silences)", below, SHORTEST_PAUSE, SHORTEST_SOUND, "", "s")
    return [
        (
            call(grid, "Get start time of interval", 1, n),
            call(grid, "Get end time of interval", 1, n),
        )
        for n in range(1, call(grid, "Get number of intervals", 1) + 1)
        if call(grid, "Get label of interval", 1, n)
    ]


def _prominences(samples: np.ndarray, sounding: list[Interval]) -> np.ndarray:
    """Without the pauses, or CPPS would fall with their share.

    The binding holds Praat 6.1, whose `Get CPPS` looks for the peak before it takes the trend
    off. These steps give what Praat 6.3 does, which looks afterwards.
    """
    from parselmouth.praat import call

    edges = (np.array(sounding) * SAMPLE_RATE + 0.25).astype(int)
    kept = np.concatenate([samples[:0], *(samples[begin:end] for begin, end in edges)])
    if len(kept) < SHORTEST:
        return np.empty(0)
    cepstra = call(_sound(kept), "To PowerCepstrogram", CEPSTRAL_FLOOR, 0.01, 5000, 50)
    smoothed = call(cepstra, "Smooth", 0.01, 0.001)
    flat = call(call(smoothed, "Subtract trend", 0.001, 0.05, "Straight", "Robust"), "To Matrix")
    is_a_period = (flat.ys() >= 1 / CEPSTRAL_CEILING) & (flat.ys() <= 1 / CEPSTRAL_FLOOR)
    return 10 * np.log10(flat.values[is_a_period].max(axis=0))


def _sound(samples: np.ndarray) -> Any:
    import parselmouth

    return parselmouth.Sound(samples.astype(float), SAMPLE_RATE)


def _mean(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Of those that are known."""
    weights = np.isfinite(values) * (1 if weights is None else weights)
    return float(np.nan_to_num(values) @ weights / weights.sum()) if weights.any() else math.nan
