from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake, ignoring=("facts",)):
    from voxaudit.user_models.scoring import score_shard
    from voxaudit.user_models.script import load_function
    from voxaudit.user_models.sources import function_of

    name, inputs = snakemake.wildcards.supplied, snakemake.input
    files = inputs.audio[0], snakemake.output.scores
    if function := function_of(snakemake.params.source):
        score_shard(name, load_function(name, *function), *files)
    else:  # a function's own environment need not hold these
        from voxaudit.features.fetch import model_folder
        from voxaudit.gpu.device import job_device
        from voxaudit.tables import read_json
        from voxaudit.user_models.classifier import load_classifier

        with job_device(snakemake.resources) as device:
            facts = read_json(inputs.facts)
            score_shard(name, load_classifier(model_folder(facts), facts["output"], device), *files)
