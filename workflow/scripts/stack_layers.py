from voxaudit.features.stored import Features, stack_layers
from voxaudit.workflow.job import job

with job(snakemake):
    layers = {layer: table for (_, layer), table in Features(snakemake.input.layers).items()}
    stack_layers(layers).to_parquet(snakemake.output.features)
