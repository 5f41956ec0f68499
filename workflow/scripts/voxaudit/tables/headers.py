"""Reading a table whose columns are not known beforehand."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

import pandas as pd

from voxaudit.errors import InputError
from voxaudit.tables.identity import can_name_people
from voxaudit.tables.users import (
    HEADER_WITHIN_ROWS,
    Reading,
    Rows,
    below_header,
    column_name,
    is_number,
    readings,
)

UNNAMED = "unnamed: 0"  # as pandas calls a first column with no header


def read_any_table(
    path: str | Path, sheet: str | None = None, hints: Collection[str] = ()
) -> pd.DataFrame:
    """As `read_user_table` gives it. The header is the row with the most of the `hints`."""
    found = headed(Path(path), sheet, hints)
    if len(found) > 1:
        sheets = " and ".join(repr(reading.sheet) for reading, _ in found)
        raise InputError(
            f"{path}: the sheets {sheets} could each be meant; hide all but one, or name one as "
            "`sheet` in the config."
        )
    return table_below(*found[0])


def headed(
    path: Path, sheet: str | None = None, hints: Collection[str] = ()
) -> list[tuple[Reading, int]]:
    """Each visible sheet that fits best, or the text at its likeliest separator, and its header."""
    hints = {*hints}
    visible = [reading for reading in readings(path, sheet) if not reading.hidden]
    hinted = [
        (_hinted(reading.rows, position, hints), reading, position)
        for reading in visible
        for position, row in enumerate(reading.rows[:HEADER_WITHIN_ROWS])
        if _filled(row) > 1
    ]
    if most := max((count for count, *_ in hinted), default=0):
        firsts = {id(r): (r, row) for count, r, row in reversed(hinted) if count == most}
        found = [*reversed(firsts.values())]
    else:
        found = [(each, row) for each in visible if (row := _header(each.rows)) is not None]
    if not found:
        raise InputError(f"{path}: it holds no table of two or more columns under a header row.")
    if found[0][0].sheet:
        return found
    return [min(found, key=lambda pair: (pair[1], -len(pair[0].rows[pair[1]])))]


def table_below(reading: Reading, position: int) -> pd.DataFrame:
    """Tables that stand side by side come one under another, with each row's number repeated."""
    header = [*reading.rows[position]]
    body = [row for row in reading.rows[position + 1 :] if _filled(row)]
    first = next(n for n, cell in enumerate(header) if cell.strip())
    left = [row[first - 1].strip() for row in body if len(row) >= first > 0]
    if any(cell and not is_number(cell) for cell in left):  # names, and no row numbers
        header[first - 1] = UNNAMED
    rows = [*reading.rows[:position], header, *reading.rows[position + 1 :]]

    name = column_name(header[first])
    starts = [n for n, cell in enumerate(header) if column_name(cell) == name]
    if len(starts) > 1 and can_name_people(name):
        parts = [
            below_header(reading._replace(rows=[row[start:stop] for row in rows]), position)
            for start, stop in pairwise([*starts, None])
        ]
        ids = pd.concat([part[name].drop_duplicates() for part in parts])
        if ids[ids != ""].is_unique:  # or else they are two halves of the same people's rows
            return pd.concat(parts).fillna("")
    return below_header(reading._replace(rows=rows), position)


def _hinted(rows: Rows, position: int, hints: Collection[str]) -> int:
    """A cell such as `PD` can equal a hint too, but then others in its column do."""
    near = [row for row in rows[: 2 * HEADER_WITHIN_ROWS] if row != rows[position]]
    return sum(
        column_name(cell) in hints and not any(row[n : n + 1] == [cell] for row in near)
        for n, cell in enumerate(rows[position])
    )


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header(rows: Rows) -> int | None:
    """The first row that is as full as most are. A title above it is emptier."""
    filled = [*map(_filled, rows)]
    usual = [count for count, _ in Counter(filter(None, filled)).most_common(1)]
    if not usual or usual[0] < 2 or sum(map(bool, filled)) < 2:
        return None
    # pandas and R leave the first column of a table without a header.
    return next(
        position
        for position, (row, count) in enumerate(zip(rows, filled, strict=True))
        if count > 1 and count + (not row[0].strip()) >= usual[0]
    )
