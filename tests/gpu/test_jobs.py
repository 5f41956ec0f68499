"""What a job's process sees of the cards. All but the first test need a real one."""

import subprocess
import sys

import pytest

from voxaudit.gpu.cards import count_cards

needs_a_card = pytest.mark.skipif(not count_cards(), reason="needs a GPU")
# What the GPU's scripts import before their job begins.
IMPORTS = """
import torch, transformers
import voxaudit.features.wav2vec2, voxaudit.nusd.resident, voxaudit.user_models.classifier
from voxaudit.gpu.device import job_device
"""
TRAIN = """
import hashlib, numpy as np
from voxaudit.nusd.resident import ResidentTrainer
from voxaudit.nusd.training import Cohort, Recipe, Trainer

def digests(device):
    audio = np.random.default_rng(0).standard_normal((40, 61_440), np.float32)
    names, splits = [*map(str, range(40))], np.repeat(["train", "dev"], [32, 8])
    cohort = Cohort(names, np.array(names), np.arange(40) % 2, splits, lambda n: audio[int(n)])
    for model in ("ecapa", "depaudionet"):
        for kind in (Trainer, ResidentTrainer):
            trainer = kind(Recipe(model, 1, 3, 5e-3, (0.5, 0.1)), cohort, device)
            trainer.fit()
            weights = torch.cat([p.detach().flatten() for p in trainer.network.parameters()])
            yield hashlib.sha256(weights.cpu().numpy().tobytes()).hexdigest()
"""


def run_job(folder, resources, statement, before=""):
    script = f"""{before}
from types import SimpleNamespace
from voxaudit.workflow.job import job
snakemake = SimpleNamespace(log=["job.log"], rule="rule", wildcards={{}}, resources={resources})
with job(snakemake):
    {statement}
"""
    command = [sys.executable, "-c", script]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("resources", "seen"),
    [({}, ""), ({"gpu": 0}, ""), ({"gpu": 1}, "0,1"), ({"gpu": 0, "gres": "gpu:1"}, "0,1")],
)
def test_the_cards_are_hidden_from_a_job_that_was_given_none(
    resources, seen, tmp_path, monkeypatch
):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    done = run_job(tmp_path, resources, "os.system('printenv CUDA_VISIBLE_DEVICES')", "import os")
    assert (done.returncode, done.stdout) == (0, f"{seen}\n")


@needs_a_card
@pytest.mark.parametrize("gpu", [0, 1])
def test_torch_finds_a_card_only_in_a_job_that_was_given_one(gpu, tmp_path):
    done = run_job(tmp_path, {"gpu": gpu}, "print(torch.cuda.is_available())", IMPORTS)
    assert done.stdout == f"{bool(gpu)}\n", done.stderr


@needs_a_card
def test_two_jobs_train_the_same_bits(tmp_path):
    statement = "with job_device(snakemake.resources) as device: print(*digests(device))"
    first, second = (run_job(tmp_path, {"gpu": 1}, statement, IMPORTS + TRAIN) for _ in range(2))
    assert len(first.stdout.split()) == 4, first.stderr
    assert first.stdout == second.stdout


@needs_a_card
def test_running_out_of_the_cards_memory_ends_in_a_sentence(tmp_path):
    statement = "with job_device(snakemake.resources) as device: torch.ones(2**40, device=device)"
    done = run_job(tmp_path, {"gpu": 1}, statement, IMPORTS)
    assert done.returncode == 1
    assert "ran out of memory; give it fewer jobs" in done.stderr
    assert "Traceback" not in done.stderr
