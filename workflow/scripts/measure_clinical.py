import json
from pathlib import Path
from tempfile import TemporaryDirectory

from voxaudit.workflow.job import job, memo

plan, shard = json.loads(Path(snakemake.input.shards).read_bytes()), snakemake.wildcards.shard
digest = plan["shards"][shard]["digest"]

with job(snakemake), memo(snakemake, ignoring=("shards", "columns"), also=digest):
    from voxaudit.audio.shard import write_shard_store
    from voxaudit.audio.store import AudioStore, whole_or_pieces
    from voxaudit.features import clinical
    from voxaudit.features.shards import write_shard

    # Beside the results, since a node's own temporary folder may be small or open to others.
    with TemporaryDirectory(prefix=".", dir=Path(snakemake.output.features).parent) as folder:
        write_shard_store(plan, shard, {}, snakemake.params.change, store := Path(folder, "a.f32"))
        write_shard(
            clinical.load(),
            whole_or_pieces(AudioStore([store]), snakemake.params.pieces),
            snakemake.output.features,
            title=f"clinical, shard {shard}",
            columns=clinical.column_names(),
        )
