"""The model that was trained on degraded copies too, beside the plain one on the same speakers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

import pandas as pd

from voxaudit.errors import Skipped
from voxaudit.stats.agreement import HEADLINE, Scores, differences
from voxaudit.stats.performance import comparison_table, with_holm
from voxaudit.tables.results import read_result, stack

Table: TypeAlias = pd.DataFrame
COLUMNS = [
    *("perturbation", "corpus", "metric", "n"),
    *("plain", "augmented", "change", "low", "high", "p"),
]


def augmentation_table(
    clean: Sequence[str], perturbed: Sequence[str], external: Mapping[str, Sequence[str]]
) -> Table:
    """Each pair of files has the plain model's predictions, and then the augmented one's.

    A row with no `perturbation` and no `corpus` is of the audio as it is. Holm's correction covers
    the table.
    """
    parts = [(keys, gains(*pair)) for keys, pair in _pairs(clean, perturbed, external)]
    return with_holm(stack(parts).reindex(columns=COLUMNS))


def gains(plain: Table, augmented: Table) -> Table:
    """Each metric for both, and the paired `change` from the plain one."""
    if "score" in plain:
        names = {"value_a": "augmented", "value_b": "plain", "difference": "change"}
        return comparison_table(augmented, plain).rename(columns=names)
    keys = [*plain.filter(["repeat"]), "recording"]
    alike = plain[keys].merge(augmented, on=keys, validate="1:1")
    table = differences(Scores.from_frame(alike), plain["predicted"].to_numpy(float), HEADLINE)
    return table.rename(columns={"before": "plain", "after": "augmented"})


def _pairs(
    clean: Sequence[str], perturbed: Sequence[str], external: Mapping[str, Sequence[str]]
) -> Iterator[tuple[dict[str, object], list[Table]]]:
    yield {}, [*map(read_result, clean)]
    both = [read_result(path).groupby("perturbation", sort=False) for path in perturbed]
    for name, plain in both[0] if both else []:
        yield {"perturbation": name}, [plain, both[1].get_group(name)]
    for corpus, paths in external.items():
        with suppress(Skipped):  # the table `external` says why it was not tested
            yield {"corpus": corpus}, [*map(read_result, paths)]
