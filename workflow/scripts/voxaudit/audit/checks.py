"""The audit's tables that say how far to trust the headline, and that set features side by side."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.cohorts import FULL_COHORT, members
from voxaudit.audit.design import CELL, MATCHED, Task
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.inputs import filled, layer_weights, training_data
from voxaudit.audit.splits import cohort_split
from voxaudit.errors import Skipped
from voxaudit.evaluation.evaluate import with_attributes
from voxaudit.evaluation.scores import overall_table
from voxaudit.features.stored import Features, stacked_layers
from voxaudit.stats import association, matching, robustness, tasks
from voxaudit.stats.folds import is_score
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.performance import performance_table
from voxaudit.tables.groups import as_groups
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame
COLUMNS = ["aspect", "metric", "attribute", "group_a", "group_b", "value", "low", "high", "chance"]
SHOWN_ATTACKS = ["linear_probe", "verification"]


def signal_table(features: Features, everyone: Table) -> Table:
    """A speaker gives their first recording: a mean of more would vary less."""
    first = everyone.drop_duplicates("speaker")
    each = (filled(features[key].loc[first["recording"]].to_numpy()) for key in features)
    tests = association.signal_table(each, first["truth"].to_numpy())
    return Table(list(features), columns=CELL[:2]).join(tests)


def retest_table(headline: Table, listed: Table) -> Table:
    # Fused predictions have their own `task`.
    columns = filter(robustness.TASKS.fullmatch, listed.columns.difference(headline.columns))
    done = {name: as_groups(listed[name].astype("str")) for name in columns}
    rows = headline.assign(**{name: headline["recording"].map(t) for name, t in done.items()})
    if (table := robustness.retest_table(rows))["icc"].isna().all():
        raise Skipped("too few speakers have several recordings of one task.")
    return table


def cross_validation_table(overall: Table, cells: Table) -> Table:
    audited = cells[[*CELL, "selection"]].drop_duplicates()
    return audited.merge(overall.drop(columns="headline"), on=CELL)


def performance_by(key: str, predictions: Mapping[str, Table]) -> Table:
    scored = any(is_score(rows["truth"]) for rows in predictions.values())
    measure = overall_table if scored else performance_table
    return stack([({key: name}, measure(rows)) for name, rows in predictions.items()])


def task_table(headline: Table) -> Table:
    if (table := tasks.task_table(headline)).empty:
        raise Skipped("the decisions do not rest on several tasks.")
    return table


def site_table(headline: Table) -> Table:
    """Each site's rates. One model scored it, so its intervals are those of a plain test set."""
    sites = headline.drop(columns="fold", errors="ignore").groupby(LEFT_OUT)
    return performance_by(LEFT_OUT, dict([*sites]))


def balance_table(recordings: Table, cohorts: Table, label: str, confounds: Table) -> Table:
    """Before and after matching, by each speaker's first recording."""
    parts = []
    for name in (FULL_COHORT, MATCHED):
        first = members(recordings, cohorts, name, Task(label)).drop_duplicates("speaker")
        table = matching.balance_table(first["truth"].to_numpy(), confounds.loc[first.index])
        parts.append(({"dataset_config": name}, table))
    return stack(parts)


def usual_layer(nested: pd.DataFrame) -> str:
    """The layer that most folds chose."""
    return nested.drop_duplicates(["repeat", "fold"])["layer"].value_counts().index[0]


def feature_profile(
    nested: pd.DataFrame, attributes: pd.DataFrame, attacks: pd.DataFrame
) -> pd.DataFrame:
    """One feature's rows, from predictions whose layer and classifier were chosen without them."""
    uar = performance_table(nested).query("metric == 'uar'")
    parts = [uar.assign(aspect="accuracy", chance=0.5)]
    if not attributes.empty:
        gaps = gap_table(with_attributes(nested, attributes), list(attributes))
        gaps = gaps[gaps["metric"].isin(["sensitivity", "specificity"])]
        parts.append(gaps.assign(aspect="gap", value=gaps["gap"], chance=0.0))
    shown = attacks[attacks["attack"].isin(SHOWN_ATTACKS)]
    parts.append(shown.assign(aspect="leakage", metric=shown["attack"]))
    return pd.concat(parts, ignore_index=True).reindex(columns=[*COLUMNS, "verdict"])


def fusion_weights(
    fusions: Features, everyone: pd.DataFrame, seeds: Sequence[int], split_by: str
) -> pd.DataFrame:
    rows = []
    for (feature, _), stacked in fusions.items():
        layers = stacked_layers(stacked)
        for seed in seeds:
            training = everyone.iloc[cohort_split(everyone, split_by, seed)[0]]
            weights = layer_weights(training_data(stacked, training, split_by), len(layers))
            rows += [(feature, seed, *pair) for pair in zip(layers, weights, strict=True)]
    return pd.DataFrame(rows, columns=["feature", "seed", "layer", "weight"])
