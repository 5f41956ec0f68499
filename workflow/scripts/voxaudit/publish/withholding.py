"""What is left of each table that both studies have, when it may give no small group away.

A rule takes a table and gives the rows that may be shown, with any withheld cell empty. Rules run
in the order in which they are listed, and what an earlier one shows limits the later ones. A table
that has no rule is withheld.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from voxaudit.audio.source import CLIPPED_SHARE
from voxaudit.corpora.differences import OVERLAPS
from voxaudit.publish import curves
from voxaudit.publish.people import OWN_SITE, SEVERITY, SITE, People, classes_of
from voxaudit.publish.recovery import coarse_recovery
from voxaudit.stats.adjusted import RECORDING
from voxaudit.stats.overlap import is_numeric
from voxaudit.stats.tasks import ALONE, WITHOUT

Table: TypeAlias = pd.DataFrame
Rules: TypeAlias = dict[str, Callable[[Table], Table]]
EFFECTIVE = ["n_effective", "n_effective_positive", "n_effective_negative", "n_needed"]
ADJUSTED = ["adjusted_auc", "low", "high", "p_beyond", "p_uses", "p_fall"]
FALL = ["fall", "fall_low", "fall_high", "owed_high"]
ASSOCIATION = ["n", "n_missing", "effect", "low", "high", "p", "p_holm"]
TOO_FEW = "has too few speakers"
# These count no subgroup, and average nothing but what one study's own model gave.
OF_EVERYONE = {
    *("flow", "privacy", "overall", "confusion", "clinical", "shortcuts", "adjusted"),
    *("reliability", "decision_curve", "roc", "scores", "comparisons", "history", "gdv"),
    *("table2", "runs", "other_columns", "delivery", "added", "agreement", "baselines"),
    "hears",
}


def shared_rules(
    people: People,
    predictions: Table,
    headline: Table,
    headline_recordings: Table,
    confound_values: Table,
    adjusted_for: Table,
    demographics: Table,
    conditions: Table,
    suspects: Table,
    severities: pd.Series | None,
    prevalence: float | None,
    participants: Callable[[Table], Table],
) -> Rules:
    bands = curves.Bands(people, predictions, headline, prevalence)
    verdict = Verdict(people, confound_values)
    groups = partial(shown_groups, people)
    of_the_model: Rules = {
        **dict.fromkeys(["overall", "confusion", "clinical", "shortcuts"], unchanged),
        **dict.fromkeys(["subgroups", "delta", "diagnosis"], groups),
        "gaps": partial(_gaps, people),
        "gaps_by_severity": partial(_weighted_gaps, people, severities),
        "severity": lambda t: rows_where(t, lambda r: people.shows(SEVERITY, [r.group], r.metric)),
        "adjusted": verdict.adjusted,
        **dict.fromkeys(["other_columns", "delivery"], verdict.further),
        "added": partial(_added, people, demographics),
        "sites": partial(shown_sites, people),
        "tasks": partial(shown_tasks, people, headline),
        **beside_the_measures(people),
        "reliability": bands.reliability,
        **dict.fromkeys(["calibration", "calibration_curves"], bands.by_group),
        "decision_curve": bands.decisions,
        "roc": partial(curves.roc, people),
        "recovery": partial(coarse_recovery, people),
    }
    of_the_corpus = corpus_rules(people, conditions)
    quality = of_the_corpus.pop("quality")  # it matters least, so it comes last
    return {
        **of_the_corpus,
        **only_if(people.is_testable, of_the_model),
        "models": verdict.models,
        "participants": participants,
        "confound_counts": partial(_confound_counts, people, suspects),
        "confounds": partial(_confounds, people, suspects),
        "overlap": partial(curves.overlap, people, headline_recordings, adjusted_for),
        "quality": quality,
    }


def corpus_rules(people: People, conditions: Table | None) -> Rules:
    """Those that are the same for a label and for a score."""
    return {
        "flow": unchanged,
        "differences": partial(_differences, people),
        "privacy": partial(_privacy, people),
        "quality": partial(_quality, people, conditions),
    }


def nusd_rules(shared: Rules, people: People) -> Rules:
    """Its own tables give the dev set's scores beside the test set's."""
    splits = (people.among(rows.index) for _, rows in people.everyone.groupby("split"))
    large = all(people.enough(own) for split in splits for own in people.classes(split))
    rules: Rules = dict.fromkeys(["scores", "comparisons", "history", "gdv"], unchanged)
    rules["table2"] = partial(_table2, people)
    # The crop is as long as one person's recording.
    rules["runs"] = lambda table: table.assign(crop_seconds=np.nan)
    return shared | only_if(large, rules)


def without_groups(rules: Rules) -> Rules:
    """For a study of another's people. That one's counts and means could be taken from its own."""
    kept = {name: rule for name, rule in rules.items() if name in OF_EVERYONE}
    return kept | {"confounds": lambda t: emptied(rules["confounds"](t), True, ASSOCIATION)}


def unchanged(table: Table) -> Table:
    return table


def only_if(condition: bool, rules: Rules) -> Rules:
    return rules if condition else {}


def rows_where(table: Table, shown: Callable[[Any], bool]) -> Table:
    return table[np.array([*map(shown, table.itertuples())], dtype=bool)]


def emptied(table: Table, rows: Any, columns: list[str]) -> Table:
    rows = np.broadcast_to(rows, len(table))
    return table.assign(**{name: table[name].mask(rows) for name in columns})


def shown_groups(people: People, table: Table) -> Table:
    """For a table whose rows are of an `attribute` and one or two of its groups."""
    columns = [name for name in ("group", "group_a", "group_b") if name in table]

    def shown(row: Any) -> bool:
        names = [getattr(row, column) for column in columns]
        return people.shows(row.attribute, names, getattr(row, "metric", None))

    return rows_where(table, shown)


def _gaps(people: People, table: Table) -> Table:
    table = shown_groups(people, table)
    # Beside the total, the number who lack the attribute would give the withheld groups' size.
    partly = {
        name
        for name in table["attribute"].unique()
        if not people.shows(name, people.largest_first(name))
    }
    return emptied(table, table["attribute"].isin(partly), ["n_missing"])


def _weighted_gaps(people: People, severities: pd.Series | None, table: Table) -> Table:
    """Where the weights are equal, it is the plain gap less those who have no severity."""
    assert severities is not None  # or the table is skipped
    graded = people.tested & people.among(severities.dropna().index)

    def shown(row: Any) -> bool:
        groups = [graded & people.group(row.attribute, name) for name in (row.group_a, row.group_b)]
        sets = [own & people.of_class(n) for own in groups for n in classes_of(row.metric)]
        few = any(0 < n < people.min_speakers for n in (row.n_effective_a, row.n_effective_b))
        return not few and people.may_rate(*sets)

    return rows_where(shown_groups(people, table), shown)


def _differences(people: People, table: Table) -> Table:
    """A small corpus's median length is one person's."""
    return table if people.enough(people.tested) else table[table["aspect"].isin(OVERLAPS)]


class Verdict:
    """The words of a verdict always stay."""

    def __init__(self, people: People, confounds: Table) -> None:
        self.people, self.known = people, confounds.reindex(people.everyone.index).notna()
        self.rests_on_few = False

    def adjusted(self, table: Table) -> Table:
        """The last row is that of all confounds together."""
        people = self.people
        sets = [people.tested & values.to_numpy() for _, values in self.known.items()]
        sets += [people.tested] * (RECORDING in set(table["confound"]))
        complete = np.logical_and.reduce([people.tested, *sets])
        classes = [people.classes(own) for own in (*sets, complete)]
        # With one person less than everyone, the two AUCs would differ by that person's rank.
        table = emptied(table, [not people.may_rate(*both) for both in classes], ["auc", *FALL])
        few = table[EFFECTIVE[1:3]].min(axis=1) < people.min_speakers
        few &= np.array([all(own.any() for own in both) for both in classes])
        self.rests_on_few = bool(few.iloc[-1])
        return emptied(table, few, EFFECTIVE + ADJUSTED + FALL)

    def further(self, table: Table) -> Table:
        """Rows that adjust for more than the verdict does, on the same speakers."""
        few = table[EFFECTIVE[1:3]].min(axis=1) < self.people.min_speakers
        figures = [name for name in EFFECTIVE + ADJUSTED if name in table]
        return emptied(table, few | self.rests_on_few, figures)

    def models(self, table: Table) -> Table:
        """The report needs its rows, which say what each model is."""
        if not self.people.is_testable:
            columns = ["auc", "uar", "predicted_positive", *ADJUSTED]
        else:
            columns = ADJUSTED if self.rests_on_few else []
        return emptied(table, True, [name for name in columns if name in table])


def _added(people: People, demographics: Table, table: Table) -> Table:
    known = people.tested & people.among(demographics.dropna().index)
    return table if people.may_rate(*people.classes(known)) else table[:0]


def beside_the_measures(people: People) -> Rules:
    """A row of the baseline's is of everyone, or of a site that was left out."""

    def shown(row: Any) -> bool:
        return people.shows(SITE, [getattr(row, "left_out", None)])

    def hears(table: Table) -> Table:
        """Two counts can differ by the few whose voices have no pitch."""
        counts = np.unique([0, *table["n"], people.everyone["speaker"].nunique()])
        if (np.diff(counts) >= people.min_speakers).all():
            return table
        return table[table["n"] >= people.min_speakers].assign(n=np.nan)

    return {
        "hears": hears,
        "clinical_baseline": lambda t: rows_where(t, shown),
    }


