from voxaudit.corpora.recordings import read_recordings
from voxaudit.nusd.results import cohort_problems
from voxaudit.tables import write_table
from voxaudit.workflow.job import job

with job(snakemake):
    settings, listed = snakemake.params.settings, read_recordings(snakemake.input.recordings)
    write_table(
        cohort_problems(listed, settings, settings["segment_seconds"]), snakemake.output.problems
    )
