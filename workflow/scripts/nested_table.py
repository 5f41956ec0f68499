from voxaudit.audit.checks import performance_by
from voxaudit.tables.results import read_unless_skipped, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    each = zip(
        snakemake.params.tasks, map(read_unless_skipped, snakemake.input.predictions), strict=True
    )
    results["nested"] = performance_by(
        "task", {task: rows for task, rows in each if rows is not None}
    )
