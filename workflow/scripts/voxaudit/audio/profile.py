"""What a corpus's audio is like, so that other audio can be told from it."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import welch

from voxaudit.audio.source import SAMPLE_RATE

MOST_RECORDINGS, MOST_SECONDS = 300, 30
# A filter cuts a spectrum off far more steeply than any voice does.
CLIFF_DB = 30
# A gentle filter leaves no cliff, but a band with nothing in it: no more than 16-bit rounding,
# whose density is −140 dB a hertz, and far less than a voice leaves there.
EMPTY_DB, EMPTY_BELOW_DB = -136, 60
# Two corpora, or a recording and a corpus, are unlike beyond these ratios.
UNLIKE = {"bandwidth": 1.3, "seconds": 1.5}


def bandwidth(samples: np.ndarray, file_rate: float) -> float:
    """In Hz, up to the 8,000 that we keep. Telephone audio in a wideband file is found too."""
    head = samples[: MOST_SECONDS * SAMPLE_RATE]
    hertz, power = welch(head, SAMPLE_RATE, "blackmanharris", nperseg=512)
    level, highest = 10 * np.log10(power + 1e-20), min(file_rate, SAMPLE_RATE) / 2
    loudness = 10 * np.log10(power.mean() + 1e-20)
    for edge in range(3000, 7500, 500):
        below = np.median(level[(hertz > edge - 1250) & (hertz <= edge - 750)])
        above = level[(hertz >= edge) & (hertz < 7500)]
        beyond = np.quantile(above, 0.95)
        if below - beyond > CLIFF_DB or beyond < min(EMPTY_DB, loudness - EMPTY_BELOW_DB):
            return min(edge, highest)
    return highest


def describe(samples: np.ndarray, conditions: Mapping[str, Any]) -> dict[str, float]:
    """Of prepared audio. `conditions` is what `prepare` found before it cleaned it."""
    return {
        "seconds": len(samples) / SAMPLE_RATE,
        "bandwidth": bandwidth(samples, conditions["sample_rate"]),
        "level_db": conditions["level_db"],
    }


def audio_profile(audio: Mapping[str, np.ndarray], audio_index: pd.DataFrame) -> pd.DataFrame:
    """A row for each recording, or in a large corpus for an even sample of them."""
    index = audio_index.set_index("recording")
    return pd.DataFrame([describe(audio[name], index.loc[name]) for name in even_sample(audio)])


def even_sample(recordings: Iterable[str]) -> list[str]:
    names = sorted(recordings)
    return names[:: -(-len(names) // MOST_RECORDINGS)]
