"""Cells that stand for a missing value, such as -99 or `#NULL!`, told from honest ones."""

import re
from collections.abc import Iterable

import pandas as pd

from voxaudit.tables.identity import SOURCE
from voxaudit.tables.people import SPREADSHEET_ERROR, Doubt, some
from voxaudit.tables.users import NO_GROUP, numbers

# As SPSS, Stata, SAS, pandas and databases export one.
NO_VALUE = re.compile(rf"{SPREADSHEET_ERROR}|\.[a-z]?|\?+|<na>|\\n|n\.a\.|missing")
# Among words these are answers. The short ones are REDCap's.
NO_NUMBER = re.compile(
    r"unk(nown)?|refused|declined|(do not|don['’]?t) know|not (known|done|asked|available|"
    r"applicable|recorded|assessed|measured|reported)|n[./]?[dkr]\.?|ni|asku|nask|navu?|--+|[–—]"
)
CODE = re.compile(r"(-[1-9]|-?([789]|66+|77+|88+|9+[6789]|99+[.,]9+))([.,]0+)?")
NINES = re.compile(r"-?9+(\.9+)?")
NEVER_NEGATIVE = re.compile(
    r"(?!.*(change|diff|delta|gain|loss|(?<![a-z])z))(.*[^a-z])?(age|weight|height|bmi|educ[a-z]*|"
    r"sex|gender|duration|mmse|moca|phq|gad|ham.?d|bdi|madrs|vhi|rsi|updrs|cdr|grbas)([^a-z].*)?"
)
# One person can have 99 of these, however far below the others are.
REACHES_99 = re.compile(r"(.*[^a-z])?(age|weight|height|iq|percent[a-z]*|pct)([^a-z].*)?|.*%.*")
# A code is shared by this many people, and by so many times as many as any value near it.
PILE, NEIGHBOURS = 5, 10
MAX_NAMED = 10


def is_missing_code(
    cells: pd.Series, speakers: pd.Series | None = None, *, piles: bool = True
) -> pd.Series:
    """A number such as 99 is a code only if it is out of the column's scale, or people pile on it.

    Rows of one of the `speakers` count once.
    """
    text = cells.str.lower().str.replace("−", "-")
    words, unnumbered, like_code = (text.str.fullmatch(p) for p in (NO_VALUE, NO_NUMBER, CODE))
    if not (unnumbered | like_code).any():
        return words
    values = numbers(cells)
    worded = (values.isna() & ~(words | unnumbered | text.isin(NO_GROUP))).sum()
    if values.count() > worded:
        words |= unnumbered
    people = (cells.index.to_series() if speakers is None else speakers).groupby(values).nunique()
    candidates = set(values[like_code])
    codes = _out_of_scale(list(people.index), candidates, str(cells.name), among_words=worded > 0)
    if piles:
        others = people.drop(codes)
        codes += [value for value in candidates.difference(codes) if _is_pile(value, others)]
    return words | values.isin(codes)


def without_codes(table: pd.DataFrame, columns: Iterable[str]) -> tuple[pd.DataFrame, list[Doubt]]:
    """The table with every missing value in these columns made empty, and a count of the codes."""
    table, counts = table.copy(), []
    rows = pd.Series(table.index.astype(str), table.index)
    speakers = table.get("speaker", rows).replace("", None).fillna("row " + rows)
    for name in columns:
        cells = table[name]
        if (coded := is_missing_code(cells, speakers)).any():
            counts.append(f"{coded.sum()} in `{name}` ({some(sorted(set(cells[coded])))})")
        table[name] = cells.mask(coded | cells.str.lower().isin(NO_GROUP), "")
    cause = f"codes for a missing value count as missing: {some(counts, MAX_NAMED)}"
    return table, [Doubt(cause)] * bool(counts)


def _out_of_scale(
    values: list[float], candidates: set[float], name: str, among_words: bool
) -> list[float]:
    """The candidates at each end of the sorted `values` that a wide gap cuts off from the rest."""
    if candidates.issuperset(values) and (among_words or min(map(abs, values), default=0) >= 99):
        nines = [value for value in values if NINES.fullmatch(f"{value:.15g}")]
        if among_words:
            return [value for value in values if value < 0 or value in nines]
        return [value for value in nines if not 0 < value < 100]
    low = high = 0
    for count in range(1, len(values)):
        if values[count - 1] not in candidates:
            break
        if _is_far_below(values[count - 1], values[count:], name):
            low = count
    for count in range(1, len(values) - low):
        if values[-count] not in candidates:
            break
        if _is_far_above(values[-count], values[low:-count], name):
            high = count
    return values[:low] + values[len(values) - high :]


def _is_far_below(value: float, rest: list[float], name: str) -> bool:
    if value >= 0 or rest[0] < 0:
        return value < -9 and value < 2 * rest[0]
    # -1 is honest where it continues a scale of whole numbers, or is the opposite of 1.
    continues = value + 1 == rest[0] and all(other.is_integer() for other in rest)
    return bool(NEVER_NEGATIVE.fullmatch(name)) or not (continues or rest == [-value])


def _is_far_above(value: float, rest: list[float], name: str) -> bool:
    if value < 10:
        # The two answers to a question. Places can be numbered anyhow.
        return value >= 7 and rest in ([0, 1], [1, 2]) and not SOURCE.fullmatch(name)
    return value > 2 * rest[-1] and not (value < 100 and REACHES_99.fullmatch(name))


def _is_pile(value: float, people: pd.Series) -> bool:
    others = people.drop(value)
    if abs(value) < 99 or len(others) < NEIGHBOURS:
        return False
    distances = pd.Series(abs(others.index - value), others.index).nsmallest(NEIGHBOURS)
    at_an_end = not others.index[0] < value < others.index[-1]
    if at_an_end and distances.iloc[0] <= 1:  # a scale's ceiling
        return False
    return bool(people[value] >= PILE * others[distances.index].max())
