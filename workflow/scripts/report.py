from pathlib import Path

from voxaudit.report.page import render_answers, render_pages, write_pages
from voxaudit.report.results import read_studies
from voxaudit.tables import read_json
from voxaudit.workflow.job import job

with job(snakemake):
    given, page = snakemake.input, Path(snakemake.output.page)
    studies = read_studies(snakemake.params.studies, page.parent, given.results, given.problems)
    encoders = {Path(path).stem: read_json(path) for path in given.encoders}
    write_pages(render_pages(studies, encoders), page.parent)
    Path(snakemake.output.answers).write_text(render_answers(studies), encoding="utf-8")
