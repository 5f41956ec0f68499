from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake):
    from voxaudit.audio.store import AudioStore
    from voxaudit.nusd.cohort import read_cohort
    from voxaudit.nusd.layers import embed
    from voxaudit.nusd.networks import load_encoder
    from voxaudit.tables import write_table

    given = snakemake.input
    network, cohort = (
        load_encoder(snakemake.wildcards.model, given.weights),
        read_cohort(given.cohort),
    )
    found = embed(network, cohort, AudioStore(given.audio), **snakemake.params.settings)
    found["embeddings"].to_parquet(snakemake.output.embeddings)
    write_table(found["gdv"], snakemake.output.gdv)
