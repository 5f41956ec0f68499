"""Whether a model of a score works, for whom it fails, and whether it follows change."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from voxaudit.corpora.decisions import TASK, visits
from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import Covariates
from voxaudit.evaluation.evaluate import NO_ATTRIBUTES, for_each_model, with_attributes
from voxaudit.evaluation.verdict import by_row, confound_tables
from voxaudit.stats import score_checks, score_gaps
from voxaudit.stats.agreement import MEASURES, agreement_table, perturbation_table
from voxaudit.stats.partial import partial_row
from voxaudit.stats.within import change_table
from voxaudit.tables.columns import headline_rows, model_keys
from voxaudit.tables.groups import as_groups
from voxaudit.tables.results import Result, attempt

Table: TypeAlias = pd.DataFrame
NO_LABEL = "no label says who is a patient."


def score_tables(
    predictions: Table, known: Covariates, by: Sequence[str] | None = None
) -> dict[str, Result]:
    """Each table by name. `overall` has every model, and the others describe the headline."""
    rows, keys = headline_rows(predictions), [*model_keys(predictions), "headline"]
    known = known.as_decided(rows)
    return {
        "overall": for_each_model(overall_table, predictions, keys=keys),
        "agreement": agreement_table(rows),
        "bands": score_checks.band_table(rows),
        "baselines": attempt(baselines, rows, known.demographics()),
        **confound_tables(rows, known),
        "sites": attempt(sites, rows, known.sites()),
        "patients": attempt(among_patients, rows, known),
        "change": attempt(change, rows, known.listed),
        **group_tables(rows, known.attributes, by),
    }


overall_table = partial(agreement_table, metrics=tuple(MEASURES))


def baselines(rows: Table, demographics: Table) -> Table:
    table = score_checks.baseline_table(rows, by_row(demographics, rows))
    return _or_skipped(table, "there are too few speakers to test a guess on.")


def sites(rows: Table, site_values: pd.Series | None) -> Table:
    if site_values is None:
        raise Skipped("the corpus has no column with several sites.")
    table = score_checks.site_table(rows, site_values.reindex(rows["recording"]))
    return _or_skipped(table, "no site has enough speakers.")


def among_patients(rows: Table, known: Covariates) -> Table:
    """The verdict's row within each class. Telling the classes apart earns nothing there."""
    if known.diagnosis is None:
        raise Skipped(NO_LABEL)
    diagnosis, found = known.diagnosis.reindex(rows["recording"]).to_numpy(), []
    for name, value in (("patients", 1), ("controls", 0)):
        if len(own := rows[diagnosis == value]):
            found.append({"among": name, **partial_row(own, by_row(known.adjusted_for(), own))})
    columns = ["among", "n", "r", "adjusted_r", "low", "high", "n_effective", "verdict"]
    return _or_skipped(Table(found, columns=columns), NO_LABEL)


def change(rows: Table, listed: Table) -> Table:
    own = listed.reindex(rows["recording"]).set_axis(rows.index)
    if TASK in own and TASK not in rows:
        rows = rows.assign(task=as_groups(own[TASK].astype("str")))
    if keys := visits(own):
        # A row whose visit is not known may be another one.
        known = pd.concat(keys, axis=1).ne("").any(axis=1)
        visit = rows.groupby(keys).ngroup()
        rows = rows.assign(visit=visit.where(known, -1 - np.arange(len(rows))))
    return _or_skipped(change_table(rows), "too few speakers did a task at several visits.")


def group_tables(rows: Table, attributes: Table, by: Sequence[str] | None) -> dict[str, Result]:
    if attributes.empty:
        return dict.fromkeys(["gaps", "subgroups"], Skipped(NO_ATTRIBUTES))
    grouped, by = with_attributes(rows, attributes), by or list(attributes)
    gaps = attempt(_or_skipped, score_gaps.gap_table(grouped, by), NO_ATTRIBUTES)
    return {"gaps": gaps, "subgroups": score_gaps.group_table(grouped, by)}


def perturbation_tables(rows: Table, perturbed: Table, attributes: Table) -> dict[str, Result]:
    keys = [*rows.filter(["repeat"]), "recording"]
    afters: Mapping[str, Table] = {
        name: rows[keys].merge(after, on=keys, validate="1:1")
        for name, after in perturbed.groupby("perturbation", sort=False)
    }
    gaps: Result = Skipped(NO_ATTRIBUTES)
    if not attributes.empty:
        before = with_attributes(rows, attributes)
        gaps = score_gaps.perturbation_gap_table(before, afters, list(attributes))
    return {"perturbations": perturbation_table(rows, afters), "perturbation_gaps": gaps}


def _or_skipped(table: Table, reason: str) -> Table:
    if table.empty:
        raise Skipped(reason)
    return table
