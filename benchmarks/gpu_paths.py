"""Every path that a GPU can take, against the CPU and itself. The models have random weights."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from voxaudit.features.extractor import SAMPLE_RATE
from voxaudit.features.loading import load_pretrained
from voxaudit.features.names import ARCHITECTURES
from voxaudit.features.trial import encoding_errors, trial_clip
from voxaudit.features.wav2vec2 import WHOLE_SECONDS
from voxaudit.nusd.catalogue import MODELS, Entry
from voxaudit.nusd.checkpoint import weights_of
from voxaudit.nusd.objectives import OBJECTIVES
from voxaudit.nusd.resident import ResidentTrainer
from voxaudit.nusd.sweep import variant_fields
from voxaudit.nusd.training import Cohort, Recipe, Trainer
from voxaudit.nusd.trial import LOGIT_LIMIT, training_errors

Errors = dict[str, tuple[float, float]]
SEGMENT = 8192
SIZES = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
WHISPER_SIZES = {"d_model": 64, "encoder_attention_heads": 4, "decoder_attention_heads": 4}
PREPROCESSORS = {
    "whisper": transformers.WhisperFeatureExtractor,
    "wav2vec2-bert": transformers.SeamlessM4TFeatureExtractor,
}


def save_small_encoder(folder: Path, kind: str) -> str:
    sizes = WHISPER_SIZES if kind == "whisper" else SIZES | {"conv_dim": [32] * 7}
    return save_encoder(folder, kind, num_hidden_layers=3, **sizes)


def save_encoder(folder: Path, kind: str, **sizes: Any) -> str:
    """With no sizes, it has those of a published model of its kind."""
    config = transformers.AutoConfig.for_model(kind, **sizes)
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    PREPROCESSORS.get(kind, transformers.Wav2Vec2FeatureExtractor)().save_pretrained(folder)
    return str(folder)


def networks() -> Iterator[tuple[str, Entry]]:
    for model, entry in MODELS.items():
        if entry.input_feature == "mel" and not find_spec("torchaudio"):
            print(f"{model}: not run, since it needs torchaudio")
        else:
            yield model, entry


def paths(device: str, full_size: bool = False) -> Iterator[tuple[str, Callable[[], Errors]]]:
    """Each path's name, and a function that gives its errors and their limits."""
    for kind, precision in [*((kind, "fp32") for kind in ARCHITECTURES), ("wav2vec2", "bf16")]:
        yield f"{kind} in {precision}", partial(_encoding, kind, precision, device, full_size)
    for model, entry in networks():
        baseline = Recipe(model, 0, 2, 1e-3)
        baseline = baseline if full_size else replace(baseline, segment_samples=SEGMENT)
        nusd, recipes = replace(baseline, lambdas=(0.5, 0.1)), {"baseline": baseline}
        for name in [] if entry.baseline_only else OBJECTIVES:
            recipes[name] = replace(nusd, **variant_fields({"objective": name, "blocks": {}}))
        for trainer in (Trainer, ResidentTrainer):
            title = f"{model}{' with gpu_graphs' * (trainer is ResidentTrainer)}"
            for name, recipe in recipes.items():
                yield f"{title}, {name}", partial(training_errors, trainer, recipe, device)
            whole = recipes.get("maximise", baseline)
            yield f"{title}, a resumed run", partial(_resumed_run, trainer, whole, device)


def _encoding(kind: str, precision: str, device: str, full_size: bool) -> Errors:
    with tempfile.TemporaryDirectory() as folder:
        model = (save_encoder if full_size else save_small_encoder)(Path(folder), kind)
        encoder, again = (load_pretrained(model, precision, device) for _ in range(2))
        errors = encoding_errors(encoder, partial(load_pretrained, model, "fp32", "cpu"))
    # At full size, the most that wav2vec2 takes in one pass.
    clip = np.resize(trial_clip(), (WHOLE_SECONDS if full_size else 5) * SAMPLE_RATE)
    return errors | {"a second run": (_unequal(encoder(clip), again(clip)), 0)}


def _resumed_run(kind: type[Trainer], recipe: Recipe, device: str) -> Errors:
    """Two epochs, again, and again with a break; then the CPU's scores from those weights."""
    rng, samples = np.random.default_rng(0), 3 * recipe.segment_samples
    audio = {str(i): rng.normal(size=samples).astype(np.float32) for i in range(16)}
    splits = np.repeat(["train", "dev"], [12, 4])
    cohort = Cohort([*audio], np.array([*audio]), np.arange(16) % 2, splits, audio.__getitem__)
    recipe = replace(recipe, dimensions=64)
    unbroken, again, killed, resumed = (kind(recipe, cohort, device) for _ in range(4))
    expected, repeated = _outcome(unbroken), _outcome(again)
    with tempfile.TemporaryDirectory() as folder:
        # Its checkpoint is under the whole run's key, as if it had died after one epoch.
        killed.recipe = replace(recipe, epochs=1)
        killed.checkpoint_key = resumed.checkpoint_key  # type: ignore[method-assign]
        killed.fit(state := Path(folder, "state.safetensors"))
        continued = _outcome(resumed, state)

    on_cpu = Trainer(recipe, cohort)
    for trainer in (on_cpu, resumed):
        trainer.finish(weights_of(resumed.network))
    ours, theirs = resumed.training_embeddings(), on_cpu.training_embeddings()
    return {
        "a second run": (_unequal(repeated, expected), 0),
        "the resumed run": (_unequal(continued, expected), 0),
        "the embeddings": (float((ours - theirs).norm() / theirs.norm()), LOGIT_LIMIT),
    }


def _outcome(trainer: Trainer, checkpoint: Path | None = None) -> dict[str, Any]:
    history = [[*row.values()] for row in trainer.fit(checkpoint).history]
    return {**weights_of(trainer.network), "history": history}


def _unequal(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> float:
    """The share of arrays that differ in any bit."""
    differ = [np.asarray(ours[k]).tobytes() != np.asarray(theirs[k]).tobytes() for k in theirs]
    return float(np.mean(differ))
