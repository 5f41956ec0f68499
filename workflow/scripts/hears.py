from voxaudit.evaluation.covariates import read_covariates
from voxaudit.evaluation.hears import headline_hears
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    known = read_covariates(given, snakemake.params.settings)
    rows, measures = read_result(given.predictions), read_result(given.measures)
    results["hears"] = headline_hears(rows, measures, known)
