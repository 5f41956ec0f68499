"""A feature table's cells, from the forms in which openSMILE, pandas and R export one."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from voxaudit.errors import InputError
from voxaudit.tables.users import (
    HEADER_WITHIN_ROWS,
    WORKBOOKS,
    NoSuchHeader,
    Reading,
    below_header,
    column_name,
    place_of,
    read_user_table,
    readings,
)

# The first of these that a table has names its recordings. pandas and R give the last two to a
# column that they read with no header.
ID_COLUMNS = (
    *("recording", "recording_id", "file", "filename", "file_name", "path", "name", "id"),
    *("unnamed: 0", "...1"),
)
QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ARFF_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|\S+)", re.IGNORECASE)
ARFF_CELL = re.compile(rf"(?:^|,)\s*((?:{QUOTED})(?=\s*(?:,|$))|[^,]*)")


def read_export(path: str | Path) -> pd.DataFrame:
    """As `read_user_table` gives it, with the IDs under `recording`."""
    try:
        table = read_user_table(path, ["recording"])
        header = "recording"
    except NoSuchHeader as error:
        if (found := _without_our_header(Path(path))) is None:
            raise NoSuchHeader(
                f"{error} It holds each recording's ID or file, and can also be called "
                f"{', '.join(ID_COLUMNS[1:-2])}, or be a first column with no header."
            ) from error
        table, header = found
    # Exports that were joined end to end repeat their header.
    table = table[table[header].map(column_name) != header]
    if header != "recording":
        _require_names(table[header], place_of(table, path))
    ids = table[header].map(_unquoted).str.normalize("NFC")
    return table.drop(columns=header).assign(recording=ids)


def _without_our_header(path: Path) -> tuple[pd.DataFrame, str] | None:
    """The table, and the header of its IDs."""
    if (table := read_arff(path)) is not None:
        return next(((table, name) for name in ID_COLUMNS if name in table), None)
    seen = [reading for reading in readings(path) if not reading.hidden]
    tops = (row for reading in seen for row in reading.rows[:HEADER_WITHIN_ROWS])
    cells = {column_name(cell) for row in tops for cell in row}
    if name := next((name for name in ID_COLUMNS if name in cells), None):
        return read_user_table(path, [name]), name
    unnamed = [each for reading in seen if (each := _under_an_empty_cell(reading)) is not None]
    return (unnamed[0], ID_COLUMNS[-2]) if len(unnamed) == 1 else None


def _under_an_empty_cell(reading: Reading) -> pd.DataFrame | None:
    """The header is the first row with more than a title. The IDs stand left of its names."""
    for position, row in enumerate(reading.rows[:HEADER_WITHIN_ROWS]):
        if any(cell.strip() for cell in row[1:]):
            first = next(n for n, cell in enumerate(row) if cell.strip())
            if not first:
                return None
            rows = [*reading.rows]
            rows[position] = [*row[: first - 1], ID_COLUMNS[-2], *row[first:]]
            table = below_header(reading._replace(rows=rows), position)
            return table if (table[ID_COLUMNS[-2]] != "").any() else None
    return None


def _require_names(cells: pd.Series, place: str) -> None:
    """Row numbers would match the wrong recordings of a corpus that numbers its own."""
    if any(set(cells) == {*map(str, range(n, n + len(cells)))} for n in (0, 1)) and len(cells):
        raise InputError(
            f"{place}: no column is called `recording`, and the one that would stand for it "
            "holds row numbers; add the recordings' IDs, or if these are the IDs, head them "
            "`recording`."
        )
    if set(cells.map(_unquoted)) in ({"unknown"}, {"noname"}):
        raise InputError(
            f"{place}: every row has openSMILE's default name; run SMILExtract with `-instname` "
            "and each recording's ID."
        )


def _unquoted(cell: str) -> str:
    """A backslash before anything but a quote, a percent sign or itself is a Windows path's."""
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"""\\(['"%\\])""", r"\1", cell[1:-1]).strip()
    return cell


def read_arff(path: Path) -> pd.DataFrame | None:
    """None for any other kind of table."""
    first = None if path.suffix.lower() in WORKBOOKS else next(readings(path))
    return _arff(path) if first and _is_arff(first) else None


def _is_arff(reading: Reading) -> bool:
    starts = (row[0].strip().lower() for row in reading.rows if row)
    return next((s for s in starts if s and s[0] != "%"), "").startswith("@relation")


def _arff(path: Path) -> pd.DataFrame:
    """By content, since openSMILE writes ARFF under any name. SciPy reads none that holds text."""
    names: list[str] = []
    rows: list[list[str]] = []
    header = None
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").split("\n"), start=1):
        line, cells = line.strip(), []
        if header is None and (attribute := ARFF_ATTRIBUTE.match(line)):
            names.append(_unquoted(attribute[1]))
        elif header is None and names and line.lower().startswith("@data"):
            header, cells = number - 1, names
        elif header is not None and line and not line.startswith("%"):
            cells = _arff_cells(line, names, f"{path}, row {number}")
        rows.append(cells)
    if header is None:
        raise InputError(f"{path}: this ARFF file has no `@attribute` or no `@data`; export it.")
    return below_header(Reading(str(path), rows), header)


def _arff_cells(line: str, names: Sequence[str], place: str) -> list[str]:
    if line.startswith(("{", "@")):
        raise InputError(f"{place}: sparse or joined ARFF files cannot be read; export a CSV.")
    if len(cells := ARFF_CELL.findall(line)) != len(names):
        raise InputError(
            f"{place}: it has {len(cells)} values for {len(names)} attributes; export it again."
        )
    return [*map(_unquoted, cells)]
