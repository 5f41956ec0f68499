from voxaudit.features.fetch import fetch_model, weights_digest
from voxaudit.tables import write_json
from voxaudit.workflow.job import job

with job(snakemake):
    fetched = fetch_model(snakemake.params.model)
    write_json(fetched, snakemake.output.model)
    write_json(weights_digest(fetched), snakemake.output.weights)
