with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    name, task = next(iter(tasks(settings["corpus"]).items()))
    pitt = settings["corpus"]["format"] == "pitt"
    listed, cohorts = read_recordings(given.recordings), read_table(given.cohorts)
    attributes, _ = attribute_table(listed, settings["subgroups"], task.label, settings["age_cutoff"])
    cells = audited(snakemake.params.cells, read_result(given.grid), name, settings["headline"])
    tested = select(read_result(given.predictions), task=name, set="test")

    results |= {"attributes": attributes, "audited_rows": tested.merge(cells)}
    results["rates"] = rates = subgroup_table(tested, attributes)
    results["table4"] = attempt(audited_subgroups_table, "Table IV", rates, cells, pitt)
    results["table6"] = attempt(audited_subgroups_table, "Table VI", rates, cells, pitt)
    ours = composition(read_tested(given), cohorts, settings["dataset_configs"], task, attributes, pitt=pitt)
    results["table1"] = beside(ours, published_composition() if pitt else None)
