"""One shard of a corpus's plan, prepared as a store."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from voxaudit.audio.prepare import Change, write_store
from voxaudit.audio.source import Source
from voxaudit.tables import write_table


def write_shard_store(
    plan: Mapping[str, Any],
    shard: str,
    cleaning: Mapping[str, Any],
    change: Mapping[str, Any] | None,
    store: Path,
) -> None:
    """Its index goes beside it. `change` describes a perturbation or a degraded copy."""
    names = plan["shards"][shard]["recordings"]
    sources = {name: Source(**plan["sources"][name]) for name in names}
    index = write_store(sources, cleaning, store, _change(change) if change else None)
    write_table(index, store.with_suffix(".tsv"))


def _change(settings: Mapping[str, Any]) -> Change:
    from voxaudit.audio.degrade import degraded  # these two are slow to import
    from voxaudit.audio.perturb import perturbation

    return partial(degraded, **settings) if "copy" in settings else perturbation(**settings)
