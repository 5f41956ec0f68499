from voxaudit.errors import Skipped
from voxaudit.tables.results import store
from voxaudit.workflow.calls import make
from voxaudit.workflow.job import job

with job(snakemake):
    output, synthetic = snakemake.output, snakemake.params.get("synthetic", False)
    try:
        made = make(snakemake.params.call)
    except Skipped as reason:
        made = reason
    # A function that makes several tables names each as the rule names its outputs.
    for name, path in list(output.items()) or [(None, output[0])]:
        store(made[name] if name and isinstance(made, dict) else made, path, synthetic=synthetic)
