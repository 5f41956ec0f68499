with job(snakemake):
    given, params = snakemake.input, snakemake.params
    models, everyone = supplied_models(params.thresholds, given.scores, given.facts), read_result(given.members)
    rows = pd.concat(model_rows(model, everyone, **params.settings) for model in models)
    write_table(rows, snakemake.output.predictions)
