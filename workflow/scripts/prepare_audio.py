import json
from pathlib import Path

from voxaudit.digests import content_digest
from voxaudit.workflow.job import job, memo

plan = json.loads(Path(snakemake.input.shards).read_bytes())
shard = plan["shards"][snakemake.wildcards.shard]

# The shard's digest stands for its audio, wherever the corpus lies.
with job(snakemake), memo(snakemake, ignoring=("shards", "columns"), also=shard["digest"]):
    from voxaudit.audio.shard import write_shard_store

    params, output = snakemake.params, snakemake.output
    write_shard_store(
        plan, snakemake.wildcards.shard, params.cleaning, params.change, Path(output.store)
    )
    Path(output.digest).write_text(
        f"{content_digest(output.store)} {content_digest(output.recordings)}\n"
    )
