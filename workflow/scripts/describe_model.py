from voxaudit.digests import content_digest
from voxaudit.tables import write_json
from voxaudit.user_models.description import describe_model
from voxaudit.user_models.sources import model_files
from voxaudit.workflow.job import job

with job(snakemake):
    model = snakemake.params.model
    contents = [content_digest(path)[:32] for path in model_files(model)]
    described = describe_model(snakemake.wildcards.supplied, model, contents)
    write_json(described["facts"], snakemake.output.facts)
    write_json(described["id"], snakemake.output.id)
