from pathlib import Path

from voxaudit.corpora.problems import describe, read_problems, summarise
from voxaudit.progress import log
from voxaudit.tables import read_table
from voxaudit.workflow.job import job

with job(snakemake):
    corpora = zip(snakemake.params.studies, map(Path, snakemake.input.recordings), strict=True)
    for study, recordings in corpora:
        folders = recordings.parent, recordings.parent / "work"
        own = [path for path in snakemake.input.problems if Path(path).parent in folders]
        problems = [problem for path in own for problem in read_problems(path)]
        summary = summarise(study, len(read_table(recordings)), problems)
        log.warning("%s", f"{describe(study, problems)}\n{summary}.".lstrip())
