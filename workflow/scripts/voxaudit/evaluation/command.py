"""`voxaudit gaps` and `voxaudit compare`, for anyone's tables of predictions."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from voxaudit.corpora.roles import is_code
from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation.comparison import compare_models
from voxaudit.evaluation.evaluate import evaluate
from voxaudit.evaluation.output import writing_into
from voxaudit.evaluation.parsing import attributes, estimates, outcomes
from voxaudit.evaluation.sources import Source, coding_of, read_source
from voxaudit.report.answers.gaps import summarise
from voxaudit.report.figures.gaps import draw_calibration, draw_gaps
from voxaudit.report.guesses import unless_guessing
from voxaudit.report.style import save_figure
from voxaudit.stats.calibration import scale_remarks
from voxaudit.stats.errors import UnusableTable
from voxaudit.tables.groups import as_groups
from voxaudit.tables.results import store
from voxaudit.tables.users import column_name, numbers

FILE_NAMES = {"subgroups": "groups"}
FIGURE_KINDS = ("png", "pdf")
NO_SPEAKERS = "The table has no speaker column, so every row counts as another person."


def audit_table(
    path: Path,
    by: Sequence[str],
    out: Path,
    *,
    primary: Sequence[str] | None = None,
    model: str | None = None,
    coding: Mapping[str, list[str]] | None = None,
) -> str:
    """Write the audit's tables and figures into `out`, and return the summary to print."""
    source = read_source(path, model, coding=coding, by=by)
    # Each row is a recording of one model. Calibration finds out if its scores are probabilities.
    rows = outcomes(source).assign(recording=source.table.index, headline=True, probability=True)
    tables = gap_tables(evaluate_by(source, rows, by, primary))
    with writing_into(out, [path], "gaps") as folder:
        write_gaps(tables, folder, synthetic=source.synthetic)
    summary = summarise(*(tables[name] for name in ("gaps", "overall", "diagnosis", "calibration")))
    if "speaker" not in rows:
        summary += f"\n\n{NO_SPEAKERS}"
    summary += "\n\nThe data are synthetic." * source.synthetic
    summary += "".join(f"\n\nNote: {note}." for note in [*source.notes, *scale_remarks(rows)])
    summary += "".join(f"\n\nWarning: {doubt}." for doubt in source.doubts)
    return (
        f"{summary}\n\nThe tables and figures are in {out}, starting with gaps.tsv and gaps.png.\n"
        "Each gap in them is group_a − group_b. No confound is adjusted for: `voxaudit evaluate` "
        "does that."
    )


def read_predictions(
    path: str | Path,
    by: Sequence[str] = (),
    *,
    model: str | None = None,
    positive: object = None,
    negative: object = None,
    female: object = None,
    male: object = None,
) -> pd.DataFrame:
    """One model's test rows, read as `voxaudit evaluate` reads them, for the statistics to take.

    The columns of `by` are groups, named as they are spelled there. Any other is numbers or
    categories. `attrs["notes"]` says how the table was read.
    """
    coding = coding_of(positive=positive, negative=negative, female=female, male=male)
    source = read_source(Path(path), model, coding=coding, by=by)
    frame = estimates(source) if source.scored else outcomes(source)
    frame = frame.join(attributes(source, by).drop(columns=list(frame), errors="ignore"))
    for name in source.table.columns.difference([*map(column_name, frame)], sort=False):
        cells = source.table[name]
        if name == "recording":
            frame[name] = cells
        elif numbers(cells).count() == cells.ne("").sum() and not is_code(name):
            frame[name] = numbers(cells)
        else:
            frame[name] = as_groups(cells)
    frame.attrs = {"notes": [*source.notes, *map(str, source.doubts)]}
    return frame


