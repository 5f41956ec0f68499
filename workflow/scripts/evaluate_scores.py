from voxaudit.evaluation.covariates import read_covariates
from voxaudit.evaluation.scores import score_tables
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    known = read_covariates(snakemake.input, snakemake.params.settings)
    results |= score_tables(read_result(snakemake.input.predictions), known)
