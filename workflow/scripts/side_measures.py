import pandas as pd

from voxaudit.audio.source import Source
from voxaudit.audio.store import AudioStore
from voxaudit.shortcuts.measures import side_measures
from voxaudit.tables import read_json
from voxaudit.workflow.job import job, progress

with job(snakemake):
    sources, audio = (
        read_json(snakemake.input.shards)["sources"],
        AudioStore([snakemake.input.store]),
    )
    names = list(audio)
    rows = [side_measures(Source(**sources[n]), audio[n]) for n in progress(names, "pauses")]
    pd.DataFrame(rows, index=names).to_parquet(snakemake.output.measures, index=True)
