"""Putting the paper together: its text, and the tables, figures and works that it points to."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.errors import Skipped
from voxaudit.paper import checklist, cohort
from voxaudit.paper.findings import findings
from voxaudit.paper.limitations import limitations
from voxaudit.paper.methods import Encoders, methods
from voxaudit.paper.text import CITE, PLAIN, SEE, Section, for_the_authors, keys_in, spans
from voxaudit.report import about, catalogue
from voxaudit.report.answers.limits import optional
from voxaudit.report.output import Display
from voxaudit.report.page import STUDY_NAMES
from voxaudit.report.results import Results
from voxaudit.report.style import SYNTHETIC

PARTICIPANTS = catalogue.Table(
    "participants", catalogue.BOTH, catalogue.COHORT, cohort.participants_display, words=("label",)
)
COMPLETE = (
    "This copy is complete, so a small group in it can give a person away. “voxaudit run publish” "
    "writes one that withholds such groups."
)
DRAFT = (
    "This is a draft. Add the abstract, introduction and discussion, and answer or delete "
    "each highlighted note. Edit a copy, since the next run replaces this one."
)


class Study(NamedTuple):
    results: Results
    make: Callable[[catalogue.Entry], Any]  # an entry's table or figure, as this copy may show it


class Drawing(NamedTuple):
    caption: str
    figure: Figure
    synthetic: bool


@dataclass(frozen=True)
class Manuscript:
    """Tables, figures and references are in the order of their numbers."""

    title: str
    front: list[str]
    parts: dict[str, list[Section]]
    tables: dict[str, Display]
    figures: dict[str, Drawing]
    references: list[str]
    checklists: list[Display]

    def number(self, key: str) -> str:
        """Such as `Table 2`, or nothing for one that could not be made."""
        for word, shown in (("Table", self.tables), ("Figure", self.figures)):
            if key in shown:
                return f"{word} {[*shown].index(key) + 1}"
        return ""

    def resolved(self, paragraph: str) -> list[tuple[str, Any]]:
        """As `spans`, but a citation has a list of keys, and a pointer one such as `Table 2`."""
        pieces: list[tuple[str, Any]] = []
        for kind, content in spans(paragraph):
            if kind == CITE:
                pieces.append((CITE, content.split(",")))
            elif kind != SEE:
                pieces.append((kind, content))
            elif numbers := [*filter(None, map(self.number, content.split(",")))]:
                before = pieces.pop()[1]  # it joins the brackets of an interval
                opened = f"{before[:-1]}; " if before.endswith(")") else f"{before} ("
                pieces += [(PLAIN, opened), (SEE, numbers), (PLAIN, ")")]
        return pieces


def complete_study(results: Results, words: Mapping[str, Any], rows: Iterable[Any]) -> Study:
    """With nothing withheld. `rows` are the files of people's own, from which some figures come."""
    sources = catalogue.by_name([*rows, *results.files])
    return Study(results, lambda entry: entry.make(sources, words))


def write_up(studies: Mapping[str, Study], encoders: Encoders) -> Manuscript:
    writers: dict[str, Callable[[Results], list[Section]]] = {
        "Methods": partial(methods, encoders=encoders),
        "Results": findings,
        "Limitations": limitations,
    }
    parts = {
        part: [
            section._replace(title=": ".join(filter(None, [_prefix(name, studies), section.title])))
            for name, study in studies.items()
            for section in write(study.results)
        ]
        for part, write in writers.items()
    }
    paragraphs = [text for sections in parts.values() for s in sections for text in s.paragraphs]
    shown = {}
    for key in keys_in(paragraphs, SEE):
        kind, study, name = key.split(":")
        with suppress(Skipped):
            shown[key] = (_table if kind == "table" else _figure)(studies[study], name)
    reported = [study.results for study in studies.values()]
    notes = [DRAFT, *[COMPLETE] * (min(each.min_speakers for each in reported) == 1)]
    front = [f"{SYNTHETIC}."] * any(each.synthetic for each in reported)
    paper = Manuscript(
        about.heading(reported[0]),
        [*front, for_the_authors(" ".join(notes))],
        parts,
        {key: made for key, made in shown.items() if isinstance(made, Display)},
        {key: made for key, made in shown.items() if isinstance(made, Drawing)},
        keys_in([*paragraphs, checklist.NOTE], CITE),
        [],
    )
    lists = [_checklist(paper, each, _prefix(each.study, studies)) for each in reported]
    return replace(paper, checklists=lists)


def _prefix(study: str, studies: Mapping[str, Study]) -> str:
    return STUDY_NAMES[study] if len(studies) > 1 else ""


def _made(study: Study, kind: type, name: str) -> Any:
    for entry in (PARTICIPANTS, *study.results.entries()):
        if entry.name == name and isinstance(entry, kind):
            return study.make(entry)
    raise Skipped("this study has none.")


def _table(study: Study, name: str) -> Display:
    made = _made(study, catalogue.Table, name)
    display = made[0] if isinstance(made, list) else made  # the headline's comes first
    mark = "Synthetic data. " * study.results.synthetic
    return replace(display, caption=mark + display.caption)


def _figure(study: Study, name: str) -> Drawing:
    results = study.results
    if name == "flow":
        tables = results.table("flow"), optional(results, "participants")
        figure, caption = cohort.draw_flow(*tables, results.label), cohort.FLOW_CAPTION
    else:
        figure, caption = _made(study, catalogue.Figure, name), results.caption(name)
    return Drawing("Synthetic data. " * results.synthetic + caption, figure, results.synthetic)


def _checklist(paper: Manuscript, results: Results, prefix: str) -> Display:
    titles = {
        section.key: ": ".join(filter(None, [part, section.title.removeprefix(prefix).strip(": ")]))
        for part, sections in paper.parts.items()
        for section in sections
        if section.study == results.study
    }

    def places(item: checklist.Item) -> Sequence[str]:
        keys = (f"{k}:{results.study}:{n}" for n in item.shown.split() for k in ("table", "figure"))
        return [*filter(None, [*map(titles.get, item.sections.split()), *map(paper.number, keys)])]

    rows = [
        (item.number, item.topic, "; ".join(found), checklist.left_open(item, bool(found)))
        for item in checklist.checklist(results)
        for found in [places(item)]
    ]
    columns = ["Item", "Topic", "In this paper", "Open, for the authors"]
    return Display(prefix, pd.DataFrame(rows, columns=columns))
