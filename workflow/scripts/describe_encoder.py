from voxaudit.features.shards import precision_of
from voxaudit.tables import read_json, write_json
from voxaudit.workflow.job import job

with job(snakemake):
    model = read_json(snakemake.input.model) | {"precision": precision_of(snakemake.input.features)}
    write_json(model, snakemake.output.encoder)
