from functools import partial

from voxaudit.progress import log
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake, ignoring=("model",)):
    from voxaudit.audio.store import AudioStore, whole_or_pieces
    from voxaudit.features.fetch import model_folder
    from voxaudit.features.loading import load_pretrained
    from voxaudit.features.shards import write_shard
    from voxaudit.features.trial import encoding_errors
    from voxaudit.gpu.device import job_device, require_agreement
    from voxaudit.tables import read_json

    with job_device(snakemake.resources) as device:
        name, params = snakemake.wildcards.feature, snakemake.params
        folder = model_folder(read_json(snakemake.input.model))
        load = partial(load_pretrained, folder)
        encoder = load(params.precision, device)
        if encoder.precision != params.precision:
            log.warning(
                "%s runs in fp32: this model or device has no %s path.", name, params.precision
            )
        if device != "cpu":
            require_agreement(device, encoding_errors(encoder, partial(load, "fp32", "cpu")))
        write_shard(
            encoder,
            whole_or_pieces(AudioStore(snakemake.input.audio), params.pieces),
            snakemake.output.features,
            title=f"{name}, shard {snakemake.wildcards.shard}",
            precision=encoder.precision,
        )
