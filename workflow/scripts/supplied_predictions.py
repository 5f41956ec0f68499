import pandas as pd

from voxaudit.audit.supplied import model_rows, supplied_models
from voxaudit.tables import write_table
from voxaudit.tables.results import read_result
from voxaudit.workflow.job import job

with job(snakemake):
    given, params = snakemake.input, snakemake.params
    models, everyone = (
        supplied_models(params.thresholds, given.scores, given.facts),
        read_result(given.members),
    )
    rows = pd.concat(model_rows(model, everyone, **params.settings) for model in models)
    write_table(rows, snakemake.output.predictions)
