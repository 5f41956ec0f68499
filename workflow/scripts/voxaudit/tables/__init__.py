"""Reading and writing voxaudit's own TSV and JSON files."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

TEXT_COLUMNS = (
    *("recording", "speaker", "task", "feature", "layer", "setting", "digest"),
    *("attribute", "group", "group_a", "group_b", "file", "cause", "reason", "fault"),
    *("corpus", "left_out", "main", "external", "revision", "positive_class"),
)
# Spreadsheets run text that starts like a formula. An apostrophe stops them, and is taken off
# again on reading. Negative numbers need none.
FORMULA = re.compile(r"^(?!-(?:[\d.]+(?:e[+-]?\d+)?|inf)$)(?='*[=+@-])")
GUARD = re.compile(r"^'(?='*[=+@-])")


def write_table(table: pd.DataFrame, path: str | Path, separator: str = "\t") -> None:
    """Write a TSV without the index. Missing values are empty cells."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    _replace(table, FORMULA, "'").to_csv(path, sep=separator, index=False, lineterminator="\n")


def read_table(path: str | Path, text: Collection[str] | bool = ()) -> pd.DataFrame:
    """Read what `write_table` wrote. Only an empty cell is missing.

    IDs, names and the columns in `text` stay text; `text=True` keeps every column so.
    """
    types = str if text is True else dict.fromkeys([*TEXT_COLUMNS, *(text or ())], str)
    table = pd.read_csv(
        path,
        sep="\t",
        dtype=types,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
    )
    return _replace(table, GUARD, "")


def _replace(table: pd.DataFrame, pattern: re.Pattern[str], replacement: str) -> pd.DataFrame:
    def replace(value: Any) -> Any:
        return pattern.sub(replacement, value, count=1) if isinstance(value, str) else value

    table = table.copy()
    for name, dtype in table.dtypes.items():
        if not pd.api.types.is_numeric_dtype(dtype) and table[name].notna().any():
            table[name] = table[name].map(replace)
    return table.rename(columns=replace)


def write_json(value: Any, path: str | Path) -> None:
    """Whole or not at all: the Snakefile reads these before it knows that a job was killed."""
    partial = Path(path).with_suffix(".partial")
    partial.write_text(json.dumps(value, indent=1) + "\n", encoding="utf-8")
    partial.replace(path)


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))
