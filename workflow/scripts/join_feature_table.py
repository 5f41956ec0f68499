from pathlib import Path

from voxaudit.audit.sources import read_tables, table_features
from voxaudit.corpora.recordings import read_recordings
from voxaudit.tables import read_json, read_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output) as results:
    given, name, settings = snakemake.input, snakemake.wildcards.feature, snakemake.params.tables
    main, listed = read_json(given.main), read_recordings(given.recordings)
    tables = read_tables(
        **settings | {"paths": {name: settings["paths"][name]}}, corpus=main, listed=listed
    )
    if given.shared:
        theirs = read_json(given.corpus), Path(snakemake.wildcards.study).name
        results["features"] = table_features(tables, name, *theirs, main, read_table(given.shared))
    else:
        results["features"] = table_features(tables, name, main)
