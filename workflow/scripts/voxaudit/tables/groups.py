"""Turning a column that people typed into groups."""

import math

import pandas as pd

from voxaudit.tables.people import m_is_ambiguous
from voxaudit.tables.users import GENDERS, LABELS, NO_GROUP, NUMBER, parse_number, spelling


def as_groups(cells: pd.Series) -> pd.Series:
    """A categorical in which spellings of one value are one group, named by the commonest.

    Numbers come in numeric order, then words in alphabetical order.
    """
    values = single_spaced(cells.mask(cells.str.lower().isin(NO_GROUP)).astype("str"))
    # pandas saves a column of whole numbers as 1.0 once it has an empty cell.
    values = values.str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)
    meanings = values.map({text: spelling(text) for text in values.dropna().unique()}).astype("str")
    meanings = meanings.str.replace(r"^([+-]?\d*),(\d+)$", r"\1.\2", regex=True)
    spelled = set(meanings.dropna())
    if (cells.name == "sex" and not m_is_ambiguous(values)) or spelled <= GENDERS.keys():
        # In a column of other words too, `M` could as well be a size or a site.
        values = meanings = meanings.replace(GENDERS)
    elif spelled <= {*LABELS, "0", "1"}:
        meanings = meanings.replace({word: str(value) for word, value in LABELS.items()})
    counts = pd.DataFrame({"meaning": meanings, "name": values}).value_counts(sort=False)
    names = counts.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
    values = meanings.map(names.groupby("meaning")["name"].first()).astype("str").rename(cells.name)
    levels = sorted(
        values.dropna().unique(),
        key=lambda text: (parse_number(text) if NUMBER.fullmatch(text) else math.inf, text),
    )
    return values.astype(pd.CategoricalDtype(levels))


def single_spaced(cells: pd.Series) -> pd.Series:
    """A doubled or non-breaking space cannot be seen, and so must not make another value."""
    return cells.map(lambda text: " ".join(text.split()), na_action="ignore").astype("str")
