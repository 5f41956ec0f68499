"""`voxaudit gaps` and `voxaudit compare`, for anyone's tables of predictions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation.comparison import compare_models
from voxaudit.evaluation.evaluate import evaluate
from voxaudit.evaluation.parsing import attributes, outcomes
from voxaudit.evaluation.sources import Source, one_models_tests, read_source, table_source
from voxaudit.report.answers.gaps import summarise
from voxaudit.report.figures.calibration import draw_calibration
from voxaudit.report.figures.gaps import draw_gaps
from voxaudit.report.style import save_figure
from voxaudit.stats.calibration import scale_remarks
from voxaudit.stats.errors import UnusableTable
from voxaudit.tables.results import store
from voxaudit.tables.users import column_name

FILE_NAMES = {"subgroups": "groups"}
FIGURE_KINDS = ("png", "pdf")
WRITTEN = ".voxaudit.json"  # the files that `voxaudit evaluate` wrote into a folder
NO_SPEAKERS = "The table has no speaker column, so every row counts as another person."


def audit_table(
    path: Path, by: Sequence[str], out: Path, *, primary: Sequence[str] | None = None
) -> str:
    """Write the audit's tables and figures into `out`, and return the summary to print."""
    source = table_source(path)
    # Each row is a recording of one model. Calibration finds out if its scores are probabilities.
    rows = outcomes(source).assign(recording=source.table.index, headline=True, probability=True)
    tables = gap_tables(evaluate_by(source, rows, by, primary))
    if (out / WRITTEN).exists():
        raise InputError(
            f"{out}: it holds a report that would no longer match; choose another --out."
        )
    # An earlier run's figure would otherwise pass for this one's.
    with writing_into(out, [path], stale=[f"calibration.{k}" for k in FIGURE_KINDS]) as folder:
        write_gaps(tables, folder)
    summary = summarise(*(tables[name] for name in ("gaps", "overall", "diagnosis", "calibration")))
    if "speaker" not in rows:
        summary += f"\n\n{NO_SPEAKERS}"
    summary += "".join(f"\n\nWarning: {doubt}." for doubt in source.doubts)
    summary += "".join(f"\n\nNote: {remark}." for remark in scale_remarks(rows))
    if _pools(source):
        summary += "\n\nThis pools the rows of several models, or test rows with others."
    return (
        f"{summary}\n\nThe tables and figures are in {out}, starting with gaps.tsv and gaps.png.\n"
        "Each gap in them is group_a − group_b. No confound is adjusted for: `voxaudit evaluate` "
        "does that."
    )


def _pools(source: Source) -> bool:
    try:
        return len(one_models_tests(source).table) < len(source.table)
    except InputError:
        return True


def read_predictions(path: Path, by: Sequence[str]) -> pd.DataFrame:
    """A user's table as `gap_table` takes it. Attributes are named as they are spelled in `by`."""
    source = table_source(path)
    frame = outcomes(source)
    return frame.join(attributes(source, by).drop(columns=list(frame), errors="ignore"))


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
    figures = {"gaps": draw_gaps(tables["gaps"])} if "gaps" in tables else {}
    if len(tables.get("calibration_curves", [])):
        figures["calibration"] = draw_calibration(tables["calibration_curves"])
    for name, table in tables.items():
        store(table, folder / f"{name}.tsv", synthetic=synthetic)
    for name, figure in figures.items():
        paths = [folder / f"{name}.{kind}" for kind in FIGURE_KINDS]
        save_figure(figure, paths, synthetic=synthetic)


@contextmanager
def writing_into(out: Path, sources: Sequence[Path], stale: Sequence[str] = ()) -> Iterator[Path]:
    """A folder whose files are then moved into `out`, so that a failure leaves no partial file."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out, prefix=".writing-") as folder:
            yield Path(folder)
            written = sorted(path for path in Path(folder).iterdir() if path.is_file())
            touched = {(out / name).resolve() for name in (*stale, *(p.name for p in written))}
            if lost := [source for source in sources if source.resolve() in touched]:
                raise InputError(
                    f"{lost[0]}: a result would overwrite this table; choose another --out."
                )
            for name in stale:
                (out / name).unlink(missing_ok=True)
            for path in written:
                path.replace(out / path.name)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror or error}; choose another --out.") from error


def compare(
    a: Path,
    b: Path,
    out: Path,
    models: Sequence[str | None] = (None, None),
    adjust: Sequence[str] | None = None,
) -> str:
    """Write the paired differences A − B into `out`, and return the summary to print."""
    sources = list(map(read_source, (a, b), models, ("--model-a", "--model-b")))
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
    with writing_into(out, [a, b]) as folder:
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
