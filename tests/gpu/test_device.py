"""Choosing a card, refusing one, and the trial batch. The cards and their driver are pretended."""

import os
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

from gpu_paths import paths, save_small_encoder
from voxaudit.errors import InputError
from voxaudit.features import wav2vec2
from voxaudit.features.trial import encoding_errors
from voxaudit.gpu.cards import count_cards, grants_a_gpu
from voxaudit.gpu.device import job_device, require_agreement
from voxaudit.nusd.training import Recipe, Trainer
from voxaudit.nusd.trial import training_errors
from workflows import ROOT

RECIPE = Recipe("ecapa", 1, 100, 5e-3, (4e-5, 8e-6), 4096)


@pytest.fixture
def pretend(monkeypatch, tmp_path):
    def cards(*capabilities, driver_says=None):
        def init():
            if driver_says:
                raise RuntimeError(driver_says)

        found = [
            SimpleNamespace(name=f"Card{major}{minor}", major=major, minor=minor, uuid=f"u{i}")
            for i, (major, minor) in enumerate(capabilities)
        ]
        monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
        monkeypatch.setattr(torch.cuda, "init", init)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(found))
        monkeypatch.setattr(torch.cuda, "get_device_properties", found.__getitem__)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "compute_120"])
        monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
        monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
        monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", True)
        monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
        monkeypatch.setenv("CUBLAS_WORKSPACE_CONFIG", ":0:0")
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path))

    yield cards
    torch.use_deterministic_algorithms(False)


def test_jobs_spread_over_the_cards_and_take_one_that_is_given_back(pretend):
    pretend((8, 0), (8, 0), (9, 0))
    with ExitStack() as jobs:
        with job_device({"gpu": 1}) as first:
            others = [jobs.enter_context(job_device({"gpu": 1})) for _ in range(2)]
        others += [jobs.enter_context(job_device({"gpu": 1})) for _ in range(3)]
    assert [first, *others] == [f"cuda:{index}" for index in (0, 1, 2, 0, 0, 1)]


def test_a_job_with_a_gpu_computes_repeatably_and_in_full_precision(pretend):
    pretend((8, 0))
    with job_device({"gpu": 1}):
        assert torch.are_deterministic_algorithms_enabled()
        assert not torch.is_deterministic_algorithms_warn_only_enabled()
        assert os.environ["CUBLAS_WORKSPACE_CONFIG"] == ":4096:8"
        assert not torch.backends.cudnn.benchmark
        assert not torch.backends.cudnn.allow_tf32


def test_a_job_with_no_gpu_leaves_the_cards_alone(pretend):
    pretend((8, 0))
    with job_device({"gpu": 0}) as device:
        assert device == "cpu"
    assert grants_a_gpu({"gpu": 0, "gres": "gpu:a100:1"})
    assert not grants_a_gpu({"gres": "scratch:10G"})


@pytest.mark.parametrize(
    ("card", "driver_says", "sentence"),
    [
        ((7, 0), None, "the Card70 is too old .* `make cuda12`"),
        ((6, 0), None, "the Card60 is too old .* `make cuda12`"),
        ((3, 5), None, "the Card35 is too old .* use a newer card"),
        ((8, 0), "The NVIDIA driver on your system is too old (found version 12040). Go", "cuda12"),
        ((8, 0), "Found no NVIDIA driver on your system. Please check", r"system\).*nvidia-smi"),
    ],
)
def test_an_unusable_card_stops_the_job_in_a_sentence(pretend, card, driver_says, sentence):
    pretend(card, driver_says=driver_says)
    with pytest.raises(InputError, match=f"{sentence}.*gpu=0") as caught, job_device({"gpu": 1}):
        pytest.fail("the job went on")
    assert ". " not in str(caught.value)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 4096.00 GiB."),
        RuntimeError("CUDA error: out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
    ],
)
def test_a_full_card_stops_the_job_in_a_sentence_whoever_finds_it_full(pretend, error):
    pretend((8, 0))
    with pytest.raises(InputError, match=r"\(Card80\) ran out of memory"), job_device({"gpu": 1}):
        raise error
    with pytest.raises(RuntimeError, match="shapes differ"), job_device({"gpu": 1}):
        raise RuntimeError("shapes differ")


@pytest.mark.parametrize(
    ("visible", "count"), [(None, 2), ("1", 1), ("1,0", 2), ("", 0), ("-1", 0), ("GPU-bb", 1)]
)
def test_counting_cards_follows_cuda_visible_devices(tmp_path, monkeypatch, visible, count):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert count_cards() == 0
    lines = [f"echo 'GPU {i}: Card (UUID: GPU-{name})'" for i, name in enumerate(["aaa", "bbb"])]
    (tmp_path / "nvidia-smi").write_text("\n".join(["#!/bin/sh", *lines]))
    (tmp_path / "nvidia-smi").chmod(0o755)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert count_cards() == count


class OtherRounding(Trainer):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.network.double()
        self.labels = self.labels.double()


class OneLayerScrambled(Trainer):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        weight = self.network.block2.groups[3][0].weight

        def scramble(_):
            weight.grad = weight.grad.mT.contiguous().view_as(weight)

        weight.register_post_accumulate_grad_hook(scramble)


class WrongScores(Trainer):
    def score(self, spans):
        return super().score(spans) + 0.01


def test_the_training_trial_passes_rounding_and_stops_a_wrong_step_or_score():
    require_agreement("a card", training_errors(OtherRounding, RECIPE, "cpu"))
    for kind, what in ((OneLayerScrambled, "a training step"), (WrongScores, "the scores")):
        with pytest.raises(InputError, match=f"a card and the CPU disagree on {what}"):
            require_agreement("a card", training_errors(kind, RECIPE, "cpu"))
    with pytest.raises(InputError, match="by nan"):
        require_agreement("a card", {"anything": (float("nan"), 1)})


def test_the_encoding_trial_stops_one_wrong_layer(tmp_path):
    right = wav2vec2.load(save_small_encoder(tmp_path, "wav2vec2"), device="cpu")
    wrong = replace(right, extract=lambda clip: right(clip) | {"2": 1.01 * right(clip)["2"]})
    require_agreement("a card", encoding_errors(right, lambda: right))
    with pytest.raises(InputError, match="disagree on the features"):
        require_agreement("a card", encoding_errors(wrong, lambda: right))


def test_the_gpu_script_needs_no_audio_or_table_library():
    script = """
import sys
absent = "av librosa opensmile pandas pyarrow scipy sklearn snakemake soundfile soxr torchaudio"
sys.modules.update(dict.fromkeys(absent.split()))
import gpu
chosen = ("wav2vec2 in fp32", "whisper in fp32", "depaudionet with gpu_graphs, a resumed run")
print(sum(len(run()) for name, run in gpu.paths("cpu") if name in chosen))
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT / "benchmarks")
    assert output.split()[-1] == b"7"


def test_the_gpu_scripts_paths_all_run_on_a_cpu():
    errors = {name: run() for name, run in paths("cpu")}
    assert {"whisper in fp32", "ecapa with gpu_graphs, confuse"} <= errors.keys()
    for name, found in errors.items():
        require_agreement(name, found)
