from voxaudit.audit.design import CELL, Cell
from voxaudit.audit.predictions import audited, cell_rows
from voxaudit.audit.validation import Validation
from voxaudit.features.stored import Features
from voxaudit.tables import write_table
from voxaudit.tables.results import read_result
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake):
    given, params = snakemake.input, snakemake.params
    grid = read_result(given.grid) if given.grid else None
    cells = audited(params.cells, grid, **params.settings)
    features, cohort = Features(given.features), read_result(given.members)
    validation = Validation(features, cohort, **params.fitting, processes=snakemake.threads)
    each = [validation.predictions(Cell(*cell)) for cell in cells[CELL].to_numpy()]
    write_table(cell_rows(each, cells["selection"].iloc[0]), snakemake.output.predictions)
