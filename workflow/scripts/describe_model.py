with job(snakemake):
    model = snakemake.params.model
    contents = [content_digest(path)[:32] for path in model_files(model)]
    described = describe_model(snakemake.wildcards.supplied, model, contents)
    write_json(described["facts"], snakemake.output.facts)
    write_json(described["id"], snakemake.output.id)
