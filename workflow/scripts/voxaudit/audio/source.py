"""Where a recording's audio lies and which parts of it count, as intervals in seconds."""

from collections.abc import Iterable
from dataclasses import dataclass

Interval = tuple[float, float]
SAMPLE_RATE = 16_000
CLIPPED_SHARE = 0.001  # of the samples, above which a recording counts as clipped


def merge(intervals: Iterable[Interval]) -> list[Interval]:
    """The same time as sorted intervals that neither touch nor overlap. Empty ones vanish."""
    merged: list[Interval] = []
    for start, stop in sorted((start, stop) for start, stop in intervals if stop > start):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(merged[-1][1], stop))
        else:
            merged.append((start, stop))
    return merged


def subtract(intervals: Iterable[Interval], removed: Iterable[Interval]) -> list[Interval]:
    """The time that lies in `intervals` and not in `removed`."""
    holes = merge(removed)
    pieces = []
    for start, stop in merge(intervals):
        for hole_start, hole_stop in holes:
            if hole_start < stop and hole_stop > start:
                pieces.append((start, hole_start))
                start = hole_stop
        pieces.append((start, stop))
    return merge(pieces)


def sample_ranges(intervals: Iterable[Interval], rate: int, length: int) -> list[tuple[int, int]]:
    """Times truncated to samples, and limited to the audio's length."""

    def sample(seconds: float) -> int:
        # Without the margin, 1.001 s at 16 kHz would truncate to 16015 rather than 16016.
        return min(max(int(seconds * rate + 1e-6), 0), length)

    return [(sample(start), sample(stop)) for start, stop in intervals]


class BadAudio(Exception):
    """Audio that cannot be used. The message is the cause, without the file's name."""


@dataclass(frozen=True)
class Source:
    path: str
    member: str | None = None  # the file's name inside `path`, when that is a zip
    intervals: list[Interval] | None = None  # the parts to keep, joined in order; None keeps all
    interviewer: list[Interval] | None = None  # where someone else speaks, if that is known

    @property
    def file(self) -> str:
        """The name to show in a message."""
        return f"{self.path}:{self.member}" if self.member else self.path
