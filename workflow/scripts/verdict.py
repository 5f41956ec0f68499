with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    known = read_covariates(snakemake.input, snakemake.params.settings)
    results |= verdict_tables(read_result(snakemake.input.predictions), known)
