"""Every path that a GPU can take, each against the CPU. The models have random weights."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
import transformers

from voxaudit.features.names import ARCHITECTURES
from voxaudit.features.trial import encoding_errors
from voxaudit.nusd.catalogue import MODELS, OBJECTIVES
from voxaudit.nusd.checkpoint import weights_of
from voxaudit.nusd.resident import ResidentTrainer
from voxaudit.nusd.sweep import variant_fields
from voxaudit.nusd.training import Cohort, Recipe, Trainer
from voxaudit.nusd.trial import LOGIT_LIMIT, training_errors

Errors = dict[str, tuple[float, float]]
SEGMENT = 8192
SIZES = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
WHISPER_SIZES = {"d_model": 64, "encoder_attention_heads": 4, "decoder_attention_heads": 4}
PREPROCESSORS = {
    "whisper": "WhisperFeatureExtractor",
    "wav2vec2-bert": "SeamlessM4TFeatureExtractor",
}


def save_small_encoder(folder: Path, kind: str) -> str:
    sizes = WHISPER_SIZES if kind == "whisper" else SIZES | {"conv_dim": [32] * 7}
    config = transformers.AutoConfig.for_model(kind, num_hidden_layers=3, **sizes)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    preprocessor = PREPROCESSORS.get(kind, "Wav2Vec2FeatureExtractor")
    getattr(transformers, preprocessor)().save_pretrained(folder)
    return str(folder)


def paths(device: str) -> Iterator[tuple[str, Callable[[], Errors]]]:
    """Each path's name, and a function that gives its errors and their limits."""
    for kind, precision in [*((kind, "fp32") for kind in ARCHITECTURES), ("wav2vec2", "bf16")]:
        yield f"{kind} in {precision}", partial(_encoding, kind, precision, device)
    for model, entry in MODELS.items():
        if entry.input_feature == "mel" and not find_spec("torchaudio"):
            print(f"{model}: not run, since it needs torchaudio")
            continue
        baseline = Recipe(entry.network, 0, 2, 1e-3, segment_samples=SEGMENT)
        nusd, recipes = replace(baseline, lambdas=(0.5, 0.1)), {"baseline": baseline}
        for name in [] if entry.baseline_only else OBJECTIVES:
            recipes[name] = replace(nusd, **variant_fields({"objective": name, "blocks": {}}))
        for trainer in (Trainer, ResidentTrainer):
            title = f"{model}{' with gpu_graphs' * (trainer is ResidentTrainer)}"
            for name, recipe in recipes.items():
                yield f"{title}, {name}", partial(training_errors, trainer, recipe, device)
            yield f"{title}, a resumed run", partial(_resumed_run, trainer, baseline, device)


def _encoding(kind: str, precision: str, device: str) -> Errors:
    with tempfile.TemporaryDirectory() as folder:
        model = save_small_encoder(Path(folder), kind)
        load = import_module(ARCHITECTURES[kind].module).load
        return encoding_errors(load(model, precision, device), partial(load, model, "fp32", "cpu"))


def _resumed_run(kind: type[Trainer], recipe: Recipe, device: str) -> Errors:
    """Two epochs with a break against two without, then the CPU's scores from those weights."""
    rng = np.random.default_rng(0)
    audio = {str(i): rng.normal(size=3 * SEGMENT).astype(np.float32) for i in range(16)}
    splits = np.repeat(["train", "dev"], [12, 4])
    cohort = Cohort([*audio], np.array([*audio]), np.arange(16) % 2, splits, audio.__getitem__)
    recipe = replace(recipe, dimensions=64)
    unbroken, killed, resumed = (kind(recipe, cohort, device) for _ in range(3))
    start = _flat(unbroken)
    unbroken.fit()
    with tempfile.TemporaryDirectory() as folder:
        # Its checkpoint is under the whole run's key, as if it had died after one epoch.
        killed.recipe = replace(recipe, epochs=1)
        killed.checkpoint_key = resumed.checkpoint_key  # type: ignore[method-assign]
        for trainer in (killed, resumed):
            trainer.fit(Path(folder, "state.safetensors"))
    astray = (_flat(resumed) - _flat(unbroken)).norm() / (_flat(unbroken) - start).norm()

    on_cpu = Trainer(recipe, cohort)
    for trainer in (on_cpu, resumed):
        trainer.finish(weights_of(resumed.network))
    ours, theirs = resumed.training_embeddings(), on_cpu.training_embeddings()
    return {
        "the weights": (float(astray), 0.1),
        "the embeddings": (float((ours - theirs).norm() / theirs.norm()), LOGIT_LIMIT),
    }


def _flat(trainer: Trainer) -> torch.Tensor:
    return torch.cat([p.detach().cpu().flatten() for p in trainer.network.parameters()])
