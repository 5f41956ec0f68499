with job(snakemake):
    model = read_json(snakemake.input.model) | {"precision": precision_of(snakemake.input.features)}
    write_json(model, snakemake.output.encoder)
