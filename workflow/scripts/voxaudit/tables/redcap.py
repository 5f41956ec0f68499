"""A REDCap export, which spreads a person over a row for each event and repeated form."""

from collections.abc import Sequence

import pandas as pd

# As the raw export and the one with labels name them.
EVENT = ("redcap_event_name", "event name")
FORM = ("redcap_repeat_instrument", "repeat instrument")
INSTANCE = ("redcap_repeat_instance", "repeat instance")


def record_column(table: pd.DataFrame) -> str | None:
    """The person's ID, which REDCap puts first. None for any other table."""
    # Any table can have an `Event name`, but REDCap's comes second.
    if not {EVENT[0], *FORM, *INSTANCE} & {*table} and EVENT[1] not in table.columns[1:2]:
        return None
    return next((name for name in ("record_id", "record id") if name in table), table.columns[0])


def flattened(table: pd.DataFrame, keys: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The rows of the forms that fill one of the columns `keys`, completed from the other rows.

    A field comes from the same person's same event, or else from their other events if this one
    never has it. Also returns notes on what was done.
    """
    record = record_column(table)
    if record is None:
        return table, []
    person, (event, form) = table[record], (_column(table, names) for names in (EVENT, FORM))
    cells = table.mask(table == "")
    own = cells.filter(keys).notna().any(axis=1).groupby([event, form]).transform("any")
    if own.all() or not own.any():
        return table, []
    table, several = table.copy(), []
    for name in table.columns.difference([*keys, *EVENT, *FORM, *INSTANCE], sort=False):
        filled = cells[name].notna()
        # An empty field of the row's own form is a missing value, and stays one.
        wanted = own & ~filled.groupby([event, form]).transform("any")
        in_event = filled.groupby(event).transform("any")
        for takers, by in ((wanted & in_event, [person, event]), (wanted & ~in_event, [person])):
            found = cells[name].groupby(by)
            clear = found.transform("nunique") <= 1
            table[name] = table[name].mask(takers & clear, found.transform("first").fillna(""))
            several += [name] * bool((takers & ~clear).any())
    notes = [
        f"the table is a REDCap export, so {own.sum()} rows are recordings, and the other "
        f"{(~own).sum()} give the rest of what is known about each person"
    ]
    notes += [
        f"`{name}` counts as missing where a person has several values of it on other forms"
        for name in dict.fromkeys(several)
    ]
    return table[own], notes


def _column(table: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    return next((table[name] for name in names if name in table), pd.Series("", table.index))
