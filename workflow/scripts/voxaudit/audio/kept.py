"""From a file to the 16 kHz channel that every measure starts from, and the warnings about it.

A large file is decoded anew for each pass over it, so that only the result is ever held whole.
"""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import soxr

from voxaudit.audio import decode
from voxaudit.audio.source import SAMPLE_RATE, BadAudio, Source, sample_ranges
from voxaudit.audio.stream import Header, read_blocks, read_stream
from voxaudit.audio.voicing import has_voice

HELD_SAMPLES = 1 << 25  # over all channels: nearly six minutes of 48 kHz stereo
# Each call gives frames × channels in blocks, from the start.
Passes = Callable[[], Iterable[np.ndarray]]


class Conditions(NamedTuple):
    """Of the kept audio at the file's own rate."""

    header: Header
    power: float
    clipped: float
    digest: str
    warnings: list[str]


def kept_audio(source: Source) -> np.ndarray:
    """The source's intervals as one 16 kHz channel with no DC offset, whether usable or not."""
    passes, header = _passes(source)
    blocks = decode.kept_blocks(passes, header.rate, _sole_channel(passes))
    return _resampled(blocks, header.rate)


def usable_audio(source: Source) -> tuple[np.ndarray, Conditions]:
    """The `kept_audio`, unless it is unusable."""
    passes, header = _passes(source)
    channel = _sole_channel(passes)
    digest, lows, highs = hashlib.sha256(), [], []
    count, energy, clipped = 0, 0.0, np.zeros(header.channels)

    def counted(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        nonlocal clipped
        clipped = np.zeros(header.channels)
        for frames in blocks:
            clipped += decode.clipped_counts(frames)
            yield frames

    def measured(blocks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        nonlocal count, energy
        for block in blocks:
            decode.require_finite(block)
            digest.update(block.data)
            count, energy = count + len(block), energy + np.square(block).sum(dtype=np.float64)
            lows.append(block.min())
            highs.append(block.max())
            yield block

    with np.errstate(invalid="ignore", over="ignore"):  # samples that are not finite are refused
        blocks = decode.kept_blocks(lambda: counted(passes()), header.rate, channel)
        samples = _resampled(measured(blocks), header.rate)
    decode.require_length(count / header.rate)
    decode.require_sound(max(highs) - min(lows))
    share = float(clipped.max() / count)
    warnings = decode.sound_warnings(share, channel, voiced=has_voice(samples, SAMPLE_RATE))
    return samples, Conditions(header, energy / count, share, digest.hexdigest()[:16], warnings)


def _passes(source: Source) -> tuple[Passes, Header]:
    frames, header = read_stream(source, keep_samples=HELD_SAMPLES)
    if frames is not None:
        kept = decode.cut(frames, header.rate, source.intervals)
        return lambda: [kept], header
    if source.intervals is None:
        return lambda: read_blocks(source), header
    ranges = sample_ranges(source.intervals, header.rate, header.frames)
    return lambda: _cut(source, ranges), header


def _cut(source: Source, ranges: Iterable[tuple[int, int]]) -> Iterator[np.ndarray]:
    blocks, at, block = read_blocks(source), 0, np.empty(0)
    for start, stop in ranges:
        if start < at:
            blocks, at, block = read_blocks(source), 0, np.empty(0)
        while start < stop:
            if start < at + len(block):
                yield block[start - at : stop - at]
                start = at + len(block)
            elif (following := next(blocks, None)) is None:
                raise BadAudio("unreadable: the file changed while it was read")
            else:
                at, block = at + len(block), following
    deque(blocks, 0)  # damage after the last interval counts, as it does in a small file


def _sole_channel(passes: Passes) -> int | None:
    with np.errstate(invalid="ignore", over="ignore"):
        return decode.sole_channel(passes())


def _resampled(blocks: Iterable[np.ndarray], rate: int) -> np.ndarray:
    samples = bytearray()  # it grows in place
    stream = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)
    for block in blocks:
        samples += (stream.resample_chunk(block) if stream else block).data
    if stream:
        samples += stream.resample_chunk(np.empty(0, np.float32), last=True).data
    return np.frombuffer(samples, np.float32)
