from pathlib import Path

from voxaudit.audit.predictions import all_predictions
from voxaudit.audit.supplied import first_model
from voxaudit.tables.columns import headline_rows
from voxaudit.tables.results import read_result, results_in
from voxaudit.workflow.job import job

with job(snakemake), results_in(snakemake.output, snakemake.params.synthetic) as results:
    given = snakemake.input
    cells, supplied = (
        read_result(path) if path else None for path in (given.cells, given.supplied)
    )
    if given.trained:
        headline, results["choices"] = read_result(given.trained), read_result(given.choices)
    else:
        headline = first_model(supplied)
    predictions = all_predictions(headline, snakemake.params.headline, cells, supplied)
    rows = headline_rows(predictions)
    results |= {"predictions": predictions, "headline": rows, "by_recording": rows}
    results["headline_tsv"] = Path(given.trained).read_bytes() if given.trained else headline
