with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    recordings, index = read_tested(given), read_result(given.audio_index)
    results["settings"] = settings
    left_out = read_left_out(given), read_table(given.faults)
    results["flow"] = flow_table(recordings, *left_out, index, read_problems(given.problems))

    known = read_covariates(given, settings)
    results["conditions"] = condition_table(known.labelled, index, read_measures(given.measures))
    known = replace(known, conditions=results["conditions"])
    results |= corpus_tables(known, suspects(known, index, settings["age_cutoff"]))
