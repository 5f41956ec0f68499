from voxaudit.corpora.confounds import demographics
from voxaudit.corpora.recordings import read_recordings
from voxaudit.evaluation.hears import hears
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    people = demographics(read_recordings(given.recordings), snakemake.params.label)
    results["hears"] = hears(read_result(given.predictions), read_result(given.measures), people)
