"""Prepared audio on disk: for each shard, raw float32 samples and a TSV index beside them."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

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
