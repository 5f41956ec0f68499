from voxaudit.audit.plan import plan_grid
from voxaudit.corpora.problems import write_problems
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables import read_table, write_json
from voxaudit.workflow.job import job

with job(snakemake):
    plan, problems = plan_grid(
        read_recordings(snakemake.input.recordings),
        read_table(snakemake.input.cohorts),
        snakemake.params.study,
        snakemake.params.lacking_layers,
    )
    write_json(plan, snakemake.output.plan)
    write_problems(problems, snakemake.output.problems)
