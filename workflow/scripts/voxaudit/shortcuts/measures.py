"""What a recording holds besides the participant's speech: its pauses, channel and interviewer."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.ndimage import binary_erosion

from voxaudit.audio.background import background
from voxaudit.audio.kept import kept_audio, usable_audio
from voxaudit.audio.profile import bandwidth
from voxaudit.audio.source import SAMPLE_RATE, Source
from voxaudit.progress import progress

FRAME = 512
FRAME_SECONDS = FRAME / SAMPLE_RATE
BAND_EDGES = np.unique(np.geomspace(1, FRAME // 2, 28).astype(int))[:-1]
PAUSE_BELOW_DB = 20
PAUSE_MARGIN_FRAMES = 2  # kept clear of speech on both sides, for onsets and echo
MIN_SECONDS = 0.25
FRAMES_AT_ONCE = 10_000


def measure_each(sources: Mapping[str, Source], audio: Mapping[str, np.ndarray]) -> pd.DataFrame:
    rows = [side_measures(sources[name], audio[name]) for name in progress(list(audio), "pauses")]
    return pd.DataFrame(rows, index=list(audio))


def side_measures(source: Source, stored: np.ndarray) -> dict[str, float]:
    """The recording's conditions, and spectra named `probe.number`.

    A probe with under 0.25 s of audio is left out.
    Pauses are found before cleaning, and the same frames are read from the `stored` audio.
    """
    samples, found = usable_audio(source)
    raw = _frames(samples)
    paused = pause_frames(raw)
    conditions = {"clipping": found.clipped, "bandwidth": bandwidth(samples, found.header.rate)}
    conditions |= {"pausing": float(paused.mean()), **background(samples)}
    pauses = np.flatnonzero(paused)
    probes = {"pauses_raw": spectrum(raw, pauses)}
    del raw, samples
    probes["pauses_clean"] = spectrum(_frames(stored), pauses)
    if source.interviewer:
        other = _frames(kept_audio(replace(source, intervals=source.interviewer)))
        if len(voice := spectrum(other)):
            amounts = np.log([len(other), len(source.interviewer)])
            probes["interviewer"] = np.concatenate([voice, amounts])
    spectra = {f"{name}.{i}": v for name, values in probes.items() for i, v in enumerate(values)}
    return conditions | spectra


def pause_frames(frames: np.ndarray) -> np.ndarray:
    """Frames at least 20 dB under the loud ones (the 95th percentile), and clear of speech."""
    power = np.concatenate([frames[part].var(axis=1) for part in _lots(np.arange(len(frames)))])
    quiet = power < np.percentile(power, 95) / 10 ** (PAUSE_BELOW_DB / 10)
    return binary_erosion(quiet, iterations=PAUSE_MARGIN_FRAMES, border_value=1)


def spectrum(frames: np.ndarray, chosen: np.ndarray | None = None) -> np.ndarray:
    """The median level in each band, in dB, which says nothing of how many frames there are."""
    chosen = np.arange(len(frames)) if chosen is None else chosen
    if len(chosen) * FRAME_SECONDS < MIN_SECONDS:
        return np.empty(0)
    window = np.hanning(FRAME).astype(np.float32)
    powers = (np.abs(np.fft.rfft(frames[part] * window)) ** 2 for part in _lots(chosen))
    bands = np.concatenate([np.add.reduceat(power, BAND_EDGES, axis=1) for power in powers])
    return 10 * np.log10(np.median(bands, axis=0) + 1e-12)


def _lots(numbers: np.ndarray) -> list[np.ndarray]:
    return np.array_split(numbers, len(numbers) // FRAMES_AT_ONCE + 1)


def _frames(samples: np.ndarray) -> np.ndarray:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
