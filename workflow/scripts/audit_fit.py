from voxaudit.audit.design import MATCHED, Cell, tasks
from voxaudit.audit.paper.grid import split_predictions, task_sides
from voxaudit.corpora.recordings import read_tested
from voxaudit.features.stored import Features
from voxaudit.tables import read_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job, memo

paths = dict(zip((Cell(*cell) for cell in snakemake.params.cells), snakemake.output, strict=True))
given, wildcards, settings = snakemake.input, snakemake.wildcards, snakemake.params.settings
# New confounds change the matched cohort alone, and need not refit the others.
cohorts = read_table(given.cohorts)
cohorts = cohorts[(cohorts["dataset_config"] != MATCHED) | (wildcards.dataset_config == MATCHED)]
kept = memo(snakemake, ignoring=("cohorts",), also=cohorts.to_csv(index=False))

with job(snakemake), kept, results_in(paths) as results:
    sides = task_sides(
        read_tested(given),
        cohorts,
        wildcards.task,
        tasks(settings["corpus"])[wildcards.task],
        wildcards.dataset_config,
        settings["split_by"],
        int(wildcards.seed),
    )
    fitting = snakemake.params.classifiers, settings["split_by"], snakemake.threads
    results |= split_predictions([*paths], Features(given.features), sides, *fitting)
