"""From a file to the one channel that is measured, and what is wrong with one that is unusable.

Channels are averaged. If they cancel, as with a miswired lead, the loudest is used alone, with a
warning.
"""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import soxr

from voxaudit.audio.source import (
    CLIPPED_SHARE,
    SAMPLE_RATE,
    BadAudio,
    Interval,
    Source,
    sample_ranges,
)
from voxaudit.audio.stream import MAX_HOURS as MAX_HOURS
from voxaudit.audio.stream import MAX_SAMPLES as MAX_SAMPLES
from voxaudit.audio.stream import Header, read_stream
from voxaudit.audio.voicing import has_voice

MIN_SECONDS = 0.5
# `check` takes only the length of a longer file, so that hours of interviews are quick.
DECODE_UP_TO_SECONDS = 300
SILENT_PEAK = 1e-4  # three steps of 16-bit audio, so that dither alone counts as silence
# Channels cancel when their sum has under this share of the power that unrelated ones would give.
CANCELLING = 2 / 3
STEPS = 32_768  # of 16-bit audio, from zero to full scale
DIGITAL_SILENCE_SECONDS = 0.02
BLOCK = 1 << 18


def decode(source: Source) -> tuple[np.ndarray, Header]:
    """The whole file as float32 frames × channels, just as it is stored."""
    frames, header = read_stream(source)
    assert frames is not None
    return frames, header


def kept_signal(frames: np.ndarray, rate: int, intervals: list[Interval] | None) -> np.ndarray:
    """The intervals as one channel with no DC offset. From a file, `kept_audio` needs less room."""
    frames = cut(frames, rate, intervals)
    blocks = kept_blocks(lambda: [frames], rate, sole_channel([frames]))
    return np.concatenate([np.empty(0, np.float32), *blocks])


def kept_blocks(
    passes: Callable[[], Iterable[np.ndarray]], rate: int, channel: int | None
) -> Iterator[np.ndarray]:
    """Blocks of frames × channels as one channel, less its mean. It takes two `passes` over them.

    The mean is in whole 16-bit steps, so that a recording with none keeps every bit. Digital
    silence, such as an editor's padding, never had the offset and stays zero.
    """

    def blocks() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        mono = (_one_channel(frames, channel) for frames in passes())
        return _with_silences(mono, DIGITAL_SILENCE_SECONDS * rate)

    total, sounding = np.float64(0), 0
    for samples, silences in blocks():
        total += samples.sum(dtype=np.float64)
        sounding += len(samples) - np.diff(silences).sum()
    offset = np.float32(np.round(total / max(sounding, 1) * STEPS) / STEPS)
    for samples, silences in blocks():
        if offset:
            samples = samples - offset
            for start, stop in silences:
                samples[start:stop] = 0
        yield samples


def _with_silences(
    blocks: Iterable[np.ndarray], least: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each block with its long runs of zeros. Final zeros wait, so no run is cut too short."""
    waiting, enough = np.empty(0, np.float32), int(least) + 1
    for block in blocks:
        block = np.concatenate([waiting, block]) if len(waiting) else block
        runs = _zero_runs(block)
        zeros = len(block) - runs[-1, 0] if len(runs) and runs[-1, 1] == len(block) else 0
        end = len(block) - (enough if zeros >= 2 * enough else zeros)
        waiting, runs = block[end:], runs.clip(max=end)
        if end:
            yield block[:end], runs[runs[:, 1] - runs[:, 0] >= least]
    if len(waiting):
        yield waiting, _zero_runs(waiting)[: int(len(waiting) >= least)]


def _zero_runs(samples: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(samples == 0, prepend=False, append=False)).reshape(-1, 2)


def checked_warnings(frames: np.ndarray, rate: int, intervals: list[Interval] | None) -> list[str]:
    """For `check`, which resamples nothing. Unusable audio is refused."""
    frames = cut(frames, rate, intervals)
    require_length(len(frames) / rate)
    with np.errstate(invalid="ignore", over="ignore"):  # samples that are not finite are refused
        samples = kept_signal(frames, rate, None)
    require_usable(samples, rate)
    voiced = has_voice(samples, rate)
    return sound_warnings(clipped_share(frames), sole_channel([frames]), voiced=voiced)


def sound_warnings(clipped: float, channel: int | None, *, voiced: bool) -> list[str]:
    warnings = []
    if clipped > CLIPPED_SHARE:
        warnings.append(f"clipping: {clipped:.1%} of samples are at full scale")
    if channel is not None:
        warnings.append(f"channels cancel: only the loudest, channel {channel + 1}, is used")
    if not voiced:
        warnings.append(
            "no voice: it has no pitch, so it holds noise, a whisper or aphonia; listen"
        )
    return warnings


def cut(samples: np.ndarray, rate: int, intervals: list[Interval] | None) -> np.ndarray:
    if intervals is None:
        return samples
    ranges = sample_ranges(intervals, rate, len(samples))
    return np.concatenate([samples[:0], *(samples[start:stop] for start, stop in ranges)])


def _one_channel(frames: np.ndarray, channel: int | None) -> np.ndarray:
    if channel is not None:
        return frames[:, channel].copy()
    # A product is several times faster than a mean along the short axis.
    return frames @ np.full(frames.shape[1], 1 / frames.shape[1], dtype=np.float32)


def sole_channel(blocks: Iterable[np.ndarray]) -> int | None:
    """The loudest channel, if the channels cancel each other."""
    scatter = np.zeros((1, 1))
    for frames in blocks:
        if frames.shape[1] == 1:
            break
        for start in range(0, len(frames), BLOCK):
            block = frames[start : start + BLOCK].T.astype(np.float64, order="C")
            block -= block.mean(axis=1, keepdims=True)
            scatter = scatter + block @ block.T
    cancels = scatter.sum() < CANCELLING * scatter.trace()
    return int(scatter.diagonal().argmax()) if cancels else None


def resample(samples: np.ndarray, rate: int) -> np.ndarray:
    return samples if rate == SAMPLE_RATE else soxr.resample(samples, rate, SAMPLE_RATE)


def require_length(seconds: float) -> None:
    if seconds < MIN_SECONDS:
        raise BadAudio(f"too short: {seconds:.2f} s is kept, and {MIN_SECONDS} s is the least")


def require_usable(samples: np.ndarray, rate: int) -> None:
    require_length(len(samples) / rate)
    require_finite(samples)
    require_sound(np.ptp(samples))


def require_finite(samples: np.ndarray) -> None:
    if not np.isfinite(samples).all():
        raise BadAudio("not finite: it holds NaN or infinite samples")


def require_sound(peak_to_peak: float) -> None:
    if peak_to_peak < 2 * SILENT_PEAK:
        raise BadAudio("silent: the audio that is kept holds no signal")


def clipped_share(frames: np.ndarray) -> float:
    """The share of samples at full scale, in the worst channel."""
    return max(clipped_counts(frames)) / len(frames)


def clipped_counts(frames: np.ndarray) -> list[int]:
    return [int(np.count_nonzero(np.abs(channel) >= 0.999)) for channel in frames.T]
