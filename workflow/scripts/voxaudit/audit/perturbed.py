"""The headline's held-out speakers again, with their audio changed. No fit hears the change."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.procedure import Procedure
from voxaudit.errors import Skipped
from voxaudit.evaluation.evaluate import NO_ATTRIBUTES, with_attributes
from voxaudit.features.stored import Features
from voxaudit.stats.robustness import (
    TASKS,
    perturbation_gap_table,
    perturbation_table,
    retest_table,
)
from voxaudit.tables.groups import as_groups
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame


def fold_rows(
    fits: Iterable[tuple[Procedure, Table]],
    perturbed_features: Mapping[str, Sequence[Mapping[str, str]]],
) -> Table:
    heard, parts = {name: Features(files) for name, files in perturbed_features.items()}, []
    for fit, tested in fits:
        for name, features in heard.items():
            if fit.cell[:2] not in [*features]:
                raise Skipped(
                    f"the headline uses the feature table {fit.cell.feature}, which voxaudit "
                    "cannot compute for changed audio. Name another cell with `audited`."
                )
            parts.append(({"perturbation": name}, fit.predict(features, tested)))
    return stack(parts)


def changes(headline_rows: Table, perturbed_rows: Table) -> Table:
    return perturbation_table(headline_rows, _afters(perturbed_rows))


def gaps(headline_rows: Table, perturbed_rows: Table, attributes: Table) -> Table:
    if attributes.empty:
        raise Skipped(NO_ATTRIBUTES)
    before = with_attributes(headline_rows, attributes)
    return perturbation_gap_table(before, _afters(perturbed_rows), list(attributes))


def retest(headline_rows: Table, listed: Table) -> Table:
    tasks = {
        name: as_groups(listed[name].astype("str")) for name in filter(TASKS.fullmatch, listed)
    }
    rows = headline_rows.assign(**{n: headline_rows["recording"].map(t) for n, t in tasks.items()})
    if (table := retest_table(rows))["icc"].isna().all():
        raise Skipped("too few speakers have several recordings of one task.")
    return table


def _afters(rows: Table) -> dict[str, Table]:
    return dict([*rows.groupby("perturbation", sort=False)])
