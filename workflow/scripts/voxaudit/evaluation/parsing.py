"""A source's text as outcomes, subgroups and confounds."""

import difflib
import math
from collections.abc import Sequence

import pandas as pd

from voxaudit.corpora.attributes import MAX_GROUPS, age_groups
from voxaudit.corpora.roles import is_code, site_column
from voxaudit.errors import InputError
from voxaudit.evaluation.sources import Source
from voxaudit.stats.groups import attribute_columns, thirds
from voxaudit.tables.columns import OUTCOME
from voxaudit.tables.groups import as_groups
from voxaudit.tables.people import gender_parser, parse_speaker
from voxaudit.tables.users import (
    MISSING,
    NUMBER,
    column_name,
    parse_column,
    parse_label,
    parse_number,
)

MAX_UNBINNED = 10
AGE_CUTOFF = 65


def outcomes(source: Source) -> pd.DataFrame:
    """`truth` and `predicted`, and any `score`, `speaker`, `repeat` and `fold`."""
    table, path = source.table, source.place
    if source.scored:
        raise InputError(f"{path}: its `truth` is a score, which only `voxaudit evaluate` takes.")
    frame = {name: parse_column(table, name, parse_label, path) for name in OUTCOME}
    if frame["truth"].nunique() < 2:
        raise InputError(f"{path}: 'truth' must hold both classes; add patients and controls.")
    if "score" in table and parse_column(table, "score", parse_number, path).notna().any():
        frame["score"] = parse_column(table, "score", _parse_score, path)
    return _with_ids(frame, source)


def estimates(source: Source) -> pd.DataFrame:
    """The same for a score, which `predicted` estimates."""
    frame = {name: parse_column(source.table, name, _parse_score, source.place) for name in OUTCOME}
    if frame["truth"].nunique() < 3:
        raise InputError(f"{source.place}: a score needs three different values in 'truth'.")
    return _with_ids(frame, source)


def _with_ids(frame: dict[str, pd.Series], source: Source) -> pd.DataFrame:
    table, path = source.table, source.place
    for name in ("speaker", "repeat", "fold"):
        if name in table:
            frame[name] = parse_column(table, name, _parse_id, path)
    if "speaker" in table:
        parse_column(table, "speaker", parse_speaker, path)
    return pd.DataFrame(frame)


def attributes(source: Source, by: Sequence[str]) -> pd.DataFrame:
    """The columns behind `by`, as groups, and named as they are spelled there."""
    columns = {}
    for attribute in by:
        whole = column_name(attribute) in source.table
        for name in [attribute] if whole else attribute_columns(attribute, []):
            columns[name] = _groups(source, column_name(name))
    return pd.DataFrame(columns, index=source.table.index)


def people(source: Source) -> pd.DataFrame:
    """The table with `gender` and `age` as a corpus's recordings have them."""
    table = source.table.replace("", None).assign(gender=None, age=math.nan)
    if "gender" in source.table:
        table["gender"] = _groups(source, "gender")
    if "age" in source.table and not source.table["age"].equals(source.table.get("age_group")):
        table["age"] = parse_column(source.table, "age", parse_number, source.place)
    return table


def default_groups(source: Source) -> list[str]:
    filled = [name for name, cells in source.table.items() if cells.ne("").any()]
    names = ["gender" if "gender" in filled else "sex", "age_group"]
    names = [name for name in names if name in filled or name.removesuffix("_group") in filled]
    site = site_column(filled)
    return [*names, site] if site and 1 < _groups(source, site).nunique() <= MAX_GROUPS else names


def _parse_score(text: str) -> float:
    score = parse_number(text)
    if math.isnan(score):
        raise ValueError("the score is missing; score every row or remove the column")
    return score


def _parse_id(text: str) -> str:
    if not text:
        raise ValueError("the cell is empty; fill it in every row")
    return text


def _groups(source: Source, column: str) -> pd.Series:
    table, path = source.table, source.place
    if column == "age_group" and column not in table and "age" in table:
        return age_groups(parse_column(table, "age", parse_number, path), AGE_CUTOFF)
    if column not in table:
        nearest = difflib.get_close_matches(column, list(table.columns), n=3, cutoff=0)
        raise InputError(
            f"{path}: no column is named {column!r}; correct --by (nearest: {', '.join(nearest)})."
        )
    if column == "gender" or (column == "sex" and not any(map(NUMBER.fullmatch, table[column]))):
        return as_groups(
            parse_column(table, column, gender_parser(table[column]), path).astype("str")
        )
    groups = as_groups(table[column])
    values = [text for text in groups.cat.categories if text.lower() not in MISSING]
    numeric = all(NUMBER.fullmatch(text.replace("−", "-")) for text in values)
    if numeric and len(values) > MAX_UNBINNED and not is_code(column):
        numbers = parse_column(table, column, parse_number, path)
        return thirds(numbers, numbers.groupby(table.get("speaker", table.index)).mean())
    return groups
