from voxaudit.audit.elsewhere import perturbation_tables
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.evaluation import scores
from voxaudit.stats.folds import is_score
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, settings = snakemake.input, snakemake.params.settings
    listed = read_recordings(given.recordings)
    attributes, _ = attribute_table(
        listed, settings["subgroups"], settings["label"], settings["age_cutoff"]
    )
    headline = read_result(given.headline)
    tables = scores.perturbation_tables if is_score(headline["truth"]) else perturbation_tables
    results |= tables(headline, read_result(given.perturbed), attributes)
