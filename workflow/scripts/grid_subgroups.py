from voxaudit.audit.design import tasks
from voxaudit.audit.paper.composition import composition
from voxaudit.audit.paper.published import beside, published_composition
from voxaudit.audit.paper.subgroups import subgroup_table
from voxaudit.audit.paper.tables import audited_subgroups_table
from voxaudit.audit.predictions import audited
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import read_recordings, read_tested
from voxaudit.tables import read_table
from voxaudit.tables.columns import select
from voxaudit.tables.results import attempt, read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    name, task = next(iter(tasks(settings["corpus"]).items()))
    pitt = settings["corpus"]["format"] == "pitt"
    listed, cohorts = read_recordings(given.recordings), read_table(given.cohorts)
    attributes, _ = attribute_table(
        listed, settings["subgroups"], task.label, settings["age_cutoff"]
    )
    cells = audited(snakemake.params.cells, read_result(given.grid), name, settings["headline"])
    tested = select(read_result(given.predictions), task=name, set="test")

    results |= {"attributes": attributes, "audited_rows": tested.merge(cells)}
    results["rates"] = rates = subgroup_table(tested, attributes)
    results["table4"] = attempt(audited_subgroups_table, "Table IV", rates, cells, pitt)
    results["table6"] = attempt(audited_subgroups_table, "Table VI", rates, cells, pitt)
    ours = composition(
        read_tested(given), cohorts, settings["dataset_configs"], task, attributes, pitt=pitt
    )
    results["table1"] = beside(ours, published_composition() if pitt else None)
