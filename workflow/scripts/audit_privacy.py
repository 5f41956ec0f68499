import pandas as pd

from voxaudit.audit.leakage import leakage_table
from voxaudit.corpora.recordings import read_recordings
from voxaudit.features.stored import Features
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job, memo

with (
    job(snakemake),
    memo(snakemake),
    results_in(snakemake.output, snakemake.params.synthetic) as results,
):
    given = snakemake.input
    cells = [read_result(given.cells)] if given.cells else []
    cells += [read_result(given.choices).query("picked")] if given.choices else []
    results["privacy"] = leakage_table(
        pd.concat(cells),
        given.pieces,
        Features([*given.fusions, *given.tables]),
        read_result(given.members),
        read_recordings(given.recordings),
        **snakemake.params.settings,
    )