def evaluate_by(
    source: Source,
    rows: pd.DataFrame,
    by: Sequence[str],
    primary: Sequence[str] | None,
    severity: pd.Series | None = None,
) -> dict[str, pd.DataFrame | Skipped]:
    spellings = {column_name(attribute): attribute for attribute in by}
    by, contrast = list(spellings.values()), None
    if primary and not by:
        raise InputError(f"{source.place}: --primary needs its column among those of --by.")
    if primary:
        attribute = spellings.get(column_name(primary[0]), primary[0])
        contrast = {"attribute": attribute, "metric": primary[1].lower()}
    try:
        return evaluate(rows, attributes(source, by), contrast, by, severity)
    except UnusableTable as error:
        raise InputError(f"{source.place}: {error}") from error


def gap_tables(found: Mapping[str, pd.DataFrame | Skipped]) -> dict[str, pd.DataFrame]:
    """Under the names and with the columns that the command line gives them."""
    tables = {name: table for name, table in found.items() if isinstance(table, pd.DataFrame)}
    return {FILE_NAMES.get(name, name): t.drop(columns="headline") for name, t in tables.items()}


def write_gaps(
    tables: Mapping[str, pd.DataFrame], folder: Path, *, synthetic: bool = False
) -> None:
    figures = {}
    if "gaps" in tables:
        figures["gaps"] = draw_gaps(unless_guessing(tables["gaps"], tables["overall"]))
    if len(tables.get("calibration_curves", [])):
        figures["calibration"] = draw_calibration(tables["calibration_curves"])
    for name, table in tables.items():
        store(table, folder / f"{name}.tsv", synthetic=synthetic)
    for name, figure in figures.items():
        paths = [folder / f"{name}.{kind}" for kind in FIGURE_KINDS]
        save_figure(figure, paths, synthetic=synthetic)


def compare(
    a: Path,
    b: Path,
    out: Path,
    models: Sequence[str | None] = (None, None),
    coding: Mapping[str, list[str]] | None = None,
    adjust: Sequence[str] | None = None,
) -> str:
    """Write the paired differences A − B into `out`, and return the summary to print."""
    sides = zip((a, b), models, ("--model-a", "--model-b"), strict=True)
    sources = [read_source(*side, coding=coding) for side in sides]
    named = [source.table for source in sources if "speaker" in source.table]
    if len(named) == 2:
        speakers = [table["speaker"] for table in named]
    elif all("recording" in source.table for source in sources):
        known = dict(named[0][["recording", "speaker"]].to_numpy()) if named else {}
        if named and named[0].groupby("recording")["speaker"].nunique().max() > 1:
            raise InputError(f"{a} and {b}: speakers share recording IDs; give both a `speaker`.")
        speakers = [source.table["recording"].replace(known) for source in sources]
    else:
        raise InputError(f"{a} and {b}: to pair their rows, give both a `speaker` column.")
    frames = [outcomes(s).assign(speaker=own) for s, own in zip(sources, speakers, strict=True)]
    try:
        table, findings = compare_models(sources, frames, adjust)
    except UnusableTable as error:
        raise InputError(f"{a} and {b}: {error}") from error
    synthetic = any(source.synthetic for source in sources)
    with writing_into(out, [a, b], "compare") as folder:
        store(table, folder / "comparison.tsv", synthetic=synthetic)

    shared = table.set_index("metric").at["uar", "n"]
    lines = [
        f"{name} is {source.path}{''.join(f'; {note}' for note in source.notes)}. "
        f"{frame['speaker'].nunique() - shared} of its speakers are not in the other."
        for name, source, frame in zip("AB", sources, frames, strict=True)
    ]
    lines += [f"Warning: {s.place}: {doubt}." for s in sources for doubt in s.doubts]
    lines += ["The data are synthetic."] * synthetic + [NO_SPEAKERS] * (not named)
    lines.append(f"A − B on the {shared} speakers that they share, with 95% intervals:")
    return "\n".join([*lines, *findings, f"The table is {out / 'comparison.tsv'}."])
