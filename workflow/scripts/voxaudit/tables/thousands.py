"""Numbers with a mark between their thousands, which could pass for a decimal mark."""

from collections.abc import Collection

import pandas as pd

from voxaudit.tables.users import NUMBER

SPACES = " '’\u00a0\u202f\u2009"


def ungrouped(table: pd.DataFrame, spared: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    """The table without such marks, but in the `spared` columns; and notes on what was done.

    `1,377` is 1377 if other cells show that the decimal mark is the point, or its column has 950.
    """
    names = [name for name in table if name not in spared]
    decimal = {mark for mark in ",." if any(_has_decimals(table[name], mark) for name in names)}
    table, notes = table.copy(), []
    for name in names:
        for marks, other in ((",", "."), (".", ","), (SPACES, ".,")):
            cells = table[name]
            grouped = cells.str.fullmatch(rf"{_grouped(marks)}([{other}]\d+)?")
            if not grouped.any() or (marks != SPACES and _has_decimals(cells, marks)):
                continue
            unclear = cells[grouped].str.fullmatch(NUMBER.pattern).all()
            hundreds = marks not in decimal and cells.str.fullmatch(r"[1-9]\d\d").any()
            if not unclear or decimal == {other} or hundreds:
                table[name] = cells.mask(grouped, cells.str.replace(f"[{marks}]", "", regex=True))
                notes.append(f"the marks in the numbers of `{name}` are taken to divide thousands")
                break
            if marks == "," and marks not in decimal:
                notes.append(f"the commas in the numbers of `{name}` are taken as decimal commas")
    return table, notes


def _grouped(marks: str) -> str:
    return rf"-?[1-9]\d{{0,2}}([{marks}]\d{{3}})+"


def _has_decimals(cells: pd.Series, mark: str) -> bool:
    marked = cells[cells.str.fullmatch(rf"-?\d*[{mark}]\d+")]
    return not marked.str.fullmatch(_grouped(mark)).all()
