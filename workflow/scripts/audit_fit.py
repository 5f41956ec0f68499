from voxaudit.audit.design import Cell, tasks
from voxaudit.audit.paper.grid import split_predictions, task_sides
from voxaudit.corpora.recordings import read_tested
from voxaudit.features.stored import Features
from voxaudit.tables import read_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job, memo

paths = dict(zip((Cell(*cell) for cell in snakemake.params.cells), snakemake.output, strict=True))

with job(snakemake), memo(snakemake), results_in(paths) as results:
    given, wildcards, settings = snakemake.input, snakemake.wildcards, snakemake.params.settings
    sides = task_sides(
        read_tested(given),
        read_table(given.cohorts),
        wildcards.task,
        tasks(settings["corpus"])[wildcards.task],
        wildcards.dataset_config,
        settings["split_by"],
        int(wildcards.seed),
    )
    fitting = snakemake.params.classifiers, settings["split_by"], snakemake.threads
    results |= split_predictions([*paths], Features(given.features), sides, *fitting)
