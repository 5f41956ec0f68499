from voxaudit.digests import content_digest
from voxaudit.features.fetch import place_of
from voxaudit.tables import write_json
from voxaudit.user_models.description import describe_model
from voxaudit.user_models.sources import model_files
from voxaudit.workflow.job import job, memo

model = snakemake.params.model

# The memo keeps a hub's model at its revision.
with job(snakemake), memo(snakemake, also=place_of(model["source"])):
    contents = [content_digest(path)[:32] for path in model_files(model)]
    described = describe_model(snakemake.wildcards.supplied, model, contents)
    write_json(described["facts"], snakemake.output.facts)
    write_json(described["id"], snakemake.output.id)
