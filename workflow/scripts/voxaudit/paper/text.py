"""A paper's text before it has a format.

A paragraph is a plain string. Citations, pointers and notes to the authors are set into it between
two code points that Unicode keeps for a program's own use, so no name of a user's reads as markup.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from voxaudit.report.answers.limits import optional
from voxaudit.report.results import Results

PLAIN, CITE, SEE, OPEN = "plain", "cite", "see", "open"
MARKED = re.compile("\ufdd0(cite|see|open):([^\ufdd0\ufdd1]*)\ufdd1")
# Neither XML nor TeX takes these.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
NOT_MADE = "it could not be made, and the reason is withheld from the archive."


class Section(NamedTuple):
    study: str
    key: str  # by which the checklist points to it
    title: str
    paragraphs: list[str]


def sections_of(study: str, *outline: tuple[str, str, Sequence[Iterable[str]]]) -> list[Section]:
    """Each paragraph is given as its sentences. What has none is left out."""
    made = [
        Section(study, key, title, [*filter(None, map(" ".join, paragraphs))])
        for key, title, paragraphs in outline
    ]
    return [section for section in made if section.paragraphs]


def cite(*keys: str) -> str:
    return _marked(CITE, ",".join(keys))


def see(results: Results, tables: str = "", figures: str = "") -> str:
    """Such as ` (Table 2, Figure 3)`. The paper holds what its text points to, in that order."""
    named = (("table", tables), ("figure", figures))
    keys = (f"{kind}:{results.study}:{name}" for kind, names in named for name in names.split())
    return _marked(SEE, ",".join(keys))


def for_the_authors(text: str) -> str:
    return _marked(OPEN, printable(text))


def _marked(kind: str, content: str) -> str:
    return f"\ufdd0{kind}:{content}\ufdd1"


def spans(paragraph: str) -> Iterator[tuple[str, str]]:
    """Each piece's kind and content."""
    start = 0
    for found in MARKED.finditer(paragraph):
        yield PLAIN, printable(paragraph[start : found.start()])
        yield found[1], printable(found[2])
        start = found.end()
    yield PLAIN, printable(paragraph[start:])


def keys_in(paragraphs: Iterable[str], kind: str) -> list[str]:
    """In the order of their first mention."""
    found = (content for text in paragraphs for each, content in spans(text) if each == kind)
    return list(dict.fromkeys(key for content in found for key in content.split(",")))


def printable(text: object) -> str:
    return UNPRINTABLE.sub(" ", str(text))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def was_done(results: Results, table: str) -> bool:
    """Whether an analysis ran, though an archive may withhold what it found."""
    if results.lacks(table):
        return results.skipped(table) != NOT_MADE
    return len(optional(results, table)) > 0


def headline_of(results: Results, table: str) -> pd.DataFrame:
    """The rows of the one model that the paper is about."""
    rows = optional(results, table)
    return rows[rows["headline"]] if "headline" in rows else rows
