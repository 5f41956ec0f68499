import copy
import subprocess
import sys
from pathlib import Path

import librosa
import numpy as np
import pytest
import torch
from torch.nn import functional

from training_baseline import PlainEcapa
from voxaudit.nusd.models import depaudionet
from voxaudit.nusd.networks import build_network
from voxaudit.nusd.objectives import block_lambdas, set_gradients

RAW_MODELS = ["ecapa", "depaudionet"]


@pytest.mark.parametrize(
    ("model", "plain", "with_speakers"),
    [
        ("ecapa", 595_491, 609_508),
        ("depaudionet", 445_313, 459_116),
        ("depaudionet_mel", 280_065, 293_868),
    ],
)
def test_parameter_counts(model, plain, with_speakers):
    assert build_network(model).parameter_count() == plain
    assert build_network(model, 107).parameter_count() == with_speakers


@pytest.mark.parametrize(
    ("model", "tensors", "values"), [("ecapa", 96, 297_696), ("depaudionet", 8, 180_992)]
)
def test_feature_extraction_ends_where_the_paper_says(model, tensors, values):
    network = build_network(model, 107)
    extraction = [p for b in network.extraction_blocks for p in getattr(network, b).parameters()]
    assert (len(extraction), sum(p.numel() for p in extraction)) == (tensors, values)


def test_layers_have_the_papers_shapes():
    def shapes(model, *segment):
        layers = build_network(model).eval().activations(torch.randn(1, *segment))
        return [tuple(values.shape[1:]) for values in layers.values()]

    assert shapes("ecapa", 1, 61_440) == [*[(128, 119)] * 4, (384, 119), (768,), (128,)]
    assert shapes("depaudionet", 1, 61_440) == [(128, 119), (128, 119), (128, 39), (128,)]
    assert shapes("depaudionet_mel", 40, 120) == [(128, 120), (128, 40), (128,)]


@pytest.mark.parametrize("training", [True, False])
def test_ecapa_equals_one_written_with_torchs_own_layers(training):
    network, plain = build_network("ecapa", 5).double(), PlainEcapa(5).double()
    segments = torch.randn(6, 1, 6144 + 100, dtype=torch.float64)
    network(segments)  # moves the batch norms' statistics
    plain.copy_weights(network)
    with torch.set_grad_enabled(training):
        ours, theirs = (each.train(training)(segments) for each in (network, plain))
    torch.testing.assert_close(ours, theirs, rtol=0, atol=1e-9)


@pytest.fixture
def used_ecapa():
    """Fresh statistics, scales and shifts do nothing, which would hide their loss."""
    torch.manual_seed(0)
    network = build_network("ecapa", 5).requires_grad_(False)
    for parameter in network.parameters():
        parameter += (0.3 if parameter.dim() == 1 else 0.02) * torch.randn_like(parameter)
    network.input_mean += 0.4
    network.input_std *= 1.7
    network.kept[100:] = 0
    for _ in range(30):
        network(torch.randn(8, 1, 3072))
    return network.eval()


# One frame, a part of a hop left over, and the paper's length.
@pytest.mark.parametrize("shape", [(1, 1, 1024), (5, 1, 6244), (3, 1, 61_440)])
def test_ecapas_scorer_gives_the_networks_logits(used_ecapa, shape):
    segments = torch.randn(shape)
    before = segments.clone()
    expected, _ = copy.deepcopy(used_ecapa).double()(segments.double())
    torch.testing.assert_close(used_ecapa.scorer()(segments), expected.float(), rtol=0, atol=2e-5)
    assert torch.equal(segments, before)


def test_a_nan_shows_in_its_own_segments_score_alone(used_ecapa):
    segments = torch.randn(3, 1, 6144)
    segments[1, 0, 3000] = torch.nan
    assert used_ecapa.scorer()(segments).isnan().tolist() == [False, True, False]


@pytest.mark.parametrize("samples", [16_000, 3 * 512 * 4, 3 * 512 * 4 - 1])
def test_mel_matches_librosa_across_stretches(samples, monkeypatch):
    monkeypatch.setattr(depaudionet, "FRAMES_AT_ONCE", 4)
    audio = np.random.default_rng(0).normal(size=samples).astype(np.float32)
    padded = np.pad(audio, 512, mode="reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, 1024)[::512]
    power = np.abs(np.fft.rfft(frames * np.hanning(1025)[:-1])) ** 2
    expected = librosa.filters.mel(sr=16_000, n_fft=1024, n_mels=40) @ power.T
    np.testing.assert_allclose(depaudionet.mel_power(audio), expected, rtol=1e-3)


def forward(model, speakers=5):
    """A float64 network and its two losses on one batch, the same each time."""
    torch.manual_seed(0)
    network = build_network(model, speakers).double()
    torch.manual_seed(1)
    logits, speaker_logits = network(torch.randn(6, 1, 6144, dtype=torch.float64))
    label = functional.binary_cross_entropy_with_logits(logits, torch.arange(6.0).double() % 2)
    speaker = functional.cross_entropy(speaker_logits, torch.arange(6) % 5) if speakers else None
    return network, label, speaker


def gradients(network):
    return {name: p.grad for name, p in network.named_parameters()}


def ours(model, extraction, processing):
    network, label, speaker = forward(model)
    set_gradients(network, label, -speaker, block_lambdas(network, extraction, processing))
    return gradients(network)


def assert_same(actual, expected):
    for name, gradient in expected.items():
        torch.testing.assert_close(actual[name], gradient, rtol=0, atol=1e-10)


@pytest.mark.parametrize(("model", "boundary"), [("ecapa", 96), ("depaudionet", 8)])
@pytest.mark.parametrize("lambdas", [(0.5, 0.1), (4e-5, 8e-6), (0.0, 0.3)])
def test_nusd_gradient_equals_two_separate_backward_passes(model, boundary, lambdas):
    network, label, speaker = forward(model)
    names, parameters = zip(*network.named_parameters(), strict=True)
    of_label, of_speaker = (
        torch.autograd.grad(loss, parameters, retain_graph=True, materialize_grads=True)
        for loss in (label, speaker)
    )
    expected = {
        name: of_label[i] - lambdas[i >= boundary] * of_speaker[i] for i, name in enumerate(names)
    }
    assert_same(ours(model, *lambdas), expected)


@pytest.mark.parametrize("model", RAW_MODELS)
def test_beta_of_one_is_usd(model):
    network, label, speaker = forward(model)
    (label - 0.3 * speaker).backward()
    assert_same(ours(model, 0.3, 0.3), gradients(network))


@pytest.mark.parametrize("model", RAW_MODELS)
def test_lambda_of_zero_gives_shared_layers_the_baselines_gradient(model):
    baseline, label, _ = forward(model, speakers=0)
    label.backward()
    assert_same(ours(model, 0.0, 0.0), gradients(baseline))


def test_training_imports_no_table_or_audio_library_and_no_compiler():
    code = """
import sys
from nusd.cohorts import tones
from voxaudit.nusd.training import Recipe, Trainer
Trainer(Recipe("ecapa", 1, 1, 1e-3, (1, 2), 4096), tones()).fit()
print({"pandas", "sklearn", "scipy", "soundfile", "sympy", "torchaudio"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[1])
    assert output.strip() == b"set()"
