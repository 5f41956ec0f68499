"""Storing and reading a tidy result table, which may be synthetic or skipped."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.errors import Skipped
from voxaudit.tables import read_table, write_json, write_table

# Columns of results that hold a user's own names, which can look like numbers.
NAMES = ("column", "confound", "too_coarse", "site")
Result: TypeAlias = pd.DataFrame | Skipped


def attempt(compute: Callable[..., pd.DataFrame], *arguments: Any) -> Result:
    """The table, or why this corpus cannot give it."""
    try:
        return compute(*arguments)
    except Skipped as reason:
        return reason


def store(result: object, path: str | Path, *, synthetic: bool = False) -> None:
    """A skipped table holds only its reason. What is no table is bytes, or else JSON."""
    if isinstance(result, bytes):
        Path(path).write_bytes(result)
        return
    if not isinstance(result, pd.DataFrame | Skipped):
        write_json(result, path)
        return
    table = pd.DataFrame({"skipped": [str(result)]}) if isinstance(result, Skipped) else result
    if synthetic:
        # Published rows stay what they are, whatever ours were computed on.
        published = table.get("source", pd.Series("", table.index)) == "published"
        table = table.assign(data=published.map({True: "published", False: "synthetic"}))
    if Path(path).suffix == ".parquet":
        table.to_parquet(path)
    else:
        write_table(table, path)


def read_result(path: str | Path) -> pd.DataFrame:
    """What `store` wrote. A table that is made from a skipped one is skipped for its reason."""
    binary = Path(path).suffix == ".parquet"
    table = pd.read_parquet(path) if binary else read_table(path, text=NAMES)
    if list(table.columns[:1]) == ["skipped"] and table.index.name is None:
        raise Skipped(table["skipped"].iloc[0])
    if binary:
        return table
    # Counts stay whole numbers, even in a column with empty cells.
    counts = table.filter(regex="^(recordings_lacking|parameters|dev_positive|.*_speakers)$")
    whole = dict.fromkeys(counts, "Int64")
    return table.drop(columns="data", errors="ignore").astype(whole)


def read_unless_skipped(path: str | Path) -> pd.DataFrame | None:
    with suppress(Skipped):
        return read_result(path)
    return None


def read_keyed(keys: Sequence[Mapping[str, object]], paths: Sequence[str]) -> pd.DataFrame:
    """Each file's rows, after the keys that say what it is of."""
    return stack(list(zip(keys, map(read_result, paths), strict=True)))


def stack(parts: Sequence[tuple[Mapping[str, object], pd.DataFrame]]) -> pd.DataFrame:
    """Tables one under another, each after the keys that say what it is of."""
    keyed = [
        table.assign(**keys)[[*keys, *(c for c in table if c not in keys)]] for keys, table in parts
    ]
    return pd.concat(keyed, ignore_index=True)


@contextmanager
def results_in(outputs: Mapping[Any, Any], synthetic: bool = False) -> Iterator[dict[Any, Any]]:
    """What the block puts under each output's name is stored there. If the block is skipped, the
    outputs that it has not filled hold the reason. `synthetic` marks those in a folder `tables`.
    """
    results: dict[Any, Any] = {}
    paths = {name: Path(path) for name, path in outputs.items() if path}
    try:
        yield results
    except Skipped as reason:
        results = dict.fromkeys(paths, reason) | results
    for name, path in paths.items():
        store(results[name], path, synthetic=synthetic and path.parent.name == "tables")
