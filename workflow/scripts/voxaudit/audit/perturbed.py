"""The headline's held-out speakers again, with their audio changed. No fit hears the change."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.procedure import Procedure
from voxaudit.errors import Skipped
from voxaudit.evaluation.evaluate import NO_ATTRIBUTES, with_attributes
from voxaudit.features.stored import Features
from voxaudit.stats.robustness import perturbation_gap_table, perturbation_table
from voxaudit.tables.results import Result, stack

Table: TypeAlias = pd.DataFrame


def perturbed_rows(fits: Iterable[tuple[Procedure, Table]], heard: Mapping[str, Features]) -> Table:
    """`heard` has the features under each perturbation."""
    parts = []
    for fit, tested in fits:
        for name, features in heard.items():
            if fit.cell[:2] not in [*features]:
                raise Skipped(
                    f"the headline uses the feature table {fit.cell.feature}, which voxaudit "
                    "cannot compute for changed audio. Name another cell with `audited`."
                )
            parts.append(({"perturbation": name}, fit.predict(features, tested)))
    return stack(parts)


def perturbation_tables(headline: Table, perturbed: Table, attributes: Table) -> dict[str, Result]:
    afters = dict([*perturbed.groupby("perturbation", sort=False)])
    gaps: Result = Skipped(NO_ATTRIBUTES)
    if not attributes.empty:
        before = with_attributes(headline, attributes)
        gaps = perturbation_gap_table(before, afters, list(attributes))
    return {"perturbations": perturbation_table(headline, afters), "perturbation_gaps": gaps}
