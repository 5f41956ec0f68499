"""Pieces that display tables are built from."""

import math

import pandas as pd

from voxaudit.report.output import MISSING, number


def percent(value: float) -> str:
    return MISSING if pd.isna(value) else number(100 * value)


def with_interval(
    table: pd.DataFrame,
    value: str,
    low: str = "low",
    high: str = "high",
    *,
    points: bool = False,
    chance: float = 0.5,
) -> pd.Series:
    """Cells such as `0.73 [0.56, 0.87]`, or the same in percentage points."""
    scale, digits = (100, 0) if points else (1, 2)

    def cell(*values: float) -> str:
        if pd.isna(values[0]):
            return MISSING
        texts = [number(scale * v, digits) for v in values]
        if not points and not pd.isna(values[1]):
            texts[1] = _lower_limit(values[1], chance)
        return "{} [{}, {}]".format(*texts)

    cells = list(map(cell, table[value], table[low], table[high]))
    return pd.Series(cells, table.index, dtype=str)


def spread(names: dict[str, pd.Series], columns: pd.Series, cells: pd.Series) -> pd.DataFrame:
    """A pivot that keeps rows and columns in the order in which they come."""
    rows: dict[tuple, dict[str, str]] = {}
    for *key, column, cell in zip(*names.values(), columns, cells, strict=True):
        rows.setdefault(tuple(key), dict(zip(names, key, strict=True)))[column] = cell
    return pd.DataFrame(rows.values()).fillna(MISSING)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3)


def p_is(p: float) -> str:
    """Such as `p = 0.020` or `p < 0.001`."""
    return f"p {'= ' * int(p >= 0.001)}{p_value(p)}"


def estimate(row: pd.Series, value: str = "value") -> str:
    """A proportion with its interval, such as `81% (95% interval 72 to 88)`."""
    low, high = (number(100 * row[end], 0) for end in ("low", "high"))
    return f"{row[value]:.0%} (95% interval {low} to {high})"


def auc_estimate(row: pd.Series, value: str = "value") -> str:
    return f"{row[value]:.2f} (95% interval {_lower_limit(row['low'])} to {row['high']:.2f})"


def correlation(row: pd.Series, value: str = "value") -> str:
    low, high = _lower_limit(row["low"], 0), number(row["high"], 2)
    return f"{number(row[value], 2)} (95% interval {low} to {high})"


def _lower_limit(low: float, chance: float = 0.5) -> str:
    """With enough digits that one above chance never reads as chance."""
    digits = next((n for n in range(2, 9) if round(low, n) > chance), 2) if low > chance else 2
    return number(low, digits)


def in_units(value: float, *others: float) -> str:
    """A value in a score's own unit, to three figures of the largest among it and `others`."""
    largest = max((abs(each) for each in (value, *others) if math.isfinite(each)), default=0)
    return number(value, min(4, max(0, 2 - math.floor(math.log10(largest or 1)))))


def _in_units_together(*values: float) -> list[str]:
    return [in_units(value, *values) for value in values]


def amount(row: pd.Series) -> str:
    """Such as `12.9 (95% interval 11.6 to 14.3)`."""
    return "{} (95% interval {} to {})".format(*_in_units_together(*row[["value", "low", "high"]]))


def with_units(table: pd.DataFrame, value: str, low: str = "low", high: str = "high") -> pd.Series:
    """Cells such as `12.9 [11.6, 14.3]`."""
    rows = table[[value, low, high]].to_numpy(dtype=float)
    cells = pd.Series(
        ["{} [{}, {}]".format(*_in_units_together(*row)) for row in rows], table.index
    )
    return cells.astype(str).where(table[value].notna(), MISSING)


def difference(row: pd.Series, name: str) -> str:
    """Of two AUCs, such as `0.04 (95% interval −0.01 to 0.09)`."""
    value, low, high = (number(row[f"{name}{end}"], 2) for end in ("", "_low", "_high"))
    return f"{value} (95% interval {low} to {high})"


def change(value: float, low: float, high: float) -> str:
    """A difference of proportions with its interval, such as `+4 points (−2 to +9)`."""
    points = (number(100 * part, 0, signed=True) for part in (value, low, high))
    return "{} points ({} to {})".format(*points)
