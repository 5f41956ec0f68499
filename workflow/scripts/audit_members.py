with job(snakemake), results_in(snakemake.output) as results:
    results["members"] = tested_members(
        read_tested(snakemake.input),
        read_table(snakemake.input.cohorts),
        snakemake.wildcards.task,
        snakemake.wildcards.dataset_config,
        snakemake.params.settings,
    )
