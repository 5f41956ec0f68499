from voxaudit.audio.source import Source
from voxaudit.audio.store import read_index
from voxaudit.corpora.model import Problem
from voxaudit.corpora.problems import describe, exclusions, require_acceptable, write_problems
from voxaudit.tables import read_json, write_table
from voxaudit.workflow.job import job, log

with job(snakemake):
    study, index = snakemake.wildcards.study, read_index(snakemake.input.indexes)
    sources = read_json(snakemake.input.shards)["sources"]
    files = {name: Source(**source).file for name, source in sources.items()}
    problems = [
        Problem("error", files[row.recording], row.recording, row.fault)
        for row in index.dropna(subset="fault").itertuples()
    ]
    warnings = [
        Problem("warning", files[row.recording], row.recording, row.late_warnings)
        for row in index.dropna(subset="late_warnings").itertuples()
    ]
    if warnings:
        log.warning("%s", describe(study, warnings))
    write_problems(warnings, snakemake.output.warnings)
    usable = len(index) - len(problems)
    require_acceptable(study, usable, problems, exclude=snakemake.params.exclude)
    if problems:
        log.warning("Left out:\n%s", describe(study, problems))
    write_table(exclusions(problems), snakemake.output.faults)
