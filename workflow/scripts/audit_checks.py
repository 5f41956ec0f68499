from voxaudit.audit.checks import cross_validation_table, retest_table, signal_table, task_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.features.stored import Features
from voxaudit.tables.results import attempt, read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    results["signal"] = signal_table(Features(given.features), read_result(given.members))
    headline = read_result(given.headline)
    results["tasks"] = attempt(task_table, headline)
    if snakemake.output.retest:
        results["retest"] = attempt(retest_table, headline, read_recordings(given.recordings))
    if given.cells:
        results["cross_validation"] = cross_validation_table(
            read_result(given.overall), read_result(given.cells)
        )
