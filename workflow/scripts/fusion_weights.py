with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    fusions, everyone = Features(snakemake.input.fusions), read_result(snakemake.input.members)
    results["weights"] = fusion_weights(fusions, everyone, **snakemake.params.settings)
