from voxaudit.features.fetch import fetch_model, weights_digest
from voxaudit.tables import write_json
from voxaudit.workflow.job import job

with job(snakemake):
    model = fetch_model(snakemake.params.name)
    write_json(model, snakemake.output.model)
    write_json(weights_digest(model), snakemake.output.weights)
