from voxaudit.audit.checks import site_table
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    results["sites"] = site_table(read_result(snakemake.input.headline))
