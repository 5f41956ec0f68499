"""`voxaudit evaluate`: the whole report from a table of predictions, with no audio or workflow."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from voxaudit.corpora.problems import ANALYSED
from voxaudit.errors import InputError
from voxaudit.evaluation import command, output, parsing, sources
from voxaudit.evaluation.covariates import Covariates, corpus_tables
from voxaudit.evaluation.evaluate import BY_GROUP, clinical_tables
from voxaudit.evaluation.scores import score_tables
from voxaudit.evaluation.settings import LABEL, Settings, as_run, covariates_of
from voxaudit.evaluation.verdict import verdict_tables
from voxaudit.report import catalogue
from voxaudit.report.answers import Answer
from voxaudit.report.page import QUESTIONS, TRUST, answers_of, render_pages, write_pages
from voxaudit.report.results import Results
from voxaudit.stats.calibration import has_probabilities, probabilities, scale_remarks
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.performance import one_class_folds
from voxaudit.tables.columns import headline_rows
from voxaudit.tables.people import some
from voxaudit.tables.results import Result, store
from voxaudit.tables.users import column_name

MAX_SHOWN = 10


class Evaluation(NamedTuple):
    answers: list[Answer]  # the report's four, each with a `verdict` and its `details`
    tables: dict[str, pd.DataFrame]  # by name, less those that this table cannot give
    summary: str  # what the command prints


def evaluate_predictions(
    path: str | Path,
    out: str | Path,
    *,
    by: Sequence[str] | None = None,
    adjust: Sequence[str] | None = None,
    symptoms: Sequence[str] | None = None,
    model: str | None = None,
    severity: str | None = None,
    prevalence: float | None = None,
    primary: Sequence[str] | None = None,
    positive: object = None,
    negative: object = None,
    female: object = None,
    male: object = None,
    as_score: bool = False,
    label: str | None = None,
    condition: str | None = None,
    task: str | None = None,
) -> Evaluation:
    """Evaluate one model from a table or a results folder, and write the report into `out`.

    `by` defaults to gender, age group and site, and `adjust` to the usual confounds, as far as the
    table has them. `primary` is a column of `by` and a metric. `positive`, `negative`, `female`
    and `male` each give the table's value for that, or a list of them.

    A `truth` of many numbers is a score, and `as_score` says so of one with few. `label` then
    names any column that says who is a patient.

    `condition` and `task` are words for the report's title.
    """
    if prevalence is not None and not 0 < prevalence < 1:
        raise InputError(f"the prevalence is {prevalence:g}; give a share such as 0.05.")
    coding = sources.coding_of(positive=positive, negative=negative, female=female, male=male)
    source = sources.read_source(Path(path), model, coding=coding, by=by or (), as_score=as_score)
    out, asked = (
        Path(out),
        Settings(by, adjust, symptoms, severity, prevalence, primary, None, label),
    )
    source, grouped, chosen = as_run(source, asked)
    rows = _predictions(source)
    known = covariates_of(source, rows, chosen)
    by = parsing.default_groups(source) if chosen.by is None else chosen.by
    found = (_of_a_score if source.scored else _of_a_label)(grouped, rows, by, known, chosen)
    groups, once = parsing.attributes(grouped, by).rename(columns=column_name), known.labelled
    suspects = pd.concat([known.confounds, groups], axis=1).loc[once.index]
    counts = {"found": len(once), ANALYSED: len(once), "speakers": rows["speaker"].nunique()}
    made = {
        **found,
        **corpus_tables(known, suspects.loc[:, ~suspects.columns.duplicated()]),
        "flow": pd.DataFrame({"stage": [*counts], "reason": None, "n": counts.values()}),
    }
    words = {"label": LABEL, "prevalence": chosen.prevalence, "severity_name": chosen.severity}
    remarks = [*source.notes, *dict.fromkeys(doubt.cause for doubt in source.doubts)]
    if not source.scored and "risk_prevalence" not in rows:
        remarks += scale_remarks(rows)
    if "speaker" not in source.table:
        remarks.append(
            "the table has no speaker column, so each recording counts as another person"
        )

    with output.writing_into(out, [source.path], "evaluate") as folder:
        files = _write_all(folder / catalogue.TABLE, made, rows, words, source.synthetic)
        settings = {
            "cross_validated": "fold" in rows,
            "one_class_folds": one_class_folds(rows),
            "own_risks": "risk" in rows and "risk_prevalence" not in rows,
            "condition": condition,
            "task": task,
        }
        results = Results(catalogue.TABLE, settings, LABEL, source.synthetic, files, remarks)
        write_pages(render_pages({catalogue.TABLE: results}, {}), folder)
        answers, cautions = answers_of(results)
        tables = {file.stem: results.table(file.stem) for file in files if file.suffix == ".tsv"}
        for file in files:
            file.replace(folder / f"{command.FILE_NAMES.get(file.stem, file.stem)}{file.suffix}")
        shutil.rmtree(folder / catalogue.TABLE)
        if not source.scored:
            gaps = command.gap_tables({name: found[name] for name in ("overall", *BY_GROUP)})
            command.write_gaps(gaps, folder, synthetic=source.synthetic)

    lines = ["The data are synthetic."] * source.synthetic
    lines += [f"{q} {a.verdict} {a.details[0]}" for q, a in zip(QUESTIONS, answers, strict=True)]
    lines.append(" ".join([TRUST, *answers[0].limits]))
    lines += [caution.text for caution in cautions]
    if examples := [doubt.examples for doubt in source.doubts if doubt.examples]:
        lines.append(f"The cells to look at: {some(examples, MAX_SHOWN)}.")
    lines.append(f"The report is {out / 'report.html'}.")
    summary = "\n\n".join(textwrap.fill(line, 100, break_long_words=False) for line in lines)
    return Evaluation(answers, {name: t for name, t in tables.items() if len(t)}, summary)


def _of_a_label(
    grouped: sources.Source,
    rows: pd.DataFrame,
    by: Sequence[str],
    known: Covariates,
    chosen: Settings,
) -> dict[str, Result]:
    headline = headline_rows(rows)
    return {
        **command.evaluate_by(grouped, rows, by, chosen.primary, known.severities),
        **verdict_tables(headline, known),
        **clinical_tables(headline, known.severities, chosen.prevalence, None),
    }


def _of_a_score(
    grouped: sources.Source,
    rows: pd.DataFrame,
    by: Sequence[str],
    known: Covariates,
    chosen: Settings,
) -> dict[str, Result]:
    for option in ("severity", "prevalence", "primary"):
        if getattr(chosen, option):
            raise InputError(f"{grouped.place}: --{option} is for a label, and not a score.")
    try:
        return score_tables(rows, replace(known, attributes=parsing.attributes(grouped, by)), by)
    except UnusableTable as error:
        raise InputError(f"{grouped.place}: {error}") from error


def _predictions(source: sources.Source) -> pd.DataFrame:
    """For the evaluation. A row's number in the file stands for its recording."""
    rows = parsing.estimates(source) if source.scored else parsing.outcomes(source)
    rows = rows.assign(recording=source.table.index, headline=True)
    if "speaker" not in rows:
        if "repeat" in rows and "recording" not in source.table:
            raise InputError(
                f"{source.place}: it has repeats; add a `speaker` column to link them."
            )
        rows["speaker"] = source.table.get("recording", rows["recording"])
    if source.scored:
        return rows
    if source.risks is not None and source.risks.size:
        return rows.join(source.risks).assign(probability=has_probabilities(rows))
    return rows.assign(
        probability=True, **({"risk": probabilities(rows)} if has_probabilities(rows) else {})
    )


def _write_all(
    folder: Path,
    made: Mapping[str, Result],
    rows: pd.DataFrame,
    words: Mapping[str, Any],
    synthetic: bool,
) -> list[Path]:
    """The tables, and all that the report draws from them."""
    tables = {name: folder / "tables" / f"{name}.tsv" for name in made}
    for name, path in tables.items():
        store(made[name], path, synthetic=synthetic)
    outline = catalogue.SCORE_ENTRIES if "agreement" in made else catalogue.ENTRIES
    entries = [entry for entry in outline if catalogue.TABLE in entry.studies]
    store(rows, own := folder / "headline.parquet")  # a figure shows them, and they are not kept
    for entry in entries:
        entry.write(partial(entry.make, tables | {"headline": own}, words), folder, synthetic, True)
    return [*tables.values(), *(folder / file for entry in entries for file in entry.files())]
