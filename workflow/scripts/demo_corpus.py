from pathlib import Path
from pkgutil import resolve_name

from voxaudit.workflow.job import job

with job(snakemake):
    resolve_name(snakemake.params.writer)(Path(snakemake.output[0]))
