"""The tables that say how far to trust the headline and the grid's best cell."""

from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from voxaudit.audit.cohorts import FULL_COHORT, members
from voxaudit.audit.design import CELL, MATCHED, Task
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.inputs import filled
from voxaudit.errors import Skipped
from voxaudit.features.stored import Features
from voxaudit.stats import matching, robustness, signal
from voxaudit.stats.performance import performance_table
from voxaudit.tables.groups import as_groups
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame


def signal_table(features: Features, everyone: Table) -> Table:
    """A speaker gives their first recording: a mean of more would vary less."""
    first = everyone.drop_duplicates("speaker")
    each = (filled(features[key].loc[first["recording"]].to_numpy()) for key in features)
    tests = signal.signal_table(each, first["truth"].to_numpy())
    return Table(list(features), columns=CELL[:2]).join(tests)


def retest_table(headline: Table, listed: Table) -> Table:
    columns = filter(robustness.TASKS.fullmatch, listed)
    tasks = {name: as_groups(listed[name].astype("str")) for name in columns}
    rows = headline.assign(**{name: headline["recording"].map(t) for name, t in tasks.items()})
    if (table := robustness.retest_table(rows))["icc"].isna().all():
        raise Skipped("too few speakers have several recordings of one task.")
    return table


def cross_validation_table(overall: Table, cells: Table) -> Table:
    audited = cells[[*CELL, "selection"]].drop_duplicates()
    return audited.merge(overall.drop(columns="headline"), on=CELL)


def performance_by(key: str, predictions: Mapping[str, Table]) -> Table:
    return stack([({key: name}, performance_table(rows)) for name, rows in predictions.items()])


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
