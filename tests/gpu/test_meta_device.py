"""What torch's `meta` device can show of a GPU: no step mixes devices or needs a CPU.

Its tensors hold no numbers, so `benchmarks/gpu.py` has to show the rest.
"""

import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

from gpu_paths import save_small_encoder
from nusd.cohorts import tones
from voxaudit.features import encoder, wav2vec2_layers
from voxaudit.features.loading import load_pretrained
from voxaudit.features.names import ARCHITECTURES
from voxaudit.nusd.catalogue import MODELS
from voxaudit.nusd.objectives import OBJECTIVES
from voxaudit.nusd.sweep import variant_fields
from voxaudit.nusd.training import Recipe, Trainer


class OneDevice(TorchFunctionMode):
    """Refuses what a GPU would, which some of `meta`'s operations let pass."""

    def __torch_function__(self, function, _, arguments=(), keywords=None):
        keywords = keywords or {}
        assert len(set(devices([*arguments, *keywords.values()]))) < 2, function
        if function is torch.Tensor.__bool__ and arguments[0].is_meta:
            return False  # transformers asks whether a mask hides nothing
        return function(*arguments, **keywords)


def devices(value):
    if isinstance(value, list | tuple):
        for part in value:
            yield from devices(part)
    elif isinstance(value, torch.Tensor) and value.numel() > 1:  # a scalar may stay on the host
        yield value.device


def test_mixed_devices_are_refused():
    with OneDevice(), pytest.raises(AssertionError):
        torch.conv1d(torch.ones(1, 1, 4), torch.ones(1, 1, 2, device="meta"))


@pytest.mark.parametrize(
    ("kind", "precision"), [*((kind, "fp32") for kind in ARCHITECTURES), ("wav2vec2", "bf16")]
)
def test_an_encoder_stays_on_its_device(kind, precision, tmp_path, monkeypatch):
    monkeypatch.setattr(wav2vec2_layers, "has_bf16", lambda _: True)
    means = []
    monkeypatch.setattr(encoder, "_weighted_means", lambda windows: means.extend(windows) or {})
    extract = load_pretrained(save_small_encoder(tmp_path, kind), precision, "meta")
    with OneDevice():
        extract(np.ones(16_000, np.float32))
    [(layers, _)] = means
    assert len(layers) >= 4
    assert {(str(v.device), v.dtype) for v in layers.values()} == {("meta", torch.float32)}
    assert extract.precision == precision


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_steps_losses_and_the_scores_stay_on_the_device(objective, monkeypatch):
    fields = variant_fields({"objective": objective, "blocks": {}, "dimensions": 8})
    recipe = Recipe("ecapa", 1, 1, 1e-3, (1, 1), 2048, **fields)
    trainer = Trainer(recipe, tones())
    trainer.device = "meta"
    trainer.network.to(trainer.device)
    monkeypatch.setattr(trainer.optimiser, "step", lambda: None)  # fused Adam needs numbers
    with OneDevice():
        outputs = [*trainer.step(np.arange(20))]
        outputs += [weight.grad for weight in trainer.network.parameters()]
        trainer.network.eval()
        outputs.append(trainer.score(trainer.spans[:4]))
    assert {str(output.device) for output in outputs} == {"meta"}


@pytest.mark.parametrize("model", MODELS)
def test_gradients_and_moments_have_the_layout_that_cudas_fused_adam_demands(model):
    trainer = Trainer(Recipe(model, 1, 1, 1e-3, (0.5, 0.1), 4096), tones())
    trainer.step(np.arange(20))
    for name, weight in trainer.network.named_parameters():
        moments = trainer.optimiser.state[weight]
        layouts = {
            part.stride() for part in (weight.grad, moments["exp_avg"], moments["exp_avg_sq"])
        }
        assert layouts == {weight.stride()}, name
