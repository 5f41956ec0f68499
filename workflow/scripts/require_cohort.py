import json
from pathlib import Path

from voxaudit.errors import InputError
from voxaudit.workflow.job import job

with job(snakemake):
    if refusal := json.loads(Path(snakemake.input.refusal).read_bytes()):
        raise InputError(f"{refusal}.")
