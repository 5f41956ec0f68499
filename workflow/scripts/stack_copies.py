from voxaudit.audit.copies import stack_copies
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    given = snakemake.input
    results["features"] = stack_copies(
        read_result(given.features), [*map(read_result, given.copies)]
    )
