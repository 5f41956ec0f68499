"""What is left of the audit's own tables. `publish.withholding` says what a rule is."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.audit.cohorts import members
from voxaudit.audit.design import MATCHED, Task
from voxaudit.audit.paper import performance
from voxaudit.audit.paper.composition import COUNTED, described
from voxaudit.publish.curves import wide_bins
from voxaudit.publish.ledger import Ledger
from voxaudit.publish.people import CLASSES, SITE, People, classes_of
from voxaudit.publish.recovery import site_recovery
from voxaudit.publish.withholding import (
    Rules,
    Table,
    emptied,
    only_if,
    rows_where,
    shown_groups,
    unchanged,
)
from voxaudit.report.figures.densities import binned_figures

# A mean and an SD give the values of this many splits away.
SOLVABLE_SPLITS = 2


def audit_rules(
    shared: Rules,
    people: People,
    recordings: Table,
    cohorts: Table,
    attributes: Table,
    confound_values: Table,
    grid_predictions: Table | None,
    task: str,
    label: str,
    pitt: bool,
) -> Rules:
    drawn = {
        name: members(recordings, cohorts, name, Task(label))
        for name in {*cohorts["dataset_config"], MATCHED}  # it can find no pair
    }
    scores = ["grid", "table2_performance", "table3_depression", "table5_cross_condition"]
    of_the_model: Rules = {
        **dict.fromkeys(["cross_validation", "signal", "perturbations", "augmentation"], unchanged),
        **dict.fromkeys(["mitigation", "headline_mitigation"], partial(_mitigation, people)),
        "perturbation_gaps": partial(shown_groups, people),
        "encoders": partial(_encoders, people),
        "hold_out": lambda t: rows_where(t, lambda r: people.shows(SITE, [r.left_out], r.metric)),
        "hold_out_recovery": partial(site_recovery, people),
        "matched": partial(_matched, people, drawn),
        "nested": partial(_nested, people),
        "retest": partial(_retest, people),
    }
    rules: Rules = {
        **shared,
        **only_if(people.is_testable, of_the_model),
        **dict.fromkeys(["choices", "fusion_weights"], unchanged),
        "table1_cohorts": partial(
            _composition, people, drawn, *described(recordings, attributes, pitt)
        ),
        "balance": partial(_balance, people, drawn, confound_values),
    }
    if grid_predictions is None:
        return rules
    splits = Splits(people, grid_predictions, performance.crossed_labels(recordings, pitt), task)
    return {
        **rules,
        **dict.fromkeys([*scores, "selection"], splits.scores),
        **dict.fromkeys(["grid_subgroups", "table4_subgroups", "table6_subgroups"], splits.groups),
    }


class Splits:
    """The replication's test sets. A balanced cohort's "rest" can be a single person."""

    def __init__(
        self, people: People, predictions: Table, crossed: dict[str, pd.Series], task: str
    ) -> None:
        self.people, self.task = people, task
        self.shown: dict[tuple, bool] = {}  # by task, cohort and evaluation
        self.decided: dict[tuple[str, str], set[tuple[str, int]]] = {}
        self.cohorts: dict[str, tuple[Table, Ledger]] = {}
        keys = ["task", "dataset_config"]
        once = predictions.drop_duplicates([*keys, "seed", "recording"]).reset_index(drop=True)
        evaluated = performance.evaluations(once, crossed)
        for (name, cohort), rows in once.groupby(keys):
            ledger = Ledger(rows["speaker"], people.min_speakers)
            own = evaluated[evaluated.index.isin(rows.index)]
            for evaluation, scored in own.groupby("evaluation", sort=False):
                apart = scored["seed"] * (scored["seed"].nunique() <= SOLVABLE_SPLITS)
                parts = scored.groupby([apart, "truth"]).groups.values()
                self.shown[name, cohort, evaluation] = ledger.admit(*map(rows.index.isin, parts))
            if name == task:
                self.cohorts[cohort] = rows, ledger

    def scores(self, table: Table) -> Table:
        def shown(row: Any) -> bool:
            key = row.task, row.dataset_config, getattr(row, "evaluation", performance.TEST)
            return _is_published(row) or self.shown[key]

        return rows_where(table, shown)

    def groups(self, table: Table) -> Table:
        def shown(row: Any) -> bool:
            if _is_published(row):
                return True
            if (key := (row.dataset_config, row.attribute)) not in self.decided:
                self.decided[key] = set(self._admitted(*key))
            names = [name for name in (row.group, row.group_b) if pd.notna(name)]
            return self.decided[key].issuperset(product(names, classes_of(row.statistic)))

        return rows_where(table, shown)

    def _admitted(self, cohort: str, attribute: str) -> Iterator[tuple[str, int]]:
        """The groups whose test rows of a class may be shown, each with that class."""
        if not self.shown[self.task, cohort, performance.TEST]:
            return
        (rows, ledger), people = self.cohorts[cohort], self.people
        for name, truth in product(people.largest_first(attribute), CLASSES):
            own = rows["recording"].isin(people.everyone.index[people.group(attribute, name)])
            inside = own & (rows["set"] == "test") & (rows["truth"] == truth)
            if people.may_name(attribute, name) and ledger.admit(inside):
                yield name, truth


def coarse_densities(
    rows: Table, attributes: Table, rates: Table, task: str, min_speakers: int
) -> Iterator[tuple[str, Figure]]:
    """Figure 4 with wider bars, and without the smooth curves, which trace single scores."""
    return binned_figures(rows, attributes, rates, task, partial(wide_bins, min_speakers))


def _is_published(row: Any) -> bool:
    return getattr(row, "source", "ours") == "published"


def _composition(
    people: People,
    drawn: Mapping[str, Table],
    gender: pd.Series,
    groups: Table,
    measures: Table,
    table: Table,
) -> Table:
    """Table I keeps its shape, less any gender or group that is too rare to name."""

    def is_named(row: Any) -> bool:
        return _is_published(row) or (
            people.is_common(gender, row.gender)
            and (pd.isna(row.group) or people.is_common(groups[row.attribute], row.group))
        )

    def shown(row: Any) -> bool:
        whole = people.among(drawn[row.dataset_config].index) & people.of_class(row.truth)
        inside = whole & people.where(gender, row.gender)
        if not (people.may_count(whole) and people.may_count(inside)):
            return False
        if pd.notna(row.group):
            return people.may_count(inside & people.where(groups[row.attribute], row.group))
        if row.attribute in COUNTED:
            return True
        known = people.among(measures[row.attribute].dropna().index)
        return people.may_average(row.attribute, inside & known)

    table = rows_where(table, is_named)
    ours = table[table["source"] == "ours"]
    # Cohort by cohort, and the largest cells first.
    order = ours.assign(cohort=pd.factorize(ours["dataset_config"])[0], size=-ours["n"])
    kept = rows_where(ours.loc[order.sort_values(["cohort", "size"]).index], shown)
    if kept.empty:
        return kept
    return emptied(table, table.index.isin(ours.index.drop(kept.index)), ["n", "mean", "sd"])


def _balance(people: People, drawn: Mapping[str, Table], confounds: Table, table: Table) -> Table:
    def shown(row: Any) -> bool:
        cohort, values = drawn[row.dataset_config], confounds[row.attribute]
        inside, first = (people.among(c.index) for c in (cohort, cohort.drop_duplicates("speaker")))
        if not people.may_count(*people.classes(inside)):
            return False
        if pd.isna(row.group):
            known = people.among(values.dropna().index)
            return people.may_average(row.attribute, *people.classes(first & known))
        level, speakers = people.where(values, row.group), people.everyone["speaker"]
        # It counts first recordings, which other tables would show someone to have moved from.
        counted = inside if set(speakers[inside & level]) == set(speakers[first & level]) else first
        return people.is_common(values, row.group) and people.may_count(
            *people.classes(counted & level)
        )

    return rows_where(table, shown)


def _matched(people: People, drawn: Mapping[str, Table], table: Table) -> Table:
    """A supplied model is not refitted, so the two cohorts differ by those left unmatched."""
    matched = people.classes(people.among(drawn[MATCHED].index))
    return table if people.may_rate(*matched) else table[:0]


def _mitigation(people: People, table: Table) -> Table:
    def shown(row: Any) -> bool:
        if row.quantity == "worst_rate":  # it can be any group's
            return people.shows(row.attribute, people.largest_first(row.attribute))
        return people.shows(row.attribute, [row.group_a, row.group_b], row.metric)

    return rows_where(table, shown)


def _encoders(people: People, table: Table) -> Table:
    table = table[(table["aspect"] != "leakage") | (not people.few_attacked)]
    return table[(table["aspect"] != "gap") | table.index.isin(shown_groups(people, table).index)]


def _nested(people: People, table: Table) -> Table:
    return table[table.groupby("task")["n"].transform("min") >= people.min_speakers]


def _retest(people: People, table: Table) -> Table:
    """The first row is everyone's, and the others divide those speakers between the classes."""
    few = table["n"].between(1, people.min_speakers - 1)
    return table[: int(not few.iloc[0])] if few.any() else table
