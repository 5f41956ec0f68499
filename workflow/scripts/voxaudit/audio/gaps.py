"""Stretches that a stream lacks, which show only in its frames' times.

A call drops packets, and FFmpeg passes over a damaged page. Closing such gaps would shorten the
recording, and move everything after them against its transcript.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain

import av

# A recorder may stamp frames by the wall clock. A frame that is only late is made up for within
# this many more, and a gap never is.
AHEAD = 50
SHORTEST_SECONDS = 0.015  # a lost packet is 20 ms or more
DRIFT = 0.001  # the most by which two clocks differ
TICK_SECONDS = 0.001  # WebM's unit of time
SURE_SECONDS = 0.1  # no frame is so late or early by chance


def with_gaps(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[int, av.AudioFrame]]:
    """Each frame, after the number of samples that are missing before it."""
    usual, found = None, False
    for ahead in _windows(_lags(frames)):
        lag, frame = ahead[0]
        if usual is None or (lag < usual and max(n for n, _ in ahead) < usual - SURE_SECONDS):
            usual = lag  # where streams are joined, the times start again
        drift = DRIFT * frame.samples / frame.sample_rate
        usual += min(max(lag - usual, -drift), drift)
        # At the end, too few frames follow to tell a short gap from a late frame.
        least = SHORTEST_SECONDS if found or len(ahead) == AHEAD else SURE_SECONDS
        missing = 0
        if lag - usual >= least and (gap := min(n for n, _ in ahead) - usual) >= least:
            missing, usual, found = _samples(gap + drift, frame), usual + gap, True
        yield missing, frame


def _samples(seconds: float, frame: av.AudioFrame) -> int:
    """Packets are lost whole, and a container may round their times."""
    samples = seconds * frame.sample_rate
    whole = round(samples / frame.samples) * frame.samples
    return whole if abs(samples - whole) <= TICK_SECONDS * frame.sample_rate else round(samples)


def _lags(frames: Iterable[av.AudioFrame]) -> Iterator[tuple[float, av.AudioFrame]]:
    """By how many seconds each frame's time is past the audio before it."""
    seconds, lag = 0.0, 0.0
    for frame in frames:
        lag = lag if frame.time is None else frame.time - seconds
        seconds += frame.samples / frame.sample_rate
        yield lag, frame


def _windows(
    lags: Iterator[tuple[float, av.AudioFrame]],
) -> Iterator[deque[tuple[float, av.AudioFrame]]]:
    """Each item with those that follow it."""
    ahead: deque[tuple[float, av.AudioFrame]] = deque()
    for item in chain(lags, [None]):
        if item:
            ahead.append(item)
        while len(ahead) >= (AHEAD if item else 1):
            yield ahead
            ahead.popleft()
