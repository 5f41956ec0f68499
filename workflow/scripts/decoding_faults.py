with job(snakemake), results_in(snakemake.output) as results:
    results["index"] = read_index(snakemake.input.audio)
    sources, exclude = read_sources(snakemake.input.shards), snakemake.params.exclude
    results |= decoding_problems(snakemake.wildcards.study, results["index"], sources, exclude)
