from voxaudit.corpora.formats import NO_AUDIO
from voxaudit.errors import Skipped
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic):
    raise Skipped(NO_AUDIO)
