with job(snakemake):
    given, label = snakemake.input, snakemake.params.settings["label"]
    write_table(trainable_cohort(read_tested(given), label, given.recordings), snakemake.output.cohort)
