from voxaudit.corpora.problems import describe, read_problems, summarise
from voxaudit.tables import read_table
from voxaudit.workflow.job import job, log

with job(snakemake):
    inputs = snakemake.input
    for study, recordings, *paths in zip(
        snakemake.params.studies,
        inputs.recordings,
        inputs.problems,
        inputs.study_problems,
        strict=True,
    ):
        problems = [problem for path in paths for problem in read_problems(path)]
        summary = summarise(study, len(read_table(recordings)), problems)
        log.warning("%s", f"{describe(study, problems)}\n{summary}.".lstrip())
