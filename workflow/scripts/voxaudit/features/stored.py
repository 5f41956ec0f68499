"""Reading the stored feature files."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from voxaudit.tables.columns import checked_features

Key = tuple[str, str]  # a feature and a layer


class Features(Mapping[Key, pd.DataFrame]):
    """Each file is read when it is asked for, so that a job holds one at a time."""

    def __init__(self, files: Iterable[Mapping[str, str]]) -> None:
        self._paths = {(file["feature"], file["layer"]): file["path"] for file in files}
        self._last: dict[Key, pd.DataFrame] = {}

    def __getitem__(self, key: Key) -> pd.DataFrame:
        if key not in self._last:
            path = self._paths[key]
            self._last = {key: checked_features(pd.read_parquet(path), path)}
        return self._last[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def read_features(paths: Iterable[str]) -> dict[Key, pd.DataFrame]:
    """For a user's script: all at once, from paths that end in `feature/layer.parquet`."""
    return {(path.parent.name, path.stem): pd.read_parquet(path) for path in map(Path, paths)}