def shown_sites(people: People, table: Table) -> Table:
    """Whether they differ always stays. The p-value could be solved for a withheld site's AUC."""
    shown = rows_where(table, lambda row: people.shows(OWN_SITE, [row.site]))
    if len(shown) == len(table):
        return table
    if shown.empty:
        return emptied(table[:1], True, list(table.columns.drop("differ")))
    return emptied(shown, True, ["p_differ"])


def shown_tasks(people: People, headline: Table, table: Table) -> Table:
    """Each task's figures are of another model than the headline, so only the counts add up."""

    def shown(row: Any) -> bool:
        having = (headline[start + row.task].notna() for start in (ALONE, WITHOUT))
        sets = [people.among(headline["recording"][rows]) for rows in having]
        return people.may_count(*(own for each in sets for own in people.classes(each)))

    return rows_where(table, shown)


def _quality(people: People, conditions: Table, table: Table) -> Table:
    """To know that the one clipped recording is a patient's would give that person away."""
    each = conditions.set_index("recording").reindex(people.everyone.index)
    marked = {
        "n_clipped": each["clipping"] > CLIPPED_SHARE,
        "n_snr": each["snr_db"].notna(),
        "n_stand_out": each["stands_out"].notna(),
        "bandwidth": each["bandwidth"] != each["bandwidth"].median(),
    }

    def inside(row: Any) -> np.ndarray:
        if row.attribute == "truth":
            return people.of_class(int(str(row.group) != "0"))
        return people.group(OWN_SITE, row.group)

    def is_shown(row: Any) -> bool:
        named = row.attribute == "truth" or people.may_name(OWN_SITE, row.group)
        return named and people.may_count(inside(row))

    table = rows_where(table, is_shown)
    for name, mask in marked.items():
        sets = [inside(row) & mask.to_numpy() for row in table.itertuples()]
        # All of a column goes or stays: among zeros, one gap would mark the group just as well.
        table = emptied(table, not people.may_count(*sets), [name])
    return emptied(table, table["n_snr"].isna(), ["snr_db"])


