from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import read_covariates
from voxaudit.evaluation.evaluate import clinical_tables, evaluate
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.config import EXTERNAL
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    known, predictions = read_covariates(given, settings), read_result(given.predictions)
    results |= evaluate(
        predictions, known.attributes, settings["primary"], severity=known.severities
    )
    if snakemake.wildcards.study.startswith(EXTERNAL):  # which may have one class alone
        raise Skipped("the clinical tables are made for the main corpus.")
    aims = settings["prevalence"], snakemake.params.aim["specificity"]
    results |= clinical_tables(read_result(given.headline), known.severities, *aims)
