from voxaudit.audio.pieces import whole_or_pieces
from voxaudit.audio.store import AudioStore
from voxaudit.features.loading import load_extractor
from voxaudit.features.shards import write_shard
from voxaudit.job import job, log
from voxaudit.tables import read_json

with job(snakemake):
    name, params = snakemake.wildcards.feature, snakemake.params
    model = read_json(snakemake.input.model)
    encoder = load_extractor(model["module"], model["folder"], params.precision)
    if encoder.precision != params.precision:
        log.warning("%s runs in fp32: this model or device has no %s path.", name, params.precision)
    write_shard(
        encoder,
        whole_or_pieces(AudioStore([snakemake.input.store]), params.pieces),
        snakemake.output.features,
        title=f"{name}, shard {snakemake.wildcards.shard}",
        precision=encoder.precision,
    )
