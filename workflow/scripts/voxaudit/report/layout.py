"""Which page of the report shows what, and how the main page is kept short."""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from voxaudit.report import catalogue as c
from voxaudit.report.answers import NO_MODEL, Answer
from voxaudit.report.results import Results

MAIN = "report.html"
MOST_WORDS, MOST_TABLES, MOST_FIGURES = 3000, 8, 8
MOST_ROWS = 14  # of a table on the main page
MOST_RIVALS = 3  # on the first screen


class Topic(NamedTuple):
    anchor: str
    heading: str
    sections: tuple[str, ...]  # the catalogue's
    words: int = 0  # of its sentences on the main page, which two studies share


class Page(NamedTuple):
    name: str
    title: str
    topics: tuple[Topic, ...] = ()

    @property
    def path(self) -> str:
        return f"report/{self.name}.html"


FAILS = "For whom does it fail?"
ACCURACY = (c.WORKS, c.OVER_TIME, c.CLINIC, c.ELSEWHERE, c.ROBUST, c.ENCODERS, c.FUSION)
ANSWERED = (
    Topic("works", "Does it work?", ACCURACY, 600),
    Topic("hears", "What does it hear?", (c.HEARS,), 240),
    Topic("fails", FAILS, (c.GAPS, c.MITIGATION), 240),
    Topic("leaks", "Does it give the speaker away?", (c.PRIVACY,), 160),
)
QUESTIONS = tuple(topic.heading for topic in ANSWERED)
STUDIED = Topic("cohort", "Who was studied?", (c.COHORT, c.SHORTCUTS, c.RELATED), 240)
REPLICATED = Topic("replication", "Replication", (c.PAPER,))
# The rule `report` declares these.
PAGES = (
    Page("accuracy", "Accuracy, and what it hears", ANSWERED[:2]),
    Page("subgroups", "Subgroups and privacy", ANSWERED[2:]),
    Page("corpus", "The corpus", (STUDIED,)),
    Page("methods", "Methods and model card"),
    Page("replication", "Replication", (REPLICATED,)),
)

# What the main page shows while it has room, the most wanted first. None has a figure for the
# model that differs from the headline's.
FIGURE, TABLE = True, False
OF_A_LABEL = (
    *(("adjusted", FIGURE), ("clinical", TABLE), ("hears", FIGURE), ("headline_gaps", FIGURE)),
    *(("external", FIGURE), ("hold_out", TABLE), ("tasks", TABLE), ("perturbations", TABLE)),
    *(("privacy_tradeoff", FIGURE), ("flow", TABLE), ("augmentation", TABLE), ("roc", FIGURE)),
    *(("reliability", FIGURE), ("external_recovery", FIGURE), ("hold_out_recovery", FIGURE)),
    *(("severity", TABLE), ("confusion", TABLE)),
)
OF_A_SCORE = (
    *(("agreement", FIGURE), ("agreement", TABLE), ("change", TABLE), ("hears", FIGURE)),
    *(("headline_gaps", FIGURE), ("external", TABLE), ("hold_out", TABLE), ("tasks", TABLE)),
    *(("baselines", TABLE), ("flow", TABLE), ("patients", TABLE), ("augmentation", TABLE)),
    *(("perturbations", TABLE), ("adjusted", TABLE)),
)


def linked_pages(studies: Iterable[Results]) -> list[Page]:
    replicated = any(results.is_replicated for results in studies)
    return [page for page in PAGES if replicated or REPLICATED not in page.topics]


def word_count(page: str) -> int:
    """Of the text of some HTML, tables and captions included."""
    return len(html.unescape(re.sub(r"<head>.*?</head>|<[^>]*>", " ", page, flags=re.S)).split())


def first_of(paragraphs: Sequence[str], words: float) -> list[str]:
    """As many whole paragraphs as fit."""
    kept = []
    for paragraph in paragraphs:
        if (words := words - len(paragraph.split())) < 0:
            break
        kept.append(paragraph)
    return kept


def on_main_page(
    studies: Mapping[str, Results], answers: Mapping[str, Sequence[Answer]], words: int
) -> list[tuple[str, str, bool]]:
    """The study, the name and whether it is a figure, of all that fits beside so many `words`."""
    wanted = [_wanted(results, answers[study]) for study, results in studies.items()]
    room, shown = {TABLE: MOST_TABLES, FIGURE: MOST_FIGURES}, []
    for study, name, drawn in (item for turn in zip_longest(*wanted) for item in turn if item):
        text = html.escape(studies[study].caption(name)) if drawn else studies[study].html(name)
        count = 1 if drawn else text.count("<table>")
        short = text.count("<tr>") <= MOST_ROWS + 1 and words + word_count(text) <= MOST_WORDS
        if short and 0 < count <= room[drawn]:
            shown.append((study, name, drawn))
            room[drawn] -= count
            words += word_count(text)
    return shown


def _wanted(results: Results, answers: Sequence[Answer]) -> list[tuple[str, str, bool]]:
    made = {
        (entry.name, isinstance(entry, c.Figure))
        for entry in results.entries()
        if all(len(results.table(name)) for name in entry.sources if results.has(name))
        and not any(map(results.lacks, entry.sources))
    }
    if answers[QUESTIONS.index(FAILS)].verdict == NO_MODEL.verdict:
        made.discard(("headline_gaps", FIGURE))
    order = OF_A_SCORE if results.is_scored else OF_A_LABEL
    return [(results.study, *item) for item in order if item in made]
