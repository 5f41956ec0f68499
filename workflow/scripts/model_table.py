from voxaudit.audit.supplied import model_table, supplied_models
from voxaudit.evaluation.covariates import read_covariates
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, params = snakemake.input, snakemake.params
    predictions = read_result(given.predictions)
    known = read_covariates(given, params.settings).as_decided(predictions)
    models = supplied_models(params.thresholds, given.scores, given.facts)
    results["models"] = model_table(predictions, known.adjusted_for(), known.others, models)
