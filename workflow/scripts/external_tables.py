from functools import partial

from voxaudit.audit.elsewhere import by_corpus, external_table
from voxaudit.tables.results import attempt, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    overall = partial(external_table, **snakemake.params.outcome)
    for name in (name for name, path in snakemake.output.items() if path):
        files = dict(zip(snakemake.params.corpora, snakemake.input[name], strict=True))
        results[name] = attempt(overall if name == "overall" else by_corpus, files)
