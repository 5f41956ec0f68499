from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.nusd.results import (
    comparison_table,
    ensembles,
    headline,
    headline_recordings,
    predictions,
    score_table,
    unbiased,
)
from voxaudit.tables import write_table
from voxaudit.tables.results import results_in
from voxaudit.workflow.job import job

outputs = {name: path for name, path in snakemake.output.items() if name != "ensembles"}

with job(snakemake), results_in(outputs, snakemake.params.synthetic) as results:
    params, settings = snakemake.params, snakemake.params.settings
    results["votes"] = votes = ensembles(params.runs, snakemake.input.votes)
    keys = ["model", "setting", "epoch"]
    for path, (_, rows) in zip(
        snakemake.output.ensembles, votes.groupby(keys, sort=False), strict=True
    ):
        write_table(rows.drop(columns=keys), path)
    results["scores"] = score_table(votes, params.reported)
    results["comparisons"] = comparison_table(votes, params.reported)

    listed, tested = read_recordings(snakemake.input.recordings), unbiased(votes, params.reported)
    attributes, _ = attribute_table(
        listed, settings["subgroups"], settings["label"], settings["age_cutoff"]
    )
    results["predictions"] = predictions(tested, attributes)
    results["headline"] = headline(results["predictions"], votes, settings["specificity"])
    results["by_recording"] = headline_recordings(tested)
