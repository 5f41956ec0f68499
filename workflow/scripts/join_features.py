from voxaudit.features.names import CLINICAL
from voxaudit.features.shards import join_shards
from voxaudit.tables import read_json
from voxaudit.tables.columns import checked_features
from voxaudit.workflow.job import job

with job(snakemake):
    order, path = read_json(snakemake.input.shards)["sources"], snakemake.output.features
    table = join_shards(snakemake.input.features, snakemake.wildcards.layer)
    table = table.loc[[name for name in order if name in table.index]]
    checked_features(table, path, gaps=snakemake.wildcards.feature == CLINICAL).to_parquet(path)
