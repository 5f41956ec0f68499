from voxaudit.audit.checks import fusion_weights
from voxaudit.features.stored import Features
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    fusions, everyone = Features(snakemake.input.fusions), read_result(snakemake.input.members)
    results["weights"] = fusion_weights(fusions, everyone, **snakemake.params.settings)
