"""The columns that describe people, as people type them: ages, genders, speakers and sites."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from voxaudit.tables.users import MISSING, NUMBER, parse_gender, parse_number, spelling

MAX_AGE = 120
MAX_EXAMPLES = 3
# Words for a man, in languages whose word for a woman starts with M: mujer and mulher.
MEN_BESIDE_M = {"h", "hombre", "homem", "v", "varón", "varon"}
SPREADSHEET_ERROR = r"#(n/a|ref!|value!|name\?|div/0!|num!|null!|spill!|calc!|error!)"
# Fewer recordings than this are a try-out, in which anyone has most of them.
MANY_RECORDINGS = 4


class Doubt(NamedTuple):
    cause: str  # names nobody, so a report can hold it
    examples: str = ""  # can name participants

    def __str__(self) -> str:
        return f"{self.cause} ({self.examples})" if self.examples else self.cause


def some(names: Iterable[object], most: int = MAX_EXAMPLES) -> str:
    listed = list(map(str, names))
    rest = len(listed) - most
    return ", ".join(listed[:most]) + f" and {rest} more" * (rest > 0)


def parse_age(text: str) -> float:
    """NaN for whatever is no age in years, such as `65+` or 999."""
    try:
        age = parse_number(text)
    except ValueError:
        return math.nan
    return age if 0 <= age <= MAX_AGE else math.nan


def age_doubts(cells: pd.Series) -> Iterator[Doubt]:
    unread = cells[cells.map(parse_age).isna() & ~cells.str.lower().isin(MISSING)]
    if len(unread):
        yield Doubt(
            f"the age is no number of years in {len(unread)} of the rows, so it counts as unknown",
            some(f"{text!r} in row {row}" for row, text in unread.drop_duplicates().items()),
        )


def m_is_ambiguous(cells: pd.Series) -> bool:
    words = set(map(spelling, cells.dropna().unique()))
    return "m" in words and bool(words & MEN_BESIDE_M)


def gender_parser(cells: pd.Series) -> Callable[[str], str | None]:
    if m_is_ambiguous(cells):
        return lambda text: "m" if spelling(text) == "m" else parse_gender(text)
    return parse_gender


def gender_doubts(cells: pd.Series, dash: str = "") -> Iterator[Doubt]:
    """`dash` comes before the words `female` and `male` where the user types them."""
    remedy = f"say which is which with `{dash}female` and `{dash}male`"
    if m_is_ambiguous(cells):
        other = min(set(map(spelling, cells.unique())) & MEN_BESIDE_M).upper()
        yield Doubt(
            f"the gender M is ambiguous beside {other}, since it can mean male or mujer. It is a "
            f"group of its own, and counts as neither; {remedy}"
        )
    elif cells.name == "sex" and any(map(NUMBER.fullmatch, cells.unique())):
        yield Doubt(f"`sex` holds codes with no key, so its groups keep their numbers; {remedy}")


def parse_speaker(text: str) -> str:
    """`NA` and 999 can be people's IDs. A failed formula or a negative code cannot."""
    if re.fullmatch(rf"{SPREADSHEET_ERROR}|-99+([.,]0+)?", text.lower()):
        raise ValueError(f"{text!r} is a code for a missing value; give the speaker's ID")
    return text


def speaker_doubts(speakers: pd.Series) -> Iterator[Doubt]:
    """`speakers` has an entry for each recording."""
    speakers = speakers[speakers != ""]
    for names in look_alikes(speakers):
        yield Doubt(
            "look-alike speaker IDs count as different people; if they are one, spell them alike",
            " and ".join(map(repr, names)),
        )
    for name, count in speakers.value_counts().head(1).items():
        if count >= MANY_RECORDINGS and 2 * count > len(speakers):
            yield Doubt(
                f"one speaker has {count} of the {len(speakers)} recordings; check that the "
                "column holds people",
                repr(name),
            )


def site_doubts(sites: pd.Series) -> Iterator[Doubt]:
    for names in look_alikes(sites.dropna()):
        yield Doubt(
            f"look-alike values of `{sites.name}` count as different groups; if they are one, "
            "spell them alike",
            " and ".join(map(repr, names)),
        )


def look_alikes(names: Iterable[str]) -> list[list[str]]:
    found: dict[tuple[str, ...], list[str]] = {}
    for name in dict.fromkeys(names):
        found.setdefault(gist(name), []).append(name)
    return [spellings for spellings in found.values() if len(spellings) > 1]


def gist(name: str) -> tuple[str, ...]:
    """A name's words and numbers, without case, punctuation, leading zeros or a final `.0`."""
    parts = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d)[.,]0$", "", name.casefold()))
    return tuple(part.lstrip("0") or "0" for part in parts) or (name,)
