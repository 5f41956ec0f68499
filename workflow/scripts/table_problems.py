from voxaudit.audit.sources import read_tables, table_problems
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables import read_json, write_table
from voxaudit.workflow.job import job

with job(snakemake):
    given, settings = snakemake.input, snakemake.params.tables
    listed = read_recordings(given.recordings)
    tables = read_tables(**settings, corpus=read_json(given.corpora[0]), listed=listed)
    files = zip(snakemake.params.corpora, given.corpora, given.excluded, strict=True)
    found = {name: {"corpus": corpus, "excluded": excluded} for name, corpus, excluded in files}
    problems = table_problems(tables, settings["keep"], found, listed, settings["label"])
    write_table(problems, snakemake.output.problems)
