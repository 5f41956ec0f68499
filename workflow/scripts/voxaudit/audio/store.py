"""Prepared audio on disk: for each shard, raw float32 samples and a TSV index beside them."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from voxaudit.tables import GUARD, read_table

SAMPLE_TYPE = np.dtype("<f4")


def read_index(stores: Iterable[str | Path]) -> pd.DataFrame:
    """A row for each recording of these `.f32` files, those with a `fault` included."""
    parts = [read_table(Path(store).with_suffix(".tsv")).assign(store=store) for store in stores]
    return pd.concat(parts, ignore_index=True)


class AudioStore(Mapping[str, np.ndarray]):
    """Recording → its 16 kHz samples, memory-mapped and read-only.

    Each look-up makes its own mapping, so pages leave the process's memory with the array.
    Recordings with a fault are absent.
    """

    def __init__(self, stores: Iterable[str | Path]) -> None:
        self._places: dict[str, tuple[str | Path, int, int]] = {}
        for store in stores:
            # With `read_table`, any table's new column would redo every job that hears audio.
            with Path(store).with_suffix(".tsv").open(encoding="utf-8", newline="") as index:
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
