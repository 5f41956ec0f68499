"""Whether the headline works beyond the confounds: the verdict, and the tables beside it."""

from typing import TypeAlias

import pandas as pd

from voxaudit.corpora.confounds import Others
from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import NO_AUDIO, Covariates
from voxaudit.stats.added import added_table, site_table
from voxaudit.stats.adjusted import overlap_table
from voxaudit.stats.unnamed import decided, judge_of, trial_table
from voxaudit.stats.verdicts import UNDECIDED
from voxaudit.tables.results import Result, attempt

Table: TypeAlias = pd.DataFrame
NO_CONFOUNDS = "there is no confound to adjust for; name columns that vary under `confounds`."


def verdict_tables(rows: Table, known: Covariates) -> dict[str, Result]:
    """For a label. `rows` are the headline's predictions, by recording."""
    known = known.as_decided(rows)
    tables, overlap = confound_tables(rows, known), by_row(known.adjusted_for(), rows)
    is_skipped = isinstance(tables["adjusted"], Skipped)
    return tables | {
        "overlap": tables["adjusted"] if is_skipped else overlap_table(rows, overlap),
        "sites": attempt(sites, rows, known.sites()),
        "added": attempt(added, rows, known.demographics()),
    }


def confound_tables(rows: Table, known: Covariates) -> dict[str, Result]:
    """For a label or a score.

    Any column `best_of` says of how many models it was the best, on the speakers who test it.
    """
    best_of = int(rows["best_of"].iloc[0]) if "best_of" in rows else 1
    adjusted_for = known.adjusted_for()
    trials = other_columns(rows, adjusted_for, known.others, best_of)
    return {
        "adjusted": attempt(adjusted, rows, known.confounds, known.channel(), trials, best_of),
        "other_columns": trials,
        "delivery": attempt(delivery, rows, adjusted_for, known.delivery(), best_of),
    }


def adjusted(
    rows: Table, confounds: Table, channel: Table | None, trials: Table, best_of: int
) -> Table:
    """A row for each confound, and a last one for all of them, which holds the verdict."""
    conditions = None if channel is None else by_row(channel, rows)
    table = judge_of(rows).table(
        rows, by_row(confounds, rows), conditions=conditions, best_of=best_of
    )
    table.loc[table.index[-1], "verdict"] = word = decided(table["verdict"].iloc[-1], trials)
    if len(table) == 1 and word != UNDECIDED:
        raise Skipped(NO_CONFOUNDS)
    return table


def other_columns(rows: Table, adjusted_for: Table, others: Others, best_of: int) -> Table:
    """Each column that is no confound: what it would do to the verdict, or why it is not tried."""
    table = trial_table(rows, by_row(adjusted_for, rows), by_row(others.tried, rows), best_of)
    left = Table({"column": [*others.not_tried], "not_tried": [*others.not_tried.values()]})
    return pd.concat([table, left], ignore_index=True)


def verdict_row(rows: Table, adjusted_for: Table, others: Others) -> dict:
    """The last row of `adjusted`, for any model."""
    row = judge_of(rows).row(rows, by_row(adjusted_for, rows), 1)
    return row | {"verdict": decided(row["verdict"], other_columns(rows, adjusted_for, others, 1))}


def delivery(rows: Table, adjusted_for: Table, more: Table | None, best_of: int) -> Table:
    """The verdict's row, with length, level and pausing adjusted for as well."""
    if more is None:
        raise Skipped(NO_AUDIO)
    judge = judge_of(rows)
    row = judge.row(rows, by_row(adjusted_for.join(more), rows), best_of)
    return Table([row], columns=[judge.raw, *judge.figures])


def sites(rows: Table, site_values: pd.Series | None) -> Table:
    if site_values is None:
        raise Skipped("the corpus has no column with several sites.")
    return site_table(rows, site_values.reindex(rows["recording"]))


def added(rows: Table, demographics: Table) -> Table:
    table = Table() if demographics.empty else added_table(rows, by_row(demographics, rows))
    if table.empty:
        raise Skipped("too few speakers have an age or a gender that differs from the others'.")
    return table.assign(beside=" and ".join(demographics))


def by_row(columns: Table, rows: Table) -> Table:
    return columns.reindex(rows["recording"]).reset_index(drop=True)
