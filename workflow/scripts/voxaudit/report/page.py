"""Putting the report together: a short main page, and the pages that it links to.

Each page is one HTML file that needs no other to be read.
"""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import jinja2
import pandas as pd

from voxaudit.paper.page import methods_page
from voxaudit.report import about, layout
from voxaudit.report.answers import WITHHELD, Answer, audit, nusd, scores, table
from voxaudit.report.answers.cautions import Caution, cautions
from voxaudit.report.layout import MAIN, QUESTIONS
from voxaudit.report.names import listed, model_title, people, title
from voxaudit.report.results import Results

ANSWERS = {"audit": audit.answers, "nusd": nusd.answers, "table": table.answers}
STUDY_NAMES = {
    "audit": "Fairness audit",
    "nusd": "Speaker disentanglement",
    "table": "A table of predictions",
}
TRUST = "How far can it be trusted?"


def render_pages(
    studies: Mapping[str, Results], models: Mapping[str, Mapping[str, str]]
) -> dict[str, str]:
    """Every page, by its path in the results folder. The main one is first."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(named=title, model_named=model_title, listed=listed)
    found = {name: answers_of(results) for name, results in studies.items()}
    answers = {name: answers for name, (answers, _) in found.items()}
    linked = layout.linked_pages(studies.values())
    environment.globals.update(
        studies=studies,
        answers=answers,
        cautions={name: warnings for name, (_, warnings) in found.items()},
        counts={name: r.table("flow").groupby("stage")["n"].sum() for name, r in studies.items()},
        methods={name: methods_page(results, models) for name, results in studies.items()},
        names=STUDY_NAMES,
        questions=QUESTIONS,
        trust=TRUST,
        people=people,
        describe_model=audit.describe_model,
        about=about,
        layout=layout,
        linked=linked,
    )
    main, other = map(environment.get_template, ("report.html.jinja", "linked.html.jinja"))
    prose = layout.word_count(main.render(page=None, shown=None))  # with every heading
    pages = {MAIN: main.render(page=None, shown=layout.on_main_page(studies, answers, prose))}
    return _with_links(pages | {page.path: other.render(page=page) for page in linked})


def write_pages(pages: Mapping[str, str], folder: Path) -> dict[str, Path]:
    """Each page's file, by its path in the `folder`."""
    for name, text in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return {name: folder / name for name in pages}


def _with_links(pages: Mapping[str, str]) -> dict[str, str]:
    """The templates link to `#anchor`, and need not know which page has it."""
    homes = {
        anchor: path for path, text in pages.items() for anchor in re.findall(' id="(.*?)"', text)
    }

    def with_links(path: str) -> str:
        def link(found: re.Match) -> str:
            if (home := homes.get(found[1], path)) == path:
                return found[0]
            return f' href="{posixpath.relpath(home, posixpath.dirname(path) or ".")}#{found[1]}"'

        return re.sub(' href="#(.*?)"', link, pages[path])

    return {path: with_links(path) for path in pages}


def answers_of(results: Results) -> tuple[list[Answer], list[Caution]]:
    if results.lacks("overall") or results.lacks("scores"):
        found = scores.cautions(results) if results.is_scored else cautions(results, pd.DataFrame())
        return [WITHHELD] * len(QUESTIONS), found
    answer = scores.answers if results.is_scored else ANSWERS[results.study]
    (first, *others), found = answer(results)
    return [replace(first, limits=about.limits(results)), *others], found


def render_answers(studies: Mapping[str, Results]) -> str:
    """The report's first screen as plain text, a paragraph to a line, for the end of a run.

    With two studies only the verdicts fit a terminal's screen.
    """
    blocks = []
    for name, results in studies.items():
        answers, warnings = answers_of(results)
        made_up = ", on synthetic data that say nothing about any person" * results.synthetic
        lines = [f"{about.heading(results)}{made_up}:"]
        for question, answer in zip(QUESTIONS, answers, strict=True):
            lines.append(f"  {question} {answer.verdict}")
            lines += [f"    {answer.details[0]}"] * (len(studies) == 1)
        if len(studies) > 1:
            lines[0] = f"{STUDY_NAMES[name]}. {lines[0]}"
        elif answers[0].limits:
            lines.append(f"  {TRUST} {' '.join(answers[0].limits)}")
        lines += [
            f"  The verdict does not allow for this: {caution.text}"
            for caution in warnings
            if caution.rivals and not caution.adjusted
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"
