from voxaudit.evaluation.covariates import read_covariates
from voxaudit.evaluation.participants import participant_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    known = read_covariates(snakemake.input, snakemake.params.settings)
    results["participants"] = participant_table(known, split=snakemake.wildcards.study == "nusd")
