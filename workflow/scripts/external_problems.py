from voxaudit.audit.sources import external_problems, read_tables
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables import read_json, write_table
from voxaudit.workflow.job import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    ours, theirs = (
        read_json(path) | kind for path, kind in zip(given.corpora, params.kinds, strict=True)
    )
    listed = read_recordings(given.recordings)
    tables = read_tables(**params.tables, corpus=ours, listed=listed) if params.tables else {}
    problems = external_problems(ours, theirs, tables, snakemake.wildcards.external)
    write_table(problems, snakemake.output.problems)
