import pandas as pd

from voxaudit.audit.checks import feature_profile, usual_layer
from voxaudit.audit.leakage import leakage_table
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.features.stored import Features
from voxaudit.tables.results import read_result, results_in, stack
from voxaudit.workflow.job import job, memo

with (
    job(snakemake),
    memo(snakemake),
    results_in(snakemake.output, snakemake.params.synthetic) as results,
):
    given, settings = snakemake.input, snakemake.params.settings
    listed, label = read_recordings(given.recordings), settings["label"]
    attributes, _ = attribute_table(listed, settings["subgroups"], label, settings["age_cutoff"])
    parts = []
    for rows in map(read_result, given.predictions):
        keys = {"feature": rows["feature"].iloc[0], "layer": usual_layer(rows)}
        attacked = given.pieces, Features(given.fusions), read_result(given.members), listed, label
        leaks = leakage_table(pd.DataFrame([keys]), *attacked)
        parts.append((keys, feature_profile(rows, attributes, leaks)))
    results["encoders"] = stack(parts)
