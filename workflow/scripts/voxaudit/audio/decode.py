"""From a file to the one channel that is measured, and what is wrong with one that is unusable."""

import math

import numpy as np
import soxr

from voxaudit.audio.intervals import Interval, sample_ranges
from voxaudit.audio.source import SAMPLE_RATE, BadAudio, Source
from voxaudit.audio.stream import MAX_HOURS as MAX_HOURS
from voxaudit.audio.stream import MAX_SAMPLES as MAX_SAMPLES
from voxaudit.audio.stream import Header, read_stream
from voxaudit.audio.voicing import has_voice

MIN_SECONDS = 0.5
# `check` takes only the length of a longer file, so that hours of interviews are quick.
DECODE_UP_TO_SECONDS = 300
SILENT_PEAK = 1e-4  # three steps of 16-bit audio, so that dither alone counts as silence
CLIPPED_SHARE = 0.001
# Channels cancel when their sum has under this share of the power that unrelated ones would give.
CANCELLING = 2 / 3
STEPS = 32_768  # of 16-bit audio, from zero to full scale
DIGITAL_SILENCE_SECONDS = 0.02
BLOCK = 1 << 18


def read_header(source: Source) -> Header:
    return read_stream(source, 0)[1]


def decode(source: Source) -> tuple[np.ndarray, Header]:
    """The whole file as float32 frames × channels, just as it is stored."""
    frames, header = read_stream(source, math.inf)
    assert frames is not None
    return frames, header


def kept_signal(frames: np.ndarray, rate: int, intervals: list[Interval] | None) -> np.ndarray:
    """The intervals as one channel with no DC offset. Every measure starts from this."""
    return without_offset(to_mono(cut(frames, rate, intervals)), rate)


def usable_signal(
    frames: np.ndarray, rate: int, intervals: list[Interval] | None
) -> tuple[np.ndarray, list[str]]:
    """The `kept_signal`, unless it is unusable, and the warnings about it."""
    frames = cut(frames, rate, intervals)
    require_length(len(frames) / rate)
    with np.errstate(invalid="ignore", over="ignore"):  # samples that are not finite are refused
        samples = kept_signal(frames, rate, None)
    require_usable(samples, rate)
    warnings = []
    if (share := clipped_share(frames)) > CLIPPED_SHARE:
        warnings.append(f"clipping: {share:.1%} of samples are at full scale")
    if (channel := sole_channel(frames)) is not None:
        warnings.append(f"channels cancel: only the loudest, channel {channel + 1}, is used")
    if not has_voice(samples, rate):
        warnings.append(
            "no voice: it has no pitch, so it holds noise, a whisper or aphonia; listen"
        )
    return samples, warnings


def cut(samples: np.ndarray, rate: int, intervals: list[Interval] | None) -> np.ndarray:
    if intervals is None:
        return samples
    ranges = sample_ranges(intervals, rate, len(samples))
    return np.concatenate([samples[:0], *(samples[start:stop] for start, stop in ranges)])


def to_mono(frames: np.ndarray) -> np.ndarray:
    """The channels' mean, or the loudest channel where they would cancel."""
    if (channel := sole_channel(frames)) is not None:
        return frames[:, channel].copy()
    # A product is several times faster than a mean along the short axis.
    return frames @ np.full(frames.shape[1], 1 / frames.shape[1], dtype=np.float32)


def sole_channel(frames: np.ndarray) -> int | None:
    """The loudest channel, if the channels cancel each other."""
    if frames.shape[1] == 1 or len(frames) < 2:
        return None
    scatter = np.zeros((frames.shape[1],) * 2)
    for start in range(0, len(frames), BLOCK):
        block = frames[start : start + BLOCK].T.astype(np.float64, order="C")
        block -= block.mean(axis=1, keepdims=True)
        scatter += block @ block.T
    cancels = scatter.sum() < CANCELLING * scatter.trace()
    return int(scatter.diagonal().argmax()) if cancels else None


def without_offset(samples: np.ndarray, rate: int) -> np.ndarray:
    """Less their mean, in whole 16-bit steps, so that a recording with none keeps every bit.

    Digital silence, such as an editor's padding, never had the offset and stays zero.
    """
    edges = np.flatnonzero(np.diff(samples == 0, prepend=False, append=False)).reshape(-1, 2)
    silences = edges[edges[:, 1] - edges[:, 0] >= DIGITAL_SILENCE_SECONDS * rate]
    sounding = len(samples) - np.diff(silences).sum()
    offset = np.round(samples.sum(dtype=np.float64) / max(sounding, 1) * STEPS) / STEPS
    if not offset:
        return samples
    samples = samples - np.float32(offset)
    for start, stop in silences:
        samples[start:stop] = 0
    return samples


def resample(samples: np.ndarray, rate: int) -> np.ndarray:
    return samples if rate == SAMPLE_RATE else soxr.resample(samples, rate, SAMPLE_RATE)


def require_length(seconds: float) -> None:
    if seconds < MIN_SECONDS:
        raise BadAudio(f"too short: {seconds:.2f} s is kept, and {MIN_SECONDS} s is the least")


def require_usable(samples: np.ndarray, rate: int) -> None:
    require_length(len(samples) / rate)
    if not np.isfinite(samples).all():
        raise BadAudio("not finite: it holds NaN or infinite samples")
    if np.ptp(samples) < 2 * SILENT_PEAK:
        raise BadAudio("silent: the audio that is kept holds no signal")


def clipped_share(frames: np.ndarray) -> float:
    """The share of samples at full scale, in the worst channel."""
    return max(np.count_nonzero(np.abs(channel) >= 0.999) for channel in frames.T) / len(frames)
