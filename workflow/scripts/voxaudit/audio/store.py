"""Prepared audio on disk, whole or in pieces. A shard is raw float32 samples and a TSV index."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.tables import GUARD, read_table

SAMPLE_TYPE = np.dtype("<f4")


def read_index(files: Iterable[str | Path]) -> pd.DataFrame:
    """A row for each recording of the `.f32` files among these, those with a `fault` included."""
    parts = (read_table(store.with_suffix(".tsv")) for store in _stores(files))
    return pd.concat([part for part in parts if len(part)], ignore_index=True)


def _stores(files: Iterable[str | Path]) -> list[Path]:
    return [path for path in map(Path, files) if path.suffix == ".f32"]


class AudioStore(Mapping[str, np.ndarray]):
    """Recording → its 16 kHz samples, memory-mapped and read-only.

    Each look-up makes its own mapping, so pages leave the process's memory with the array.
    Recordings with a fault are absent.
    """

    def __init__(self, files: Iterable[str | Path]) -> None:
        """It takes the `.f32` files among these."""
        self._places: dict[str, tuple[Path, int, int]] = {}
        for store in _stores(files):
            # With `read_table`, any table's new column would redo every job that hears audio.
            with store.with_suffix(".tsv").open(encoding="utf-8", newline="") as index:
                for row in csv.DictReader(index, delimiter="\t"):
                    if not row["fault"]:  # beside a fault, counts are written as floats
                        start, samples = int(float(row["start"])), int(float(row["samples"]))
                        self._places[GUARD.sub("", row["recording"])] = store, start, samples

    def __getitem__(self, recording: str) -> np.ndarray:
        store, start, samples = self._places[recording]
        offset = start * SAMPLE_TYPE.itemsize
        return np.memmap(store, dtype=SAMPLE_TYPE, mode="r", offset=offset, shape=(samples,))

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class Pieces(Mapping[str, np.ndarray]):
    """`order:recording` → samples: up to `count` pieces, spread evenly over each recording.

    All are equally long, so that length cannot give a speaker away. Silent ones are left out.
    """

    def __init__(self, audio: Mapping[str, np.ndarray], count: int, seconds: float) -> None:
        self._audio, self._length = audio, int(seconds * SAMPLE_RATE)
        self._starts: dict[str, int] = {}
        for recording, samples in audio.items():
            fitting = min(count, len(samples) // self._length)
            starts = np.linspace(0, len(samples) - self._length, fitting).astype(int)
            for order, start in enumerate(starts):
                if np.ptp(samples[start : start + self._length]) > 1e-3:
                    self._starts[f"{order}:{recording}"] = start

    def __getitem__(self, piece: str) -> np.ndarray:
        start = self._starts[piece]
        return self._audio[piece_place(piece)[1]][start : start + self._length]

    def __iter__(self) -> Iterator[str]:
        return iter(self._starts)

    def __len__(self) -> int:
        return len(self._starts)


def piece_place(piece: str) -> tuple[int, str]:
    order, _, recording = piece.partition(":")
    return int(order), recording


def whole_or_pieces(
    audio: Mapping[str, np.ndarray], pieces: Mapping[str, float] | None
) -> Mapping[str, np.ndarray]:
    return Pieces(audio, int(pieces["count"]), pieces["seconds"]) if pieces else audio
