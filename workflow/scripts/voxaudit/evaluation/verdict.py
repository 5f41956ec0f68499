"""Whether the headline works beyond the confounds: the verdict, and the tables beside it."""

from typing import TypeAlias

import pandas as pd

from voxaudit.corpora.confounds import Others
from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import NO_AUDIO, Covariates
from voxaudit.shortcuts.conditions import DELIVERY
from voxaudit.stats.added import added_table, site_table
from voxaudit.stats.adjusted import adjusted_row, adjusted_table, overlap_table
from voxaudit.stats.unnamed import decided, trial_table
from voxaudit.stats.verdicts import UNDECIDED
from voxaudit.tables.results import Result, attempt

Table: TypeAlias = pd.DataFrame
NO_CONFOUNDS = "there is no confound to adjust for; name columns that vary under `confounds`."


def verdict_tables(rows: Table, known: Covariates) -> dict[str, Result]:
    """`rows` are the headline's predictions, by recording.

    Any column `best_of` says of how many models it was the best, on the speakers who test it.
    """
    best_of, adjusted_for = (
        int(rows["best_of"].iloc[0]) if "best_of" in rows else 1,
        known.adjusted_for(),
    )
    trials = other_columns(rows, adjusted_for, known.others, best_of)
    table = attempt(adjusted, rows, known.confounds, known.channel(), trials, best_of)
    is_skipped = isinstance(table, Skipped)
    return {
        "adjusted": table,
        "overlap": table if is_skipped else overlap_table(rows, _by_row(adjusted_for, rows)),
        "other_columns": trials,
        "delivery": attempt(delivery, rows, adjusted_for, known.conditions, best_of),
        "sites": attempt(sites, rows, known.sites()),
        "added": attempt(added, rows, known.demographics()),
    }


def adjusted(
    rows: Table, confounds: Table, channel: Table | None, trials: Table, best_of: int
) -> Table:
    """A row for each confound, and a last one for all of them, which holds the verdict."""
    conditions = None if channel is None else _by_row(channel, rows)
    table = adjusted_table(rows, _by_row(confounds, rows), conditions=conditions, best_of=best_of)
    table.loc[table.index[-1], "verdict"] = word = decided(table["verdict"].iloc[-1], trials)
    if len(table) == 1 and word != UNDECIDED:
        raise Skipped(NO_CONFOUNDS)
    return table


def other_columns(rows: Table, adjusted_for: Table, others: Others, best_of: int) -> Table:
    """Each column that is no confound: what it would do to the verdict, or why it is not tried."""
    table = trial_table(rows, _by_row(adjusted_for, rows), _by_row(others.tried, rows), best_of)
    left = Table({"column": [*others.not_tried], "not_tried": [*others.not_tried.values()]})
    return pd.concat([table, left], ignore_index=True)


def verdict_row(rows: Table, adjusted_for: Table, others: Others) -> dict:
    """The last row of `adjusted`, for any model."""
    row = adjusted_row(rows, _by_row(adjusted_for, rows), shuffles=1)
    return row | {"verdict": decided(row["verdict"], other_columns(rows, adjusted_for, others, 1))}


def delivery(rows: Table, adjusted_for: Table, conditions: Table | None, best_of: int) -> Table:
    """The verdict's row, with length, level and pausing adjusted for as well."""
    if conditions is None:
        raise Skipped(NO_AUDIO)
    more = conditions.set_index("recording")[DELIVERY].add_prefix("<").add_suffix(">")
    row = adjusted_row(rows, _by_row(adjusted_for.join(more), rows), shuffles=1, best_of=best_of)
    kept = ["auc", "adjusted_auc", "low", "high", "n_effective_positive", "n_effective_negative"]
    return Table([row], columns=kept)


def sites(rows: Table, site_values: pd.Series | None) -> Table:
    if site_values is None:
        raise Skipped("the corpus has no column with several sites.")
    return site_table(rows, site_values.reindex(rows["recording"]))


def added(rows: Table, demographics: Table) -> Table:
    table = Table() if demographics.empty else added_table(rows, _by_row(demographics, rows))
    if table.empty:
        raise Skipped("too few speakers have an age or a gender that differs from the others'.")
    return table.assign(beside=" and ".join(demographics))


def _by_row(columns: Table, rows: Table) -> Table:
    return columns.reindex(rows["recording"]).reset_index(drop=True)
