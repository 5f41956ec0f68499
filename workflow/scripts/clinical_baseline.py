from voxaudit.audit.baseline import baseline_tables, cross_validated, elsewhere
from voxaudit.audit.elsewhere import their_cohort
from voxaudit.corpora.recordings import labelled, read_tested
from voxaudit.tables.results import read_result, read_unless_skipped, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, params = snakemake.input, snakemake.params
    measures, everyone = read_result(given.measures), read_result(given.members)
    results["predictions"] = baseline = cross_validated(measures, everyone, params.folding)
    external = {}
    for at, (name, label) in enumerate(params.labels.items()):
        if (headline := read_unless_skipped(given.their_headlines[at])) is not None:
            files = {key: given[f"their_{key}"][at] for key in ("recordings", "faults", "shared")}
            theirs = their_cohort(labelled(read_tested(files), label), name, everyone)
            their_measures = read_result(given.their_measures[at])
            external[name] = headline, elsewhere(measures, everyone, their_measures, theirs)
    results |= baseline_tables(read_result(given.headline), baseline, external)
