from voxaudit.evaluation.covariates import read_covariates
from voxaudit.evaluation.evaluate import clinical_tables, evaluate
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    known, predictions = read_covariates(given, settings), read_result(given.predictions)
    results |= evaluate(
        predictions, known.attributes, settings["primary"], severity=known.severities
    )
    aims = settings["prevalence"], snakemake.params.aim["specificity"]
    results |= clinical_tables(read_result(given.headline), known.severities, *aims)
