from voxaudit.errors import Skipped
from voxaudit.report.style import save_figure, save_figures
from voxaudit.workflow.calls import make
from voxaudit.workflow.job import job

with job(snakemake):
    params = snakemake.params
    if params.many:
        try:
            figures = make(params.call)
        except Skipped:
            figures = []
        save_figures(figures, snakemake.output[0], synthetic=params.synthetic)
    else:
        save_figure(make(params.call), snakemake.output, synthetic=params.synthetic)
