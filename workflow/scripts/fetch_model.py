from voxaudit.features.fetch import fetch_model, place_of, weights_digest
from voxaudit.tables import write_json
from voxaudit.workflow.job import job, memo

# The memo keeps a hub's model at its revision.
with job(snakemake), memo(snakemake, also=place_of(snakemake.params.model)):
    fetched = fetch_model(snakemake.params.model)
    write_json(fetched, snakemake.output.model)
    write_json(weights_digest(fetched), snakemake.output.weights)
