"""The tables of the headline model alone: its verdict, and what a clinician asks of it."""

from typing import TypeAlias

import pandas as pd

from voxaudit.corpora.confounds import Others
from voxaudit.errors import Skipped
from voxaudit.evaluation.evaluate import NO_SEVERITY, for_each_model
from voxaudit.shortcuts.conditions import DELIVERY, quality_table
from voxaudit.stats.added import added_table
from voxaudit.stats.adjusted import adjusted_row, adjusted_table, overlap_table
from voxaudit.stats.clinical import confusion_table, decision_table, reliability_table, roc_table
from voxaudit.stats.severity import severity_table
from voxaudit.stats.sites import site_table
from voxaudit.stats.unnamed import decided, trial_table
from voxaudit.stats.verdicts import UNDECIDED

Table: TypeAlias = pd.DataFrame
NO_CONFOUNDS = "there is no confound to adjust for; name columns that vary under `confounds`."
NO_AUDIO = "a table of predictions holds no audio to measure."
NO_RISKS = "the scores are no risks, and no speakers are set aside on whom to calibrate them."


def other_columns(
    headline_recordings: Table, adjusted_for: Table, others: Others, best_of: int
) -> Table:
    """Each column that is no confound: what it would do to the verdict, or why it is not tried."""
    rows = headline_recordings
    table = trial_table(rows, _by_row(adjusted_for, rows), _by_row(others.tried, rows), best_of)
    left = Table({"column": [*others.not_tried], "not_tried": [*others.not_tried.values()]})
    return pd.concat([table, left], ignore_index=True)


def adjusted(
    headline_recordings: Table,
    confound_values: Table,
    channel: Table | None,
    other_columns: Table,
    best_of: int,
) -> Table:
    rows = headline_recordings
    conditions = None if channel is None else _by_row(channel, rows)
    confounds = _by_row(confound_values, rows)
    table = adjusted_table(rows, confounds, conditions=conditions, best_of=best_of)
    table.loc[table.index[-1], "verdict"] = word = decided(table["verdict"].iloc[-1], other_columns)
    if len(table) == 1 and word != UNDECIDED:
        raise Skipped(NO_CONFOUNDS)
    return table


def verdict_row(rows: Table, adjusted_for: Table, others: Others) -> dict:
    """The last row of `adjusted`, for any model."""
    row = adjusted_row(rows, _by_row(adjusted_for, rows), shuffles=1)
    return row | {"verdict": decided(row["verdict"], other_columns(rows, adjusted_for, others, 1))}


def overlap(headline_recordings: Table, adjusted_for: Table, adjusted: Table) -> Table:
    """It is skipped whenever `adjusted` is."""
    return overlap_table(headline_recordings, _by_row(adjusted_for, headline_recordings))


def delivery(
    headline_recordings: Table, adjusted_for: Table, conditions: Table | None, best_of: int
) -> Table:
    """The verdict's row, with length, level and pausing adjusted for as well."""
    if conditions is None:
        raise Skipped(NO_AUDIO)
    more = conditions.set_index("recording")[DELIVERY].add_prefix("<").add_suffix(">")
    columns = _by_row(adjusted_for.join(more), headline_recordings)
    row = adjusted_row(headline_recordings, columns, shuffles=1, best_of=best_of)
    kept = ["auc", "adjusted_auc", "low", "high", "n_effective_positive", "n_effective_negative"]
    return Table([row], columns=kept)


def sites(headline_recordings: Table, site_values: pd.Series | None) -> Table:
    if site_values is None:
        raise Skipped("the corpus has no column with several sites.")
    return site_table(headline_recordings, site_values.reindex(headline_recordings["recording"]))


def added(headline_recordings: Table, demographics: Table) -> Table:
    table = Table()
    if not demographics.empty:
        table = added_table(headline_recordings, _by_row(demographics, headline_recordings))
    if table.empty:
        raise Skipped("too few speakers have an age or a gender that differs from the others'.")
    return table.assign(beside=" and ".join(demographics))


def quality(conditions: Table | None, labelled: Table, site_values: pd.Series | None) -> Table:
    if conditions is None:
        raise Skipped(NO_AUDIO)
    groups = labelled[["truth"]].assign(**{} if site_values is None else {"site": site_values})
    return quality_table(conditions[conditions["recording"].isin(labelled.index)], groups)


def confusion(headline: Table) -> Table:
    return for_each_model(confusion_table, headline)


def roc(headline: Table) -> Table:
    if "score" not in headline:
        raise Skipped("the predictions have no scores.")
    return roc_table(headline)


def reliability(headline: Table) -> Table:
    return reliability_table(_with_risks(headline))


def decision_curve(headline: Table, prevalence: float | None) -> Table:
    return decision_table(_with_risks(headline), prevalence)


def severity(headline: Table, severities: pd.Series | None) -> Table:
    if severities is None:
        raise Skipped(NO_SEVERITY)
    return severity_table(headline, severities.reindex(headline["recording"]))


def _by_row(columns: Table, rows: Table) -> Table:
    return columns.reindex(rows["recording"]).reset_index(drop=True)


def _with_risks(rows: Table) -> Table:
    if "risk" not in rows:
        raise Skipped(NO_RISKS)
    return rows
