from pathlib import Path

from voxaudit.demo import daic_woz, pitt
from voxaudit.workflow.job import job

with job(snakemake):
    writers = {"pitt": pitt.write_corpus, "daic-woz": daic_woz.write_corpus}
    writers[snakemake.wildcards.format](Path(snakemake.output[0]))
