"""Extracting a feature for a shard's recordings, and joining the shards for one layer."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from voxaudit.audio.stretches import STRETCH
from voxaudit.errors import InputError
from voxaudit.features.extractor import Extractor
from voxaudit.progress import progress


def write_shard(
    extract: Extractor,
    audio: Mapping[str, np.ndarray],
    path: str | Path,
    *,
    title: str,
    columns: Sequence[str] = (),
    precision: str = "fp32",
) -> None:
    """Write an npz with the recordings' IDs and a recordings × values matrix for each layer."""
    layers: dict[str, np.ndarray] = {}
    clips = (_in_memory(audio[recording]) for recording in audio)
    extracted = extract.each(clips) if hasattr(extract, "each") else map(extract, clips)
    for row, recording in enumerate(progress(list(audio), title)):
        try:
            vectors = next(extracted)
        except InputError as error:
            raise InputError(f"recording {recording}: {error}") from error
        for layer, vector in vectors.items():
            if layer not in layers:  # at once, since many small arrays would fragment the heap
                layers[layer] = np.empty((len(audio), len(vector)), vector.dtype)
            layers[layer][row] = vector
    np.savez(
        path,
        allow_pickle=False,
        recordings=np.array(list(audio), dtype=str),
        columns=np.array(columns, dtype=str),
        precision=np.array(precision),
        **layers,
    )


def _in_memory(samples: np.ndarray) -> np.ndarray:
    """An extractor's own copy. A long recording stays read-only, or it would be held twice."""
    return np.array(samples) if len(samples) <= STRETCH else np.asarray(samples)


def join_shards(shards: Iterable[str | Path], layer: str) -> pd.DataFrame:
    """One layer's features, indexed by recording."""
    parts = []
    for path in shards:
        with np.load(path) as shard:
            if not len(shard["recordings"]):
                continue
            if layer not in shard:
                raise InputError(f"{path}: the model has no layer {layer}; run the command again.")
            columns = shard["columns"].tolist() or None
            parts.append(pd.DataFrame(shard[layer], shard["recordings"].tolist(), columns))
    return pd.concat(parts or [pd.DataFrame()]).rename(columns=str).rename_axis("recording")


def precision_of(shards: Iterable[str | Path]) -> str:
    """The one precision of all the shards. With two, a shard would show in its features."""
    found = set()
    for path in shards:
        with np.load(path) as shard:
            found.add(str(shard["precision"]))
    if len(found) > 1:
        raise InputError(
            "some shards were encoded in bf16 and others, on machines that lack it, in fp32; "
            "set `precision: fp32`, or run `--forcerun encode` on one kind of machine."
        )
    return found.pop()