def _privacy(people: People, table: Table) -> Table:
    people.few_attacked = bool(table["speakers"].between(1, people.min_speakers - 1).any())
    return table[:0] if people.few_attacked else table


def _table2(people: People, table: Table) -> Table:
    """It repeats the attacks of `privacy`."""
    hidden = (table["source"] == "ours") & people.few_attacked
    table = emptied(table, hidden, [name for name in table if name.startswith("sid_")])
    return table.assign(sid_skipped=table["sid_skipped"].astype(object).mask(hidden, TOO_FEW))


def _may_describe(people: People, suspects: Table, column: str, group: object) -> bool:
    """A level's count in each class, or each class's mean of a number."""
    if is_numeric(suspects[column]):
        known = suspects[column].reindex(people.everyone.index).notna().to_numpy()
        return people.may_average(column, *people.classes(known))
    inside = people.where(suspects[column], group)
    return people.is_common(suspects[column], group) and people.may_count(*people.classes(inside))


def _confound_counts(people: People, suspects: Table, table: Table) -> Table:
    if not people.may_count(*people.classes()):
        return table[:0]
    sizes = table["n_negative"] + table["n_positive"]
    largest_first = table.loc[sizes.sort_values(ascending=False, kind="stable").index]
    shown = rows_where(
        largest_first, lambda r: _may_describe(people, suspects, r.attribute, r.group)
    )
    return shown.sort_index()


def _confounds(people: People, suspects: Table, table: Table) -> Table:
    """An effect could be solved for the counts behind it. Whether it is one always stays."""
    if not people.may_count(*people.classes()):
        return table[:0]

    def described(column: str) -> bool:
        levels = [None] if is_numeric(suspects[column]) else suspects[column].dropna().unique()
        return all(_may_describe(people, suspects, column, level) for level in levels)

    hidden = ~table["column"].map(described)
    return emptied(table, hidden, ASSOCIATION)
