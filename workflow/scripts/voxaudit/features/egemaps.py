"""The 88 eGeMAPS v02 functionals, from openSMILE.

A recording of over 30 minutes gets the mean of windows of up to 10.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audio.stretches import STRETCH, peak
from voxaudit.errors import InputError
from voxaudit.features.extractor import SAMPLE_RATE, Extractor, checked

# openSMILE multiplies by 32768 and casts to 16 bits, with no check of the range.
STEP = 1 / 32768
# Its longest analysis frame is 60 ms, and it fills shorter input with NaN.
SHORTEST = SAMPLE_RATE // 10
# openSMILE holds every frame until the end, which takes over a gigabyte an hour.
WHOLE = 3 * STRETCH
LEVEL = "equivalentSoundLevel_dBp"


def column_names() -> list[str]:
    return list(_smile().feature_names)


def load() -> Extractor:
    smile = _smile()

    def extract(samples: np.ndarray) -> dict[str, np.ndarray]:
        count = 1 if len(samples) <= WHOLE else math.ceil(len(samples) / STRETCH)
        scale = _scale(samples)
        windows = (np.minimum(part / scale, 1 - STEP) for part in np.array_split(samples, count))
        rows = pd.concat([smile.process_signal(window, SAMPLE_RATE) for window in windows])
        return {"all": rows.to_numpy()[0] if count == 1 else _pooled(rows)}

    return checked("eGeMAPS", extract, shortest=SHORTEST)


def _smile() -> Any:
    import opensmile  # here, so that an MFCC job does not wait for it

    return opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)


def _pooled(windows: pd.DataFrame) -> np.ndarray:
    """Equal windows' mean. What is measured on the voice counts by each window's voiced time,
    since openSMILE gives 0 for a window with none."""
    pooled = windows.mean()
    voiced = windows["VoicedSegmentsPerSec"] * windows["MeanVoicedSegmentLengthSec"]
    if voiced.any():
        of_voice = windows.filter(regex="(?<!UV)(?<!UV0-500)(?<!UV500-1500)_sma3nz|VoicedSegmentL")
        pooled[of_voice.columns] = np.average(of_voice, axis=0, weights=voiced)
    pooled[LEVEL] = 10 * np.log10((10 ** (windows[LEVEL] / 10)).mean())
    return pooled.to_numpy()


def _scale(samples: np.ndarray) -> float:
    """The divisor that keeps the samples from wrapping round in openSMILE's cast.

    A recording that passes ±1 is turned down as a whole, since clipping would change its
    spectrum. +1.0 itself is one step too high for 16 bits.
    """
    if (highest := float(peak(samples))) < STEP:
        raise InputError(
            f"eGeMAPS works at 16 bits, where a recording whose peak is {highest:.3g} is "
            "silent; set `normalise: true` or leave the recording out."
        )
    return max(highest, 1)
