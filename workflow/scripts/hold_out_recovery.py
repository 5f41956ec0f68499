from voxaudit.audit.recovery import hold_out_recovery
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    headline = read_result(snakemake.input.headline)
    results["recovery"] = hold_out_recovery(headline, **snakemake.params.aim)
