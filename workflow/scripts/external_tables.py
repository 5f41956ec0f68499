from voxaudit.audit.elsewhere import by_corpus, external_table
from voxaudit.tables.results import attempt, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    for name, _ in snakemake.output.items():
        files = dict(zip(snakemake.params.corpora, snakemake.input[name], strict=True))
        results[name] = attempt(external_table if name == "overall" else by_corpus, files)
