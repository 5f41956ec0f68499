"""The one reader for tables that users supply, and parsers for their cells."""

import csv
import difflib
import io
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from voxaudit.errors import InputError
from voxaudit.tables.workbooks import UNCOMPUTED, read_sheets, sheet_place

MAX_TABLE_BYTES = 200_000_000
HEADER_WITHIN_ROWS = 50
WORKBOOKS = (".xlsx", ".xlsm")
OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"}
# How R, pandas and spreadsheets write a missing value. "None" and "-" can be real answers.
NO_GROUP = {"", "na", "n/a", "#n/a", "nan", "null"}
LABELS = {"yes": 1, "y": 1, "true": 1, "no": 0, "n": 0, "false": 0}
GENDERS = {
    **dict.fromkeys(["f", "female", "females", "woman", "women"], "female"),
    **dict.fromkeys(["m", "male", "males", "man", "men"], "male"),
}
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)
PUNCTUATION = re.compile(r"[\s_.,;:!'\"`´‘’“”()\[\]\x00-\x1f\u200b-\u200d\ufeff-]+")

# Put after a file's last line. In a cell, it shows that an open quote swallowed the rows below.
END = "\x03"

Rows = list[list[str]]


class Reading(NamedTuple):
    """One way to see a file as rows: a sheet, or the text split at one separator."""

    place: str
    rows: Rows
    sheet: str = ""
    hidden: bool = False


class NoSuchHeader(InputError):
    """The table is readable, and lacks a required column."""


def column_name(header: str) -> str:
    """Headers match in any case and with stray spaces."""
    return unicodedata.normalize("NFC", " ".join(header.split()).lower())


def spelling(text: str) -> str:
    """A category's name without its case, its spaces, and the punctuation that means nothing."""
    word = unicodedata.normalize("NFKC", text).casefold()

    def meaningful(marks: re.Match[str]) -> str:
        before, after = word[: marks.start()][-1:], word[marks.end() :][:1]
        if before.isdigit() and after.isdigit():
            return marks[0].strip() or " "
        sign = "-" in marks[0] and not (before and after.isalpha())  # as in `A-` and `SNR -5`
        point = marks[0][-1] if after.isdigit() and not before.isalpha() else ""
        return "-" * sign + point * (point in ".,")

    return PUNCTUATION.sub(meaningful, word) or word


