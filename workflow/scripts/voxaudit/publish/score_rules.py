"""What is left of the tables of a score. `publish.withholding` says what a rule is.

A score has no classes, so `People` has everyone in one.
"""

from functools import partial
from typing import Any

import numpy as np

from voxaudit.evaluation.covariates import Covariates
from voxaudit.publish.people import SITE, People
from voxaudit.publish.withholding import (
    Rules,
    Table,
    beside_the_measures,
    corpus_rules,
    emptied,
    only_if,
    rows_where,
    shown_groups,
    shown_sites,
    shown_tasks,
    unchanged,
)
from voxaudit.stats.adjusted import RECORDING
from voxaudit.stats.overlap import is_numeric
from voxaudit.stats.score_checks import MEAN, score_bands

FIGURES = [
    *("r", "adjusted_r", "low", "high", "n_effective", "n_needed", "p_beyond", "p_uses"),
    *("fall", "fall_low", "fall_high", "owed_high"),
]


def score_rules(people: People, headline: Table, known: Covariates, suspects: Table) -> Rules:
    verdict = Verdict(people, known)
    of_the_model: Rules = {
        **dict.fromkeys(["overall", "agreement", "cross_validation", "signal"], unchanged),
        **dict.fromkeys(["perturbations", "augmentation"], unchanged),
        "subgroups": partial(shown_groups, people),
        **dict.fromkeys(["gaps", "perturbation_gaps"], partial(_gaps, people)),
        "adjusted": verdict.adjusted,
        **dict.fromkeys(["other_columns", "delivery"], verdict.further),
        "patients": verdict.patients,
        "baselines": partial(_baselines, people, known.demographics()),
        "sites": partial(shown_sites, people),
        "hold_out": lambda t: rows_where(t, lambda row: people.shows(SITE, [row.left_out])),
        "tasks": partial(shown_tasks, people, headline),
        **beside_the_measures(people),
        "change": partial(_change, people),
        "bands": partial(_bands, people, headline),
    }
    return {
        **corpus_rules(people, known.conditions),
        **only_if(people.is_testable, of_the_model),
        "choices": unchanged,
        "models": verdict.models,
        "confounds": partial(_confounds, people, suspects),
    }


def _without_figures(table: Table, rows: Any) -> Table:
    return emptied(table, rows, [name for name in FIGURES if name in table])


class Verdict:
    """The words of a verdict always stay."""

    def __init__(self, people: People, known: Covariates) -> None:
        self.people, self.diagnosis, self.rests_on_few = people, known.diagnosis, False
        has = known.confounds.reindex(people.everyone.index).notna()
        self.sets = [people.tested & values.to_numpy() for _, values in has.items()]
        self.complete = np.logical_and.reduce([people.tested, *self.sets])

    def adjusted(self, table: Table) -> Table:
        """With one person less than everyone, two correlations would differ by that person's."""
        measured = [self.people.tested] * (RECORDING in set(table["confound"]))
        hidden = self._hidden(table, [*self.sets, *measured, self.complete])
        self.rests_on_few = bool(hidden[-1])
        return _without_figures(table, hidden)

    def further(self, table: Table) -> Table:
        few = table["n_effective"] < self.people.min_speakers
        return _without_figures(table, few | self.rests_on_few)

    def patients(self, table: Table) -> Table:
        assert self.diagnosis is not None  # or the table is skipped
        classes = (self.people.where(self.diagnosis, int(n == "patients")) for n in table["among"])
        hidden = self._hidden(table, [self.complete & own for own in classes])
        return emptied(_without_figures(table, hidden), hidden, ["n"])

    def models(self, table: Table) -> Table:
        table = emptied(table, not self.people.is_testable, ["ccc", "rmse"])
        return _without_figures(table, self.rests_on_few or not self.people.is_testable)

    def _hidden(self, table: Table, sets: list[np.ndarray]) -> np.ndarray:
        few = (table["n_effective"] < self.people.min_speakers).to_numpy()
        return few | [not self.people.may_rate(own) for own in sets]


def _gaps(people: People, table: Table) -> Table:
    sizes = table[["n_effective_a", "n_effective_b"]].min(axis=1)
    return shown_groups(people, table[sizes >= people.min_speakers])


def _baselines(people: People, demographics: Table, table: Table) -> Table:
    known = people.tested & people.among(demographics.dropna().index)
    return table if people.may_rate(known) else table[table["baseline"] == MEAN]


def _change(people: People, table: Table) -> Table:
    """Its rows are of everyone, of those who came again, and of those whose score changed."""
    apart = np.diff([0, *np.unique(table["n"])])
    return table if (apart >= people.min_speakers).all() else table[:0]


def _bands(people: People, headline: Table, table: Table) -> Table:
    bands = score_bands(headline["truth"].to_numpy(), headline["speaker"].to_numpy())
    sets = [people.among(headline["recording"][bands == band - 1]) for band in table["band"]]
    return table[[people.may_rate(own) for own in sets]]


def _confounds(people: People, suspects: Table, table: Table) -> Table:
    """Whether a column goes with the score always stays."""

    def is_shown(column: str) -> bool:
        values = suspects[column].reindex(people.everyone.index)
        levels = [] if is_numeric(values) else values.dropna().unique()
        common = all(people.is_common(values, level) for level in levels)
        return common and people.may_count(values.notna().to_numpy())

    return emptied(table, ~table["column"].map(is_shown).astype(bool), ["n", "r", "p", "p_holm"])
