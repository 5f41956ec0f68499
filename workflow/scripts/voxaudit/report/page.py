"""Putting the report together: one HTML file that needs nothing else."""

from collections.abc import Mapping
from pathlib import Path

import jinja2
import pandas as pd

from voxaudit import __version__
from voxaudit.audit.design import perturbations
from voxaudit.report.answers import WITHHELD, Answer, audit, nusd, scores, table
from voxaudit.report.answers.augmentation import augmentation_methods
from voxaudit.report.answers.cautions import Caution, cautions
from voxaudit.report.names import listed, model_title, people, perturbation_title, title
from voxaudit.report.results import Results

ANSWERS = {"audit": audit.answers, "nusd": nusd.answers, "table": table.answers}
QUESTIONS = (
    *("Does it work?", "What does it hear?"),
    *("For whom does it fail?", "Does it give the speaker away?"),
)
STUDY_NAMES = {
    "audit": "Fairness audit",
    "nusd": "Speaker disentanglement",
    "table": "A table of predictions",
}


def render_page(studies: Mapping[str, Results], models: Mapping[str, Mapping[str, str]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(named=title, model_named=model_title, listed=listed)
    found = {name: answers_of(results) for name, results in studies.items()}
    return environment.get_template("report.html.jinja").render(
        studies=studies,
        answers={name: answers for name, (answers, _) in found.items()},
        cautions={name: warnings for name, (_, warnings) in found.items()},
        counts={name: r.table("flow").groupby("stage")["n"].sum() for name, r in studies.items()},
        models=models,
        names=STUDY_NAMES,
        questions=QUESTIONS,
        people=people,
        changes=lambda settings: map(perturbation_title, perturbations(settings)),
        describe_model=audit.describe_model,
        augmentation_methods=augmentation_methods,
        version=__version__,
    )


def answers_of(results: Results) -> tuple[list[Answer], list[Caution]]:
    if results.lacks("overall") or results.lacks("scores"):
        found = scores.cautions(results) if results.is_scored else cautions(results, pd.DataFrame())
        return [WITHHELD] * len(QUESTIONS), found
    return (scores.answers if results.is_scored else ANSWERS[results.study])(results)


def render_answers(studies: Mapping[str, Results]) -> str:
    """The report's first screen as plain text, a paragraph to a line, for the end of a run.

    With two studies only the verdicts fit a terminal's screen.
    """
    blocks = []
    for name, results in studies.items():
        answers, warnings = answers_of(results)
        made_up = ", on synthetic data that say nothing about any person" * results.synthetic
        lines = [f"{STUDY_NAMES[name]}{made_up}:"]
        for question, answer in zip(QUESTIONS, answers, strict=True):
            lines.append(f"  {question} {answer.verdict}")
            lines += [f"    {answer.details[0]}"] * (len(studies) == 1)
        lines += [
            f"  The verdict does not allow for this: {caution.text}"
            for caution in warnings
            if caution.rivals and not caution.adjusted
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"
