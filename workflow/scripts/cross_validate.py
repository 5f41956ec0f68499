import pandas as pd

from voxaudit.audit.design import Cell
from voxaudit.audit.validation import Chosen, Validation, best_cells, choice_table
from voxaudit.features.stored import Features
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake), results_in(snakemake.output) as results:
    given, params = snakemake.input, snakemake.params
    validation = Validation(
        Features(given.features),
        read_result(given.members),
        **params.fitting,
        **params.settings,
        nested=snakemake.wildcards.among != "named",
        processes=snakemake.threads,
    )
    chosen: Chosen = Cell(*params.cells[0])
    if given.trials:
        chosen = best_cells(pd.concat(map(read_result, given.trials)), [*validation.classifiers])
    results["predictions"] = validation.predictions(chosen)
    results["choices"] = choice_table(results["predictions"], chosen)
