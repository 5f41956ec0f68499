from voxaudit.audit import supplied
from voxaudit.audit.elsewhere import perturbed_rows
from voxaudit.audit.validation import Validation
from voxaudit.features.stored import Features
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake), results_in(snakemake.output) as results:
    given, settings = snakemake.input, snakemake.params.headline
    everyone, folding, specificity = (
        read_result(given.members),
        settings["folding"],
        settings["specificity"],
    )
    changed = {
        name: [path for path in given.changed if f"/perturbed/{name}/" in path]
        for name in snakemake.params.changes
    }
    if given.folds:
        fitting = settings["classifiers"], folding, specificity, settings["nested"]
        validation = Validation(Features(given.ours), everyone, *fitting, snakemake.threads)
        heard = {name: Features(paths) for name, paths in changed.items()}
        results["predictions"] = perturbed_rows(
            validation.fold_fits(read_result(given.folds)), heard
        )
    else:
        (model,) = supplied.supplied_models(settings["thresholds"], given.ours, given.facts)
        results["predictions"] = supplied.perturbed_rows(
            model, everyone, folding, specificity, changed
        )
