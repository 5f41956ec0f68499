from voxaudit.audit.plan import tested_members
from voxaudit.corpora.recordings import read_tested
from voxaudit.tables import read_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    results["members"] = tested_members(
        read_tested(snakemake.input),
        read_table(snakemake.input.cohorts),
        snakemake.wildcards.task,
        snakemake.wildcards.dataset_config,
        snakemake.params.settings,
    )
