"""The time mean of 40 MFCCs, c0 included.

They are librosa's, with a window of 2048 samples and a hop of 512.
"""

import librosa
import numpy as np

from voxaudit.audio.stretches import stretches
from voxaudit.features.extractor import SAMPLE_RATE, Extractor, checked

COEFFICIENTS = 40
WINDOW = 2048
HOP = 512
RANGE_DB = 80.0  # librosa's default


def column_names() -> list[str]:
    return [f"mfcc_{index}" for index in range(COEFFICIENTS)]


def load() -> Extractor:
    return checked("MFCC", _extract, shortest=WINDOW)


def _extract(samples: np.ndarray) -> dict[str, np.ndarray]:
    levels = []
    for wide, own in stretches(len(samples), WINDOW):
        mel = librosa.feature.melspectrogram(
            y=samples[wide], sr=SAMPLE_RATE, n_fft=WINDOW, hop_length=HOP
        )
        is_last = wide.start + own.stop >= len(samples)  # it also has the frame centred on the end
        mel = mel[:, own.start // HOP : None if is_last else own.stop // HOP]
        levels.append(librosa.power_to_db(mel, top_db=None))
    floor = max(level.max() for level in levels) - RANGE_DB
    frames = np.hstack(
        [librosa.feature.mfcc(S=np.maximum(level, floor), n_mfcc=COEFFICIENTS) for level in levels]
    )
    return {"all": frames.mean(axis=1, dtype=np.float64)}
