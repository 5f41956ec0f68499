"""The headline on other corpora and on changed audio. No fit hears either."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.design import CELL
from voxaudit.audit.tasks import with_decisions
from voxaudit.audit.validation import Fit
from voxaudit.corpora.decisions import DECISION
from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation.evaluate import NO_ATTRIBUTES, with_attributes
from voxaudit.features.stored import Features
from voxaudit.stats.agreement import MEASURES
from voxaudit.stats.estimates import METRICS
from voxaudit.stats.robustness import perturbation_gap_table, perturbation_table
from voxaudit.tables.results import Result, read_result, stack

Table: TypeAlias = pd.DataFrame
NOT_TESTED = "not_tested"


def their_cohort(labelled: Table, corpus: str, ours: Table) -> Table:
    """If `ours` decides once a person, so do they."""
    if labelled.empty:
        raise InputError(f"config: audit.external.{corpus}: no recording has its label.")
    cohort = labelled[["recording", "speaker", "truth"]]
    return with_decisions(cohort, labelled) if DECISION in ours else cohort


def by_corpus(files: Mapping[str, str]) -> Table:
    """Each corpus's own table, less its model's keys. A corpus that cannot give it is left out."""
    parts, reasons = [], []
    for corpus, path in files.items():
        try:
            table = read_result(path)
        except Skipped as reason:
            reasons.append(reason)
            continue
        keys = [*CELL, "headline"]
        parts.append(({"corpus": corpus}, table.drop(columns=keys, errors="ignore")))
    if not parts:
        raise reasons[0]
    return stack(parts)


def external_table(their_overall: Mapping[str, str], scored: bool = False) -> Table:
    """Every corpus has its rows. One that could not be tested has only the reason in them."""
    parts, metrics = [], [*MEASURES] if scored else METRICS
    for corpus, path in their_overall.items():
        try:
            parts.append(by_corpus({corpus: path}))
        except Skipped as reason:
            parts.append(
                Table({"corpus": corpus, "metric": metrics, "n": 0, NOT_TESTED: str(reason)})
            )
    columns = ["corpus", "metric", "value", "low", "high", "n", "p", "above_chance", NOT_TESTED]
    table = pd.concat(parts, ignore_index=True).reindex(columns=columns)
    if scored:
        return table.drop(columns=["p", "above_chance"])
    return table.assign(above_chance=table["above_chance"].eq(True))


def perturbed_rows(fits: Iterable[tuple[Fit, Table]], heard: Mapping[str, Features]) -> Table:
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
