"""The one reader for tables that users supply, and parsers for their cells."""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.errors import InputError

MAX_TABLE_BYTES = 200_000_000
HEADER_WITHIN_ROWS = 50
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"}
LABELS = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}
GENDERS = {
    **dict.fromkeys(["f", "female", "woman"], "female"),
    **dict.fromkeys(["m", "male", "man"], "male"),
}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)

# Put after a file's last line. In a cell, it shows that an open quote swallowed the rows below.
END = "\x03"

Rows = list[list[str]]


class NoSuchHeader(InputError):
    """The table is readable, and lacks a required column."""


def column_name(header: str) -> str:
    """Headers match in any case and with stray spaces."""
    return unicodedata.normalize("NFC", " ".join(header.split()).lower())


def read_user_table(
    path: str | Path,
    required: Sequence[str],
    *,
    sheet: str | None = None,
    only: Collection[str] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx table as stripped text, indexed by the file's row numbers.

    The header is the first row that holds every `required` column. Columns come back under
    their `column_name`; `only` limits them to those named. Empty cells are "". In a workbook,
    `sheet` names the one to read; without it, the first that has the header is.
    """
    path = Path(path)
    wanted = {column_name(name) for name in required}
    closest: list[str] = []
    for rows in _readings(path, sheet):
        for position, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
            names = [column_name(cell) for cell in row]
            if wanted <= set(names):
                return _below_header(path, rows, position, only)
            if _likeness(names, wanted) > _likeness(closest, wanted):
                closest = names
    absent = ", ".join(repr(name) for name in sorted(wanted - set(closest)))
    found = ", ".join(name for name in closest if name)[:300] or "nothing"
    raise NoSuchHeader(f"{path}: no header row has the column {absent} (found: {found}); add it.")


def _likeness(names: list[str], wanted: set[str]) -> tuple[int, int]:
    return len(wanted.intersection(names)), sum(map(bool, names))


def _readings(path: Path, sheet: str | None) -> Iterator[Rows]:
    """Each way to see the file as rows: one for each sheet or for each delimiter."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: tables may hold {MAX_TABLE_BYTES:,} bytes at most.")
        if path.suffix.lower() in {".xlsx", ".xlsm"}:
            yield from _sheets(path, sheet)
            return
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            lines = io.StringIO(f"{text}\n{END}")
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            yield [row for row in rows if row != [END]]
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8' or xlsx.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path.") from error
    except (csv.Error, zipfile.BadZipFile, KeyError) as error:
        raise InputError(f"{path}: not a readable table ({error}); save it again.") from error


def _sheets(path: Path, sheet: str | None) -> Iterator[Rows]:
    import openpyxl  # slow to import, and most tables are text

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
            raise InputError(f"{path}: tables may unpack to {MAX_TABLE_BYTES:,} bytes at most.")
    with closing(openpyxl.load_workbook(path, data_only=True, read_only=True)) as book:
        pages = [page for page in book if sheet is None or column_name(page.title) == sheet.lower()]
        if not pages:
            raise InputError(f"{path}: no sheet is named {sheet!r} (found: {book.sheetnames}).")
        for page in pages:
            # One formatted cell far from the table would otherwise pad every row out to it.
            page.reset_dimensions()
            yield [_row_text(row) for row in page.iter_rows()]


def _row_text(row: Sequence[Any]) -> list[str]:
    last = max((i for i, cell in enumerate(row) if cell.value is not None), default=-1)
    return [_cell_text(cell) for cell in row[: last + 1]]


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7 shown as 007
    return "" if value is None else str(value)


def _below_header(
    path: Path, rows: Rows, position: int, only: Collection[str] | None
) -> pd.DataFrame:
    names = [column_name(cell) for cell in rows[position]]
    kept = [i for i, name in enumerate(names) if name and (only is None or name in only)]
    columns = [names[i] for i in kept]
    if repeated := sorted({name for name in columns if columns.count(name) > 1}):
        raise InputError(f"{path}: the column {repeated[0]!r} appears twice; rename one.")
    width = max(i for i, name in enumerate(names) if name) + 1
    body = {}
    for number, row in enumerate(rows[position + 1 :], start=position + 2):
        cells = [cell.strip() for cell in row] + [""] * (width - len(row))
        if only is None and any(cells[width:]):
            raise InputError(
                f"{path}, row {number}: more cells than the header has columns; "
                "quote any value that holds the separator."
            )
        if any(END in cell for cell in row):
            raise InputError(f"{path}, row {number}: a quote is never closed; close or remove it.")
        if any(cells):
            body[number] = [cells[i] for i in kept]
    table = pd.DataFrame(list(body.values()), index=list(body), columns=columns, dtype=str)
    # "é" has two spellings in Unicode, which must not make two people. Paths must match the disk.
    return table.apply(lambda cells: cells if cells.name == "path" else cells.str.normalize("NFC"))


def parse_number(text: str) -> float:
    """A number with a decimal point or comma; NaN for a missing one."""
    if text.lower() in MISSING:
        return math.nan
    plain = text.replace("−", "-")
    if not NUMBER.fullmatch(plain):
        raise ValueError(f"{text!r} is not a number")
    return float(plain.replace(",", "."))


def parse_label(text: str) -> int:
    """0 or 1, from 0/1, yes/no or true/false."""
    if text.lower() in LABELS:
        return LABELS[text.lower()]
    if NUMBER.fullmatch(text) and parse_number(text) in (0, 1):
        return int(parse_number(text))
    raise ValueError(f"{text!r} is not a label; use 0/1, yes/no or true/false")


def parse_gender(text: str) -> str | None:
    """`female` or `male` however spelled, any other word as it is, and None for a missing one."""
    if text.lower() in MISSING | {"unknown"}:
        return None
    if NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is a code with no key; write female or male")
    return GENDERS.get(text.lower(), text.lower())


def parse_column(
    table: pd.DataFrame, column: str, parse: Callable[[str], Any], path: str | Path
) -> pd.Series:
    """Apply a parser to a column. The first cell that it refuses is named with file and row."""
    values = {}
    for row, text in table[column].drop_duplicates().items():
        try:
            values[text] = parse(text)
        except ValueError as error:
            raise InputError(f"{path}, row {row}, column {column!r}: {error}.") from error
    return table[column].map(values)