def read_user_table(
    path: str | Path,
    required: Sequence[str | tuple[str, ...]],
    *,
    sheet: str | None = None,
    only: Collection[str] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV or xlsx table as stripped text, indexed by the file's row numbers.

    The header is the first row that holds every `required` column, where a tuple gives the names
    that one may have. Columns come back under their `column_name`; `only` limits them to those
    named. Empty cells are "". In a workbook, `sheet` names the one to read; without it, one
    visible sheet must have the header.
    """
    choices = [(each,) if isinstance(each, str) else each for each in required]
    wanted = [[column_name(name) for name in names] for names in choices]
    found: list[tuple[Reading, int]] = []
    closest: list[str] = []
    place = str(path)
    for reading in readings(Path(path), sheet):
        for position, row in enumerate(reading.rows[:HEADER_WITHIN_ROWS]):
            names = [column_name(cell) for cell in row]
            if not _absent(names, wanted):
                found.append((reading, position))
                break
            if not reading.hidden and _likeness(names, wanted) > _likeness(closest, wanted):
                closest, place = names, reading.place
        if found and not reading.sheet:
            break
    if found:
        return below_header(*_the_visible_one(found, path), only)
    absent = ", ".join(map(repr, _absent(closest, wanted)))
    seen = ", ".join(name for name in closest if name)[:300] or "nothing"
    raise NoSuchHeader(f"{place}: no header row has the column {absent} (found: {seen}); add it.")


def place_of(table: pd.DataFrame, path: str | Path) -> str:
    """For a message about a table that was read from `path`: the file, with any sheet."""
    return table.attrs.get("place", str(path))


def _the_visible_one(found: list[tuple[Reading, int]], path: str | Path) -> tuple[Reading, int]:
    visible = [(reading, position) for reading, position in found if not reading.hidden]
    if len(visible) == 1:
        return visible[0]
    if not visible:
        raise InputError(f"{found[0][0].place}: only this hidden sheet has the columns; unhide it.")
    sheets = " and ".join(
        f"{reading.sheet!r} ({sum(map(any, reading.rows[position + 1 :]))} rows)"
        for reading, position in visible
    )
    raise InputError(
        f"{path}: the sheets {sheets} each have the columns; hide all but one, or for a manifest "
        "name one as `sheet` in the config."
    )


def _absent(names: list[str], wanted: list[list[str]]) -> list[str]:
    return sorted({choices[0] for choices in wanted if set(choices).isdisjoint(names)})


def _likeness(names: list[str], wanted: list[list[str]]) -> tuple[int, int]:
    return -len(_absent(names, wanted)), sum(map(bool, names))


def readings(path: Path, sheet: str | None = None) -> Iterator[Reading]:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise InputError(f"{path}: tables may hold {MAX_TABLE_BYTES:,} bytes at most.")
        if path.suffix.lower() in WORKBOOKS:
            yield from _sheets(path, sheet)
            return
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in ",;\t":
            lines = io.StringIO(f"{text}\n{END}")
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            yield Reading(str(path), [row for row in rows if row != [END]])
    except UnicodeDecodeError as error:
        other = path.suffix.lower() in OTHER_WORKBOOKS
        cause = f"{path.suffix} workbooks cannot be read" if other else "not UTF-8 text"
        raise InputError(f"{path}: {cause}; save it as 'CSV UTF-8' or xlsx.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path.") from error
    except csv.Error as error:
        raise InputError(f"{path}: not a readable table ({error}); save it again.") from error


def _sheets(path: Path, name: str | None) -> list[Reading]:
    sheets = read_sheets(path, MAX_TABLE_BYTES)
    named = [s for s in sheets if name is None or column_name(s.name) == column_name(name)]
    if not named:
        raise InputError(f"{path}: no sheet is named {name!r} (found: {[s.name for s in sheets]}).")
    return [
        Reading(sheet_place(path, s.name), s.rows, s.name, s.hidden and not name) for s in named
    ]


def below_header(
    reading: Reading, position: int, only: Collection[str] | None = None
) -> pd.DataFrame:
    path, rows = reading.place, reading.rows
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
        if uncomputed := [names[i] for i in kept if cells[i] == UNCOMPUTED]:
            raise InputError(
                f"{path}, row {number}, column {uncomputed[0]!r}: its formula has no stored "
                "value; open the workbook in a spreadsheet program and save it."
            )
        if any(cells):
            body[number] = [cells[i] for i in kept]
    table = pd.DataFrame(list(body.values()), index=list(body), columns=columns, dtype=str)
    # "é" has two spellings in Unicode, which must not make two people. Paths must match the disk.
    table = table.apply(lambda cells: cells if cells.name == "path" else cells.str.normalize("NFC"))
    table.attrs["place"] = path
    return table


def parse_number(text: str) -> float:
    """A number with a decimal point or comma; NaN for a missing one."""
    if text.lower() in MISSING:
        return math.nan
    plain = text.replace("−", "-")
    if not NUMBER.fullmatch(plain):
        raise ValueError(f"{text!r} is not a number")
    return float(plain.replace(",", "."))


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text.replace("−", "-")))


def numbers(cells: pd.Series) -> pd.Series:
    """NaN for a cell that holds none."""
    values = {text: parse_number(text) for text in cells.unique() if is_number(text)}
    return cells.map(values).astype(float)


def parse_label(text: str) -> int:
    """0 or 1, from 0/1, yes/no or true/false."""
    if (word := spelling(text)) in LABELS:
        return LABELS[word]
    if NUMBER.fullmatch(word) and parse_number(word) in (0, 1):
        return int(parse_number(word))
    raise ValueError(f"{text!r} is not a label; use 0/1, yes/no or true/false")


def parse_gender(text: str) -> str | None:
    """`female` or `male` however spelled, any other word as it is, and None for a missing one."""
    if text.lower() in MISSING or spelling(text) == "unknown":
        return None
    if NUMBER.fullmatch(text):
        raise ValueError(
            f"{text!r} is a code with no key; give the codes as `female` and `male` in the config, "
            "or with --female and --male"
        )
    word = "".join(filter(str.isalnum, spelling(text)))
    if word not in GENDERS and (
        near := difflib.get_close_matches(word, ["female", "male"], 1, 0.8)
    ):
        raise ValueError(f"{text!r} looks like a slip for {near[0]}; correct it")
    return GENDERS.get(word, text.lower())


def parse_column(
    table: pd.DataFrame, column: str, parse: Callable[[str], Any], path: str | Path
) -> pd.Series:
    """Apply a parser to a column. The first cell that it refuses is named with file and row."""
    values = {}
    for row, text in table[column].drop_duplicates().items():
        try:
            values[text] = parse(text)
        except ValueError as error:
            place = f"{place_of(table, path)}, row {row}, column {column!r}"
            raise InputError(f"{place}: {error}.") from error
    return table[column].map(values)
