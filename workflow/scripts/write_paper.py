from pathlib import Path

from voxaudit.paper.folder import write_paper
from voxaudit.paper.manuscript import complete_study
from voxaudit.report.results import read_studies
from voxaudit.tables import read_json
from voxaudit.workflow.job import job

with job(snakemake):
    given, params, folder = snakemake.input, snakemake.params, Path(snakemake.output.word).parent
    reported = read_studies(params.studies, folder.parent, given.results, given.problems)
    studies = {n: complete_study(each, params.words[n], given.rows) for n, each in reported.items()}
    write_paper(studies, {Path(path).stem: read_json(path) for path in given.encoders}, folder)
