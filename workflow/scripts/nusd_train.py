from pathlib import Path

from voxaudit.digests import content_digest
from voxaudit.progress import log
from voxaudit.workflow.job import job, memo

with job(snakemake), memo(snakemake, ignoring=("checkpoint",)):
    import pandas as pd
    import torch
    from safetensors.torch import save_file

    from voxaudit.audio.store import AudioStore
    from voxaudit.gpu.device import job_device, require_agreement
    from voxaudit.nusd.checkpoint import weights_of
    from voxaudit.nusd.cohort import predictions_table, read_cohort
    from voxaudit.nusd.resident import ResidentTrainer
    from voxaudit.nusd.training import Cohort, Recipe, Trainer
    from voxaudit.nusd.trial import training_errors
    from voxaudit.tables import write_json, write_table

    with job_device(snakemake.resources) as device:
        torch.set_num_threads(snakemake.threads)
        output, params = snakemake.output, snakemake.params
        table = read_cohort(snakemake.input.cohort).dropna(subset="truth").astype({"truth": int})
        cohort = Cohort(
            recordings=table["recording"].tolist(),
            speakers=table["speaker"].to_numpy(),
            labels=table["truth"].to_numpy(),
            splits=table["set"].to_numpy(),
            load=AudioStore(snakemake.input.audio).__getitem__,
        )
        recipe = Recipe(**params.recipe)
        kind = ResidentTrainer if params.gpu_graphs and device != "cpu" else Trainer
        if device != "cpu":
            require_agreement(device, training_errors(kind, recipe, device))
        trainer = kind(recipe, cohort, device)
        log.info("%s", trainer.facts())
        code = content_digest(snakemake.input.code[0])  # a killed run resumes only under the same
        progress = trainer.fit(Path(params.checkpoint), f"{code} {kind.__name__}")

        held_out = cohort.members("dev", "test")
        for weights, weights_file, predictions_file in (
            (weights_of(trainer.network), output.last_weights, output.last_predictions),
            (progress.selected, output.weights, output.predictions),
        ):
            save_file(trainer.finish(weights), weights_file)
            scores = trainer.vote_fractions(held_out)
            write_table(predictions_table(table.iloc[held_out], scores), predictions_file)
        write_table(pd.DataFrame(progress.history), output.history)
        write_json(trainer.facts(), output.facts)
        Path(params.checkpoint).unlink()
