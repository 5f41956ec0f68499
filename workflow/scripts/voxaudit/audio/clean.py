"""Denoising and loudness normalisation, on 16 kHz mono floats."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.audio.stretches import MINUTE, STRETCH, in_stretches, peak, stretches

TARGET_LUFS = -23.0
MAX_PEAK = 0.99
GATE_CHUNK = 600_000  # noisereduce's default. It gates each on its own, with a little of the next.
# From ITU-R BS.1770: blocks of 0.4 s start every 0.1 s, and quiet ones do not count.
BLOCK_OVERLAP = 3 * SAMPLE_RATE // 10
ABSOLUTE_GATE, RELATIVE_GATE = -70, -10


def clean(
    samples: np.ndarray, settings: Mapping[str, Any], *, overwrite: bool = False
) -> np.ndarray:
    """Apply the steps that the study's `denoise` and `normalise` keys ask for."""
    if settings.get("denoise"):
        samples = denoise(samples, settings["denoise_strength"], overwrite=overwrite)
    if settings.get("normalise"):
        samples = normalise(samples, overwrite=overwrite)
    return samples


def denoise(samples: np.ndarray, strength: float, *, overwrite: bool = False) -> np.ndarray:
    """Non-stationary spectral gating, which takes `strength` of the amplitude off gated bins.

    The gate takes anything steady for noise, so at a strength of 1 it erases a held vowel.
    """
    import noisereduce  # it imports torch, which a run without denoising should not wait for

    def gate(part: np.ndarray) -> np.ndarray:
        with np.errstate(invalid="ignore"):
            gated = noisereduce.reduce_noise(
                part, SAMPLE_RATE, prop_decrease=strength, chunk_size=GATE_CHUNK
            )
        # The gate divides zero by zero in a long stretch of digital silence.
        return np.where(np.isnan(gated) & (part == 0), 0, gated).astype(np.float32, copy=False)

    return in_stretches(gate, samples, GATE_CHUNK, step=STRETCH, overwrite=overwrite)


def normalise(samples: np.ndarray, *, overwrite: bool = False) -> np.ndarray:
    """One gain for the whole recording: to -23 LUFS, or as near as it gets without clipping."""
    # The meter ignores everything under -70 LUFS, so it measures at full scale.
    scale = MAX_PEAK / peak(samples)
    gain = min(1.0, 10 ** ((TARGET_LUFS - _loudness(samples, scale)) / 20))
    scaled = samples if overwrite else np.empty(len(samples), np.float32)
    for part, _ in stretches(len(samples), step=MINUTE):
        scaled[part] = samples[part] * scale * gain
    return scaled


def _loudness(samples: np.ndarray, scale: np.floating) -> float:
    """The meter holds several copies of what it hears. So it gives a long recording's blocks a
    stretch at a time, and they are gated together."""
    import pyloudnorm

    meter = pyloudnorm.Meter(SAMPLE_RATE)
    if len(samples) <= STRETCH:
        return meter.integrated_loudness(samples * scale)
    blocks = []
    for start in range(0, len(samples) - SAMPLE_RATE // 2, MINUTE):
        meter.integrated_loudness(samples[start : start + MINUTE + BLOCK_OVERLAP] * scale)
        blocks += meter.blockwise_loudness
    powers = 10 ** (np.array(blocks) / 10)
    powers = powers[powers > 10 ** (ABSOLUTE_GATE / 10)]
    if not len(powers):
        return -np.inf
    return 10 * np.log10(powers[powers > powers.mean() * 10 ** (RELATIVE_GATE / 10)].mean())
