with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    results["sites"] = site_table(read_result(snakemake.input.headline))
