"""Cuts standardised segments from recordings that stay on disk."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from voxaudit.nusd.models.base import Network

BLOCK = 1 << 20
SCORING_BATCH = 32


class Summary(NamedTuple):
    mean: float
    deviation: float
    checksum: int


def summarise(signal: np.ndarray) -> Summary:
    """One pass in blocks, so that an hour's recording is never copied whole."""
    values = signal.reshape(-1)
    total = squares = 0.0
    checksum = 0
    for start in range(0, len(values), BLOCK):
        block = np.ascontiguousarray(values[start : start + BLOCK])
        checksum = zlib.crc32(block.data, checksum)
        block = block.astype(np.float64)
        total += block.sum()
        squares += np.square(block, out=block).sum()
    mean = total / len(values)
    deviation = np.sqrt(max(squares / len(values) - mean**2, 0.0))
    return Summary(float(mean), float(deviation) or 1.0, checksum)


class SegmentCutter:
    """A network's inputs, each z-scored with the mean and deviation of its whole recording.

    `load` maps a recording's name to its 16 kHz samples, as a memory map. No map is kept between
    calls, since mapped pages count as the job's memory for as long as the map lives. Spectrograms
    are kept: they are a thirteenth of the samples in number, and slow to make again.
    """

    def __init__(
        self,
        load: Callable[[str], np.ndarray],
        names: Sequence[str],
        network: Network,
        segment_samples: int,
    ) -> None:
        self._load = load
        self._names = names
        self._front_end = network.front_end
        self._features: dict[int, np.ndarray] = {}
        self._summaries: dict[int, Summary] = {}
        self._channels = network.input_channels
        self.segment = segment_samples // network.samples_per_step
        self.lengths = np.array([self._signal(index).shape[1] for index in range(len(names))])

    def _signal(self, recording: int) -> np.ndarray:
        if self._front_end is None:
            return self._load(self._names[recording])[np.newaxis]
        if recording not in self._features:
            self._features[recording] = self._front_end(self._load(self._names[recording]))
        return self._features[recording]

    def summary(self, recording: int) -> Summary:
        if recording not in self._summaries:
            self._summaries[recording] = summarise(self._signal(recording))
        return self._summaries[recording]

    def cut(self, spans: np.ndarray) -> Tensor:
        """The spans as (len(spans), channels, segment), short ones padded with zeros."""
        segments = np.empty((len(spans), self._channels, self.segment), np.float32)
        for recording in np.unique(spans[:, 0]):
            signal = self._signal(recording)
            mean, deviation, _ = self.summary(recording)
            for row in np.flatnonzero(spans[:, 0] == recording):
                _, start, stop = spans[row]
                filled = segments[row, :, : stop - start]
                np.subtract(signal[:, start:stop], mean, out=filled)
                filled /= deviation
                segments[row, :, stop - start :] = 0
        return torch.from_numpy(segments)

    def batches(self, spans: np.ndarray) -> Iterator[Tensor]:
        for start in range(0, len(spans), SCORING_BATCH):
            yield self.cut(spans[start : start + SCORING_BATCH])

    def moments(self, spans: np.ndarray) -> tuple[Tensor, Tensor]:
        """Each channel's mean and deviation over the spans' segments, as (channels, 1)."""
        sums = torch.zeros(2, self._channels, dtype=torch.float64)
        for batch in self.batches(spans):
            values = batch.double()
            sums += torch.stack([values.sum(dim=(0, 2)), values.square().sum(dim=(0, 2))])
        mean, square = (sums / (len(spans) * self.segment)).unsqueeze(2)
        deviation = (square - mean.square()).clamp(min=0).sqrt()
        return mean.float(), torch.where(deviation > 0, deviation, 1).float()
