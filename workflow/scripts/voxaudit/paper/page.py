"""The Methods and the checklist as the report's page shows them."""

from collections.abc import Iterator
from typing import NamedTuple

from voxaudit.paper import checklist
from voxaudit.paper.methods import Encoders, methods
from voxaudit.paper.references import REFERENCES
from voxaudit.paper.text import CITE, PLAIN, Section, keys_in, spans
from voxaudit.report.results import Results

# Where the report has what the paper has in its Results.
SHOWN = {
    **{"flow": "Cohort flow", "gaps": "Gaps between subgroups", "sites": "Each site"},
    **{"hold_out": "Each site left out", "external": "External corpora"},
    **dict.fromkeys(["clinical", "agreement"], "Accuracy"),
    **dict.fromkeys(["external_recovery", "hold_out_recovery"], "Recovery at a new site"),
}


class Row(NamedTuple):
    item: checklist.Item
    links: dict[str, str]  # each anchor's words
    open: str


class Page(NamedTuple):
    sections: list[Section]  # in plain text
    references: list[str]
    note: str
    checklist: list[Row]


def methods_page(results: Results, encoders: Encoders) -> Page:
    sections = methods(results, encoders)
    cited = keys_in([*(text for s in sections for text in s.paragraphs), checklist.NOTE], CITE)
    plain = [s._replace(paragraphs=[*map(_plain, s.paragraphs)]) for s in sections]
    references = sorted((REFERENCES[key].full() for key in cited), key=str.lower)
    return Page(plain, references, _plain(checklist.NOTE), [*_rows(results, sections)])


def _plain(paragraph: str) -> str:
    """With authors and years, and without the notes on a draft."""
    pieces = (
        f" ({'; '.join(REFERENCES[key].short() for key in text.split(','))})"
        if kind == CITE
        else text
        for kind, text in spans(paragraph)
        if kind in (PLAIN, CITE)
    )
    return " ".join("".join(pieces).split())


def _rows(results: Results, sections: list[Section]) -> Iterator[Row]:
    titles = {section.key: section.title for section in sections}
    for item in checklist.checklist(results):
        links = {f"methods-{key}": titles[key] for key in item.sections.split() if key in titles}
        there = (n for n in item.shown.split() if n in SHOWN and results.has(n))
        links |= {name: SHOWN[name] for name in there if len(results.table(name))}
        yield Row(item, links, checklist.left_open(item, bool(links)))
