with job(snakemake), memo(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    cells = [read_result(given.cells)] if given.cells else []
    cells += [read_result(given.choices).query("picked")] if given.choices else []
    results["privacy"] = leakage_table(
        pd.concat(cells),
        given.pieces,
        Features(given.fusions),
        read_result(given.members),
        read_recordings(given.recordings),
        **snakemake.params.settings,
    )
