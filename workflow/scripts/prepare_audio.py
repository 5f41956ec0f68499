import json
from functools import partial
from pathlib import Path

from voxaudit.digests import content_digest
from voxaudit.workflow.job import job, memo

plan = json.loads(Path(snakemake.input.shards).read_bytes())
shard = plan["shards"][snakemake.wildcards.shard]

# The shard's digest stands for its audio, wherever the corpus lies.
with job(snakemake), memo(snakemake, ignoring=("shards", "columns"), also=shard["digest"]):
    from voxaudit.audio.prepare import write_store
    from voxaudit.audio.source import Source
    from voxaudit.tables import write_table

    sources = {name: Source(**plan["sources"][name]) for name in shard["recordings"]}
    if change := snakemake.params.change:
        from voxaudit.audio.degrade import degraded
        from voxaudit.audio.perturb import perturbation

        change = partial(degraded, **change) if "copy" in change else perturbation(**change)
    output = snakemake.output
    write_table(
        write_store(sources, snakemake.params.cleaning, output.store, change), output.recordings
    )
    Path(output.digest).write_text(
        f"{content_digest(output.store)} {content_digest(output.recordings)}\n"
    )
