from pathlib import Path

import pandas as pd

from voxaudit.corpora.problems import exclusions, read_problems, require_acceptable
from voxaudit.corpora.shards import plan_shards
from voxaudit.digests import content_digest, digest
from voxaudit.tables import read_json, write_json, write_table
from voxaudit.workflow.folder import note_owner
from voxaudit.workflow.job import job

with job(snakemake):
    corpus, problems = read_json(snakemake.input.corpus), read_problems(snakemake.input.problems)
    audio, usable = corpus["audio"], len(corpus["recordings"]["recording"])
    study, exclude = snakemake.wildcards.study, snakemake.params.exclude
    require_acceptable(study, usable, problems, exclude=exclude, listing=snakemake.input.problems)
    owner = audio
    if table := corpus.get("manifest"):  # with no audio, the results are known by their table
        owner = {table: {"source": {"path": table}, "digest": content_digest(table)}}
    note_owner(Path(snakemake.output.recordings).parent, owner)
    write_table(pd.DataFrame(corpus["recordings"], dtype=object), snakemake.output.recordings)
    write_table(exclusions(problems), snakemake.output.excluded)
    plan = {
        "shards": plan_shards(audio, **snakemake.params.settings),
        "sources": {name: entry["source"] for name, entry in audio.items()},
        "order": digest(list(audio)),
    }
    write_json(plan, snakemake.output.shards)
