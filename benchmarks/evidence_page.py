"""Writing the evidence pages, their picture, and the passages of other pages that quote them."""

import re
from functools import partial
from pathlib import Path
from statistics import fmean

import jinja2
import pandas as pd

import evidence_runs as runs
from evidence_figure import draw
from evidence_results import Finished
from privacy import APPROACHES
from voxaudit.privacy.identification import MOST_SPEAKERS
from voxaudit.report.answers import gaps_answer
from voxaudit.report.names import listed, method_title, model_title, perturbation_title
from voxaudit.report.output import MISSING, number
from voxaudit.report.style import save_figure
from voxaudit.report.tables.hears import measure_title
from voxaudit.stats.adaptation import DRAWS
from voxaudit.stats.intervals import ALPHA
from voxaudit.tables import read_table

# The template's macro that fills each page's marked passage.
PASSAGES = {"README.md": "headlines", "docs/start.md": "example"}


def write_audits_page(out: Path, root: Path) -> None:
    models = [Finished(run, out) for run in runs.MODELS]
    page = _page("evidence.md", out, models=models, most_attacked=MOST_SPEAKERS, draws=DRAWS)
    # Nothing is written unless all of it can be.
    texts = {root / "docs/evidence.md": f"{str(page).strip()}\n"} | {
        root / name: with_passage(root / name, macro, getattr(page, macro)())
        for name, macro in PASSAGES.items()
    }
    save_figure(draw(models), [root / "docs/evidence.png"], synthetic=False)
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")


def write_nusd_page(out: Path, root: Path) -> None:
    experiments = {run.title: read_table(out / run.name / "outcome.tsv") for run in runs.PRIVACY}
    name = "evidence-nusd.md"
    page = _page(name, out, experiments=experiments, approaches=APPROACHES, alpha=ALPHA)
    (root / "docs" / name).write_text(f"{str(page).strip()}\n", encoding="utf-8")


def with_passage(path: Path, name: str, passage: str) -> str:
    marked = re.compile(rf"(?<=<!-- evidence: {name} -->\n).*?(?=<!-- end -->)", re.S)
    text, count = marked.subn(lambda _: f"{passage.strip()}\n", path.read_text(encoding="utf-8"))
    if count != 1:
        raise ValueError(f"{path}: it must have one passage marked `<!-- evidence: {name} -->`.")
    return text


def interval(
    row: pd.Series,
    value: str = "value",
    ends: str = "",
    scale: int = 1,
    signed: bool = False,
    digits: int = 2,
) -> str:
    """Such as `0.73 (0.56 to 0.87)`. `ends` is what the columns `low` and `high` start with."""
    if pd.isna(row[value]):
        return MISSING
    columns = value, f"{ends}low", f"{ends}high"
    parts = (
        number(scale * row[name], digits if scale == 1 else 0, signed=signed) for name in columns
    )
    return "{} ({} to {})".format(*parts)


def _page(name: str, out: Path, **values: object) -> jinja2.environment.TemplateModule:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters.update(
        interval=interval,
        percents=partial(interval, scale=100),
        points=partial(interval, scale=100, signed=True),
        decimal=lambda value: number(value, 2),
        percent=lambda value, digits=0: number(100 * value, digits),
        signed=lambda value: number(100 * value, 0, signed=True),
        records=lambda table: [row for _, row in table.iterrows()],
        listed=listed,
        mean=fmean,
        measure_title=measure_title,
        gaps_answer=gaps_answer,
        perturbation_title=perturbation_title,
        method_title=method_title,
        model_title=model_title,
    )
    values |= {"runs": runs, "finished": partial(Finished, out=out)}
    return environment.get_template(f"{name}.jinja").make_module(values)
