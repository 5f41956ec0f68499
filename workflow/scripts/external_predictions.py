from voxaudit.audit.elsewhere import their_cohort
from voxaudit.audit.supplied import external_rows, supplied_models
from voxaudit.audit.validation import final_procedure
from voxaudit.corpora.recordings import labelled, read_tested
from voxaudit.features.stored import Features
from voxaudit.tables.columns import checked_predictions
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    given, settings = snakemake.input, snakemake.params.headline
    everyone, specificity = read_result(given.members), settings["specificity"]
    known = labelled(read_tested(given), snakemake.params.label)
    theirs = their_cohort(known, snakemake.wildcards.external, everyone)
    if given.choices:
        fitting = settings["classifiers"], specificity, settings["nested"]
        fitted = final_procedure(
            read_result(given.choices), Features(given.ours), everyone, *fitting
        )
        rows = fitted.predict(Features(given.theirs), theirs)
    else:
        (model,) = supplied_models(settings["thresholds"], given.ours, given.facts)
        rows = external_rows(model, everyone, specificity, theirs, given.theirs)
    results["headline_tsv"] = checked_predictions(rows, "the external predictions")
    rows = rows.assign(headline=True, probability=False).reset_index(drop=True)
    results |= {"predictions": rows, "headline": rows, "by_recording": rows}
