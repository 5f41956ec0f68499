import importlib

from voxaudit.audio.pieces import whole_or_pieces
from voxaudit.audio.store import AudioStore
from voxaudit.features.shards import write_shard
from voxaudit.workflow.job import job

with job(snakemake):
    name = snakemake.wildcards.feature
    feature = importlib.import_module(snakemake.params.module)
    write_shard(
        feature.load(),
        whole_or_pieces(AudioStore([snakemake.input.store]), snakemake.params.pieces),
        snakemake.output.features,
        title=f"{name}, shard {snakemake.wildcards.shard}",
        columns=feature.column_names(),
    )
