"""What tensors that only pretend to be on a GPU can show: no step mixes devices or needs a CPU.

They hold no numbers and have no backward pass, so `benchmarks/gpu.py` has to show the rest.
"""

from importlib import import_module

import numpy as np
import pytest
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

from gpu_paths import save_small_encoder
from nusd.cohorts import tones
from voxaudit.features import checkpoint, encoder, kernels
from voxaudit.features.names import ARCHITECTURES
from voxaudit.nusd import training
from voxaudit.nusd.catalogue import MODELS, OBJECTIVES
from voxaudit.nusd.sweep import variant_fields
from voxaudit.nusd.training import Recipe, Trainer

pytestmark = pytest.mark.skipif(
    not hasattr(torch._C, "_ensureCUDADeviceGuardSet"), reason="this torch needs a card for them"
)


@pytest.fixture
def fake_cuda(monkeypatch):
    """Within it, `.to("cuda")` gives a module fake weights there."""

    def move(network, device):
        for module in network.modules():
            for store in (module._parameters, module._buffers):
                for name, value in store.items():
                    if value is not None:
                        fake = torch.empty(value.shape, dtype=value.dtype, device=device)
                        store[name] = fake.requires_grad_(value.requires_grad)
        return network

    monkeypatch.setattr(torch.nn.Module, "to", move)
    monkeypatch.setattr(torch.backends.cudnn, "enabled", False)
    return FakeTensorMode(allow_non_fake_inputs=True)


@pytest.mark.parametrize(
    ("kind", "precision"), [*((kind, "fp32") for kind in ARCHITECTURES), ("wav2vec2", "bf16")]
)
def test_an_encoder_stays_on_its_device(kind, precision, tmp_path, fake_cuda, monkeypatch):
    module = import_module(ARCHITECTURES[kind].module)
    model = save_small_encoder(tmp_path, kind)
    network, preprocessor = checkpoint.load_checkpoint(model, "encoder" * (kind == "whisper"))
    for owner in (module, checkpoint):
        monkeypatch.setattr(
            owner, "load_checkpoint", lambda *_, **__: (network, preprocessor), raising=False
        )
    monkeypatch.setattr(kernels, "has_bf16", lambda _: True)
    means = []
    monkeypatch.setattr(encoder, "_weighted_means", lambda windows: means.extend(windows) or {})
    if kind in ("whisper", "wav2vec2-bert"):  # their filter banks need real numbers
        clip = {"sampling_rate": 16_000, "return_tensors": "pt", "return_attention_mask": True}
        inputs = preprocessor(np.ones(16_000), **clip)
        monkeypatch.setattr(type(preprocessor), "__call__", lambda *_, **__: inputs)
        monkeypatch.setattr(module, "int", lambda _: 49, raising=False)  # and so does this count
    with fake_cuda:
        module.load(model, precision, "cuda:0")(np.ones(16_000, np.float32))
    [(layers, _)] = means
    assert len(layers) >= 4
    assert {(str(v.device), v.dtype) for v in layers.values()} == {("cuda:0", torch.float32)}


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_steps_losses_and_the_scores_stay_on_the_device(objective, fake_cuda, monkeypatch):
    fields = variant_fields({"objective": objective, "blocks": {}, "dimensions": 8})
    trainer = Trainer(Recipe(MODELS["ecapa"].network, 1, 1, 1e-3, (1, 1), 2048, **fields), tones())
    losses = []
    monkeypatch.setattr(training, "set_gradients", lambda _, *terms: losses.extend(terms[:2]))
    with fake_cuda:
        trainer.device = "cuda:0"
        trainer.network.to(trainer.device)
        outputs = [*trainer.step(np.arange(20)), *losses]
        trainer.network.eval()
        outputs.append(trainer.score(trainer.spans[:4]))
    assert [str(output.device) for output in outputs] == ["cuda:0"] * 6


@pytest.mark.parametrize("model", MODELS)
def test_gradients_and_moments_have_the_layout_that_cudas_fused_adam_demands(model):
    trainer = Trainer(Recipe(MODELS[model].network, 1, 1, 1e-3, (0.5, 0.1), 4096), tones())
    trainer.step(np.arange(20))
    for name, weight in trainer.network.named_parameters():
        moments = trainer.optimiser.state[weight]
        layouts = {
            part.stride() for part in (weight.grad, moments["exp_avg"], moments["exp_avg_sq"])
        }
        assert layouts == {weight.stride()}, name
