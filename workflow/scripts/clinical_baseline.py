from voxaudit.audit.baseline import baseline_tables, cross_validated, elsewhere
from voxaudit.tables.results import read_result, read_unless_skipped, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, params = snakemake.input, snakemake.params
    measures, everyone = read_result(given.measures), read_result(given.members)
    results["predictions"] = baseline = cross_validated(measures, everyone, params.folding)
    external = {}
    for name, rows, theirs in zip(
        params.corpora, given.their_headlines, given.their_measures, strict=True
    ):
        if (headline := read_unless_skipped(rows)) is not None:
            tested = headline[["recording", "speaker", "truth"]]
            external[name] = headline, elsewhere(measures, everyone, read_result(theirs), tested)
    results |= baseline_tables(read_result(given.headline), baseline, external)
