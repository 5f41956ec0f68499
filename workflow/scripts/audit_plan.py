from voxaudit.audit.plan import plan_audit
from voxaudit.corpora.problems import write_problems
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables import read_table, write_json
from voxaudit.workflow.job import job

with job(snakemake):
    refusal, problems = plan_audit(
        read_recordings(snakemake.input.recordings),
        read_table(snakemake.input.cohorts),
        snakemake.params.settings,
        snakemake.params.lacking_layers,
    )
    write_json(refusal, snakemake.output.refusal)
    write_problems(problems, snakemake.output.problems)
