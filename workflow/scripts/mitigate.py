import pandas as pd

from voxaudit.audit.design import CELL
from voxaudit.audit.mitigation import mitigated_predictions
from voxaudit.audit.predictions import first_cell
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.features.stored import Features
from voxaudit.progress import progress
from voxaudit.tables import write_table
from voxaudit.tables.columns import PREDICTIONS
from voxaudit.tables.results import read_result
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake):
    given, settings, method = snakemake.input, snakemake.params.settings, snakemake.wildcards.method
    listed, names = read_recordings(given.recordings), settings["attributes"]
    attributes, _ = attribute_table(listed, names, settings["label"], settings["age_cutoff"])
    before, nested = read_result(given.before), bool(snakemake.wildcards.of)
    before = before.filter([*PREDICTIONS, *CELL]) if nested else first_cell(before)
    rest = (
        Features(given.features),
        read_result(given.members),
        before,
        snakemake.params.classifiers,
    )
    after = pd.concat(
        mitigated_predictions(method, attributes[name], *rest, nested).assign(attribute=name)
        for name in progress(names, method)
    )
    write_table(after, snakemake.output.predictions)
