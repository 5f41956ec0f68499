with job(snakemake):
    writers = {"pitt": pitt.write_corpus, "daic-woz": daic_woz.write_corpus}
    writers[snakemake.wildcards.format](Path(snakemake.output[0]))
