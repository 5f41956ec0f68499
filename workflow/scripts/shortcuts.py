from voxaudit.corpora.recordings import labelled, read_tested
from voxaudit.shortcuts.models import model_splits, read_measures, shortcut_features, shortcut_table
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, params = snakemake.input, snakemake.params
    recordings, denoised = read_tested(given), params.cleaning.get("denoise", False)
    features = shortcut_features(
        recordings, read_measures(given.measures), params.label, denoised=denoised
    )
    splits = model_splits(read_result(given.predictions), labelled(recordings, params.label))
    results["shortcuts"] = shortcut_table(features, splits)
