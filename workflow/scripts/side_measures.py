import json
from pathlib import Path

from voxaudit.workflow.job import job, memo

plan = json.loads(Path(snakemake.input.shards).read_bytes())
shard = plan["shards"][snakemake.wildcards.shard]

with job(snakemake), memo(snakemake, ignoring=("shards",), also=shard["digest"]):
    from voxaudit.audio.source import Source
    from voxaudit.audio.store import AudioStore
    from voxaudit.shortcuts.measures import measure_each

    sources = {name: Source(**plan["sources"][name]) for name in shard["recordings"]}
    measure_each(sources, AudioStore(snakemake.input.audio)).to_parquet(snakemake.output.measures)
