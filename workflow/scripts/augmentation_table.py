from voxaudit.evaluation.augmentation import augmentation_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    pairs = zip(given.their_plain, given.their_headlines, strict=True)
    external = dict(zip(snakemake.params.corpora, pairs, strict=True))
    results["augmentation"] = augmentation_table(given.clean, given.perturbed, external)
