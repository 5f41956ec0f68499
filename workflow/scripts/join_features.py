from voxaudit.features.shards import join_shards, precision_of
from voxaudit.tables import read_json, write_json
from voxaudit.workflow.job import job

with job(snakemake):
    inputs, outputs = snakemake.input, snakemake.output
    order = read_json(inputs.plan)["sources"]
    if inputs.model:
        model = read_json(inputs.model[0]) | {"precision": precision_of(inputs.shards)}
        write_json(model, outputs.encoder[0])
    for layer, path in zip(snakemake.params.layers, outputs.features, strict=True):
        table = join_shards(inputs.shards, layer)
        table.loc[[name for name in order if name in table.index]].to_parquet(path)
