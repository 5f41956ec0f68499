with job(snakemake), memo(snakemake), results_in(snakemake.output) as results:
    features, cohort = Features([snakemake.input.features]), read_result(snakemake.input.members)
    validation = Validation(features, cohort, **snakemake.params.fitting, processes=snakemake.threads)
    results["scores"] = validation.trial_scores()
