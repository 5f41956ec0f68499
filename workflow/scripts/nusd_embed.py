import pandas as pd
import torch

from voxaudit.audio.store import AudioStore
from voxaudit.nusd.layers import gdv_table, probe_vectors
from voxaudit.nusd.weights import load_encoder
from voxaudit.tables import read_table, write_table
from voxaudit.workflow.job import job

with job(snakemake):
    torch.set_num_threads(snakemake.threads)
    params = snakemake.params
    pieces, vectors = probe_vectors(
        load_encoder(params.network, snakemake.input.weights),
        read_table(snakemake.input.cohort),
        AudioStore(snakemake.input.stores).__getitem__,
        params.segment_samples,
        params.per_speaker,
    )
    write_table(gdv_table(vectors, pieces), snakemake.output.gdv)
    index = pd.MultiIndex.from_frame(pieces[["speaker", "recording", "order"]])
    embeddings = pd.DataFrame(vectors["embedding"], index).rename(columns=str)
    embeddings.to_parquet(snakemake.output.embeddings)
