"""Which jobs get a GPU on a workstation. Its cards are pretended, and torch finds none."""

import os
import shutil

import pandas as pd
import pytest

from corpus_fixtures import write_manifest
from workflows import copy_workflow, run_snakemake

pytestmark = pytest.mark.workflow
RUNS = [f"results/nusd/runs/depaudionet/baseline/{seed}/history.tsv" for seed in (1, 2)]
# In the place of training: when the job ran, and what it was given.
RECORD = """
import pathlib, time
start = time.time()
time.sleep(2)
for path in snakemake.output:
    pathlib.Path(path).touch()
with open("jobs.csv", "a") as file:
    print(start, time.time(), snakemake.resources.gpu, sep=",", file=file)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = copy_workflow(tmp_path_factory.mktemp("gpu"))
    corpus = {"format": "manifest", "path": str(write_manifest(folder / "corpus")), "label": "ill"}
    study = {"models": ["depaudionet"], "seeds": [1, 2], "epochs": 1, "segment_seconds": 0.5}
    return folder, {"shards": 1, "nusd": {"corpus": corpus, **study}}


@pytest.fixture
def one_card(tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Card (UUID: GPU-a)'")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.mark.skipif(shutil.which("nvidia-smi") is not None, reason="the card would work")
def test_a_job_given_a_gpu_stops_without_one_and_gpu_0_takes_the_cpu(project, one_card):
    folder, config = project
    output = run_snakemake(folder, config, RUNS[0], root=folder, succeeds=False).output
    assert "voxaudit: this job was given a GPU, but torch" in output
    assert "Traceback" not in output
    run_snakemake(folder, config, RUNS[0], "--resources", "gpu=0", root=folder)
    logs = [path.read_text() for path in folder.glob("logs/nusd/**/*.log")]
    assert len(logs) > 4
    assert all("device: cpu" in text for text in logs)


@pytest.mark.parametrize(("options", "together"), [([], False), (["--resources", "gpu=2"], True)])
def test_a_card_gets_one_job_at_a_time_unless_told(project, one_card, options, together):
    folder, config = project
    (folder / "workflow/scripts/nusd_train.py").write_text(RECORD)
    (folder / "jobs.csv").unlink(missing_ok=True)
    run_snakemake(folder, config, *RUNS, "--force", *options, root=folder)
    jobs = pd.read_csv(folder / "jobs.csv", names=["start", "stop", "gpu"])
    assert jobs["gpu"].tolist() == [1, 1]
    assert (jobs["start"].max() < jobs["stop"].min()) == together
