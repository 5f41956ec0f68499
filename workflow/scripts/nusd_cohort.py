from voxaudit.corpora.recordings import read_tested
from voxaudit.nusd.results import trainable_cohort
from voxaudit.tables import write_table
from voxaudit.workflow.job import job

with job(snakemake):
    given, label = snakemake.input, snakemake.params.settings["label"]
    write_table(
        trainable_cohort(read_tested(given), label, given.recordings), snakemake.output.cohort
    )
