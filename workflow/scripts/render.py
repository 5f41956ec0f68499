from functools import partial
from pathlib import Path

from voxaudit.progress import progress
from voxaudit.report.catalogue import by_name, entries_among
from voxaudit.workflow.job import job

with job(snakemake):
    folder, sources = Path(snakemake.output[0]).parents[1], by_name(snakemake.input)
    for entry in progress(entries_among(folder.name, snakemake.output), "drawings"):
        make = partial(entry.make, sources, snakemake.params.words)
        entry.write(make, folder, snakemake.params.synthetic, quiet=False)
