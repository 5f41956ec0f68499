"""Reading the stored features, and putting an encoder's layers side by side for a fusion."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pandas as pd

from voxaudit.tables.columns import checked_features
from voxaudit.tables.results import read_result

Key = tuple[str, str]  # a feature and a layer


class Features(Mapping[Key, pd.DataFrame]):
    """Each file is read when it is asked for, so that a job holds one at a time."""

    def __init__(self, paths: Iterable[str | Path]) -> None:
        """Each path ends in `feature/layer.parquet`."""
        self._paths = {(path.parent.name, path.stem): path for path in map(Path, paths)}
        self._last: dict[Key, pd.DataFrame] = {}

    def __getitem__(self, key: Key) -> pd.DataFrame:
        if key not in self._last:
            path = self._paths[key]
            self._last = {key: checked_features(read_result(path), path, gaps=True)}
        return self._last[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def stack_layers(layers: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Equally wide layers side by side, under columns of `layer` and `dimension`."""
    return pd.concat(layers, axis=1, names=["layer", "dimension"])


def stacked_layers(features: pd.DataFrame) -> list[str]:
    """The layers that a table stacks; none for an ordinary one."""
    return list(features.columns.unique("layer")) if features.columns.nlevels > 1 else []
