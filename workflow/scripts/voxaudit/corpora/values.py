"""The cells that a config picks with `positive`, `negative` or `where`.

Words match in any spelling, and numbers by value, so `01` is `1.0`. A code for a missing value is
in no range, and an empty label is never a control's.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.people import Doubt, some
from voxaudit.tables.users import LABELS, column_name, is_number, numbers, parse_number, spelling

MAX_LISTED = 12


def matches(cells: pd.Series, wanted: Any, key: str) -> tuple[pd.Series, list[Doubt]]:
    """`wanted` is a value, a list of them, or a range with `at_least` and `under`."""
    if isinstance(wanted, Mapping):
        low, high = float(wanted.get("at_least", "-inf")), float(wanted.get("under", "inf"))
        return numbers(cells).between(low, high, inclusive="left") & ~is_missing_code(cells), []
    values = {meaning(str(v)): v for v in (wanted if isinstance(wanted, list) else [wanted])}
    meanings = cells.map({text: meaning(text) for text in cells.unique()})
    absent = [repr(values[word]) for word in values.keys() - set(meanings)]
    doubt = Doubt(f"`{key}` names a value that no row has", some(sorted(absent)))
    return meanings.isin(values), [doubt] * bool(absent)


def held(cells: pd.Series) -> str:
    """A column's values, the commonest first, each with its count of rows."""
    return some((f"{text!r} ({n})" for text, n in cells.value_counts().items()), MAX_LISTED)


def distinct(cells: pd.Series) -> int:
    return len(set(map(meaning, cells.unique())))


def meaning(text: str) -> str:
    """YAML reads `yes` as True and `01` as 1, and a table may have 1.0 for that."""
    word = spelling(column_name(text))
    if word in LABELS:
        return ["no", "yes"][LABELS[word]]
    if word.isdecimal():  # a long ID would not survive as a float
        return word.lstrip("0") or "0"
    return f"{parse_number(word):.15g}" if is_number(word) else word
