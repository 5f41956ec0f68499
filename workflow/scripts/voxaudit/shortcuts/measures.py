"""What a recording holds besides the participant's speech: its pauses, channel and interviewer."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.ndimage import binary_erosion

from voxaudit.audio.background import background
from voxaudit.audio.decode import clipped_share, cut, decode, kept_signal, resample
from voxaudit.audio.profile import bandwidth
from voxaudit.audio.source import SAMPLE_RATE, Source
from voxaudit.progress import progress

FRAME = 512
FRAME_SECONDS = FRAME / SAMPLE_RATE
BAND_EDGES = np.unique(np.geomspace(1, FRAME // 2, 28).astype(int))[:-1]
PAUSE_BELOW_DB = 20
PAUSE_MARGIN_FRAMES = 2  # kept clear of speech on both sides, for onsets and echo
MIN_SECONDS = 0.25


def measure_each(sources: Mapping[str, Source], audio: Mapping[str, np.ndarray]) -> pd.DataFrame:
    rows = [side_measures(sources[name], audio[name]) for name in progress(list(audio), "pauses")]
    return pd.DataFrame(rows, index=list(audio))


def side_measures(source: Source, stored: np.ndarray) -> dict[str, float]:
    """The recording's conditions, and spectra named `probe.number`.

    A probe with under 0.25 s of audio is left out.
    Pauses are found before cleaning, and the same frames are read from the `stored` audio.
    """
    frames, header = decode(source)
    clipping = clipped_share(cut(frames, header.rate, source.intervals))
    samples = resample(kept_signal(frames, header.rate, source.intervals), header.rate)
    raw = _frames(samples)
    pauses = pause_frames(raw)
    conditions = {"clipping": clipping, "bandwidth": bandwidth(samples, header.rate)}
    conditions |= {"pausing": float(pauses.mean()), **background(samples)}
    probes = {
        "pauses_raw": spectrum(raw[pauses]),
        "pauses_clean": spectrum(_frames(stored)[pauses]),
    }
    if source.interviewer:
        other = _frames(resample(kept_signal(frames, header.rate, source.interviewer), header.rate))
        if len(voice := spectrum(other)):
            amounts = np.log([len(other), len(source.interviewer)])
            probes["interviewer"] = np.concatenate([voice, amounts])
    spectra = {f"{name}.{i}": v for name, values in probes.items() for i, v in enumerate(values)}
    return conditions | spectra


def pause_frames(frames: np.ndarray) -> np.ndarray:
    """Frames at least 20 dB under the loud ones (the 95th percentile), and clear of speech."""
    power = frames.var(axis=1)
    quiet = power < np.percentile(power, 95) / 10 ** (PAUSE_BELOW_DB / 10)
    return binary_erosion(quiet, iterations=PAUSE_MARGIN_FRAMES, border_value=1)


def spectrum(frames: np.ndarray) -> np.ndarray:
    """The median level in each band, in dB, which says nothing of how many frames there are."""
    if len(frames) * FRAME_SECONDS < MIN_SECONDS:
        return np.empty(0)
    power = np.abs(np.fft.rfft(frames * np.hanning(FRAME).astype(np.float32))) ** 2
    return 10 * np.log10(np.median(np.add.reduceat(power, BAND_EDGES, axis=1), axis=0) + 1e-12)


def _frames(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
