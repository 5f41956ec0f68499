import pandas as pd

from voxaudit.corpora.recordings import read_recordings
from voxaudit.nusd.ensemble import run_table
from voxaudit.nusd.results import gdv, privacy, run_facts
from voxaudit.nusd.table2 import table2
from voxaudit.tables.results import read_keyed, read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given, params = snakemake.input, snakemake.params
    trained, listed = params.runs["trained"], read_recordings(given.recordings)
    results["history"] = read_keyed(trained, given.histories)
    results["runs"] = run_table(results["history"], run_facts(trained, given.facts))
    results["gdv"] = gdv(read_keyed(trained, given.gdvs), params.reported)
    embeddings = pd.DataFrame(params.runs["attacked"]).assign(path=[*given.embeddings])
    results["privacy"] = privacy(embeddings, listed, params.reported, params.settings["label"])
    published = params.settings["format"] == "daic-woz"
    results["table2"] = table2(
        read_result(given.scores), results["privacy"], results["runs"], published=published
    )
