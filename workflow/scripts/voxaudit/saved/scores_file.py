"""Writing scores to a file, which may take the place of another only if nothing is lost."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from voxaudit.errors import InputError
from voxaudit.tables import write_table

NUMBERS = ("score", "predicted", "risk", "risk_prevalence", "flagged")
WHOSE = ("speaker", "visit", "task")  # from a model of several tasks
COLUMNS = ("recording", "path", *NUMBERS, "warnings", "fault", "data")
ROUNDING = 1e-6


def earlier_scores(out: Path) -> pd.DataFrame:
    """The rows that `out` holds, less those with only a fault. Any other content is refused."""
    if not out.is_dir() and not (out.is_file() and out.stat().st_size):
        return pd.DataFrame()
    try:
        table = _read(out)
    except (OSError, ValueError):
        table = pd.DataFrame()
    if not {"recording", "path", "predicted", "warnings", "fault"} <= {*table}:
        raise InputError(f"{out}: it exists, and holds no scores of ours; choose another --out.")
    ours = (*COLUMNS, *WHOSE) if {"speaker", "task"} <= {*table} else COLUMNS
    if added := [name for name in table if name not in ours]:
        raise InputError(f"{out}: its column {added[0]!r} would be lost; choose another --out.")
    return table[(table["fault"] == "") | table.filter([*NUMBERS, "warnings"]).ne("").any(axis=1)]


def write_scores(table: pd.DataFrame, out: Path) -> None:
    """Whole or not at all."""
    try:
        if out.exists() and not out.is_file():  # such as /dev/stdout
            write_table(table, out, _separator(out))
            return
        target = out.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
            write_table(table, draft := Path(folder, out.name), _separator(out))
            _require_kept(earlier_scores(out), _read(draft), out)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}; choose another --out.") from error


def _require_kept(earlier: pd.DataFrame, new: pd.DataFrame, out: Path) -> None:
    rows: dict[tuple[str, str], list[dict[str, str]]] = {}
    for row in new.to_dict("records"):
        rows.setdefault((row["recording"], row["path"]), []).append(row)
    for row in earlier.to_dict("records"):
        if not any(
            all(_is_kept(name, cell, again.get(name, "")) for name, cell in row.items())
            for again in rows.get((row["recording"], row["path"]), [])
        ):
            raise InputError(
                f"{out}: its row for {row['recording']!r} would be lost or changed, so nothing "
                "was written; choose another --out, or remove the file."
            )


def _is_kept(column: str, earlier: str, new: str) -> bool:
    if earlier in ("", new):
        return True
    before, after = pd.to_numeric([earlier, new], errors="coerce")
    return column in NUMBERS and bool(np.isclose(before, after, rtol=ROUNDING, atol=ROUNDING))


def _read(path: Path) -> pd.DataFrame:
    """Every cell as it is written."""
    return pd.read_csv(path, sep=_separator(path), dtype=str, keep_default_na=False).fillna("")


def _separator(path: Path) -> str:
    return "," if path.suffix.lower() == ".csv" else "\t"
