with job(snakemake):
    fetched = fetch_model(snakemake.params.model)
    write_json(fetched, snakemake.output.model)
    write_json(weights_digest(fetched), snakemake.output.weights)
