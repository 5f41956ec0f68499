with job(snakemake):
    settings, listed = snakemake.params.settings, read_recordings(snakemake.input.recordings)
    write_table(cohort_problems(listed, settings, settings["segment_seconds"]), snakemake.output.problems)
