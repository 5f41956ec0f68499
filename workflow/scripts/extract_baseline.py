from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake):
    from voxaudit.audio.store import AudioStore, whole_or_pieces
    from voxaudit.features.loading import load_baseline
    from voxaudit.features.shards import write_shard

    name = snakemake.wildcards.feature
    extract, columns = load_baseline(name)
    write_shard(
        extract,
        whole_or_pieces(AudioStore(snakemake.input.audio), snakemake.params.pieces),
        snakemake.output.features,
        title=f"{name}, shard {snakemake.wildcards.shard}",
        columns=columns,
    )
