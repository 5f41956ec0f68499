from voxaudit.audit.recovery import external_recovery
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    files = dict(zip(snakemake.params.corpora, snakemake.input.headlines, strict=True))
    results["recovery"] = external_recovery(files, **snakemake.params.aim)
