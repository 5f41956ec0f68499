from voxaudit.audit.validation import Validation
from voxaudit.features.stored import Features
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake), results_in(snakemake.output) as results:
    features, cohort = Features([snakemake.input.features]), read_result(snakemake.input.members)
    validation = Validation(
        features, cohort, **snakemake.params.fitting, processes=snakemake.threads
    )
    results["scores"] = validation.trial_scores()
