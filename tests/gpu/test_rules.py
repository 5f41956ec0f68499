"""The rules that take a GPU, through Snakemake on a real card and on the CPU. All is synthetic."""

import numpy as np
import pytest

from corpus_fixtures import small_audit, write_manifest
from encoder_fixtures import small_classifier
from gpu_paths import save_small_encoder
from voxaudit.gpu.cards import count_cards
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = [pytest.mark.workflow, pytest.mark.skipif(not count_cards(), reason="needs a GPU")]
FEATURES = "results/audit/work/encoded/whole/small/0.npz"
SCORES = "results/audit/work/scored/mine/0.tsv"
HISTORY = "results/nusd/runs/ecapa/5/1/history.tsv"
LOGS = {
    FEATURES: "logs/audit/features/small/whole_0.log",
    SCORES: "logs/audit/supplied/mine/0.log",
    HISTORY: "logs/nusd/train/ecapa/5/1.log",
}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    config = small_audit(
        write_manifest(folder / "corpus"),
        encoders={"small": save_small_encoder(folder / "encoder", "wav2vec2")},
        features=["small"],
        layers=[1],
        models={"mine": small_classifier(folder / "classifier", ["control", "ill"])},
    )
    study = {"models": ["ecapa"], "betas": [5], "seeds": [1], "epochs": 1, "segment_seconds": 0.5}
    return config | {"nusd": {"corpus": config["audit"]["corpus"], "gpu_graphs": False, **study}}


def run(folder, config, targets, device):
    run_snakemake(folder, config, *targets, *(["--resources", "gpu=0"] if device == "cpu" else []))
    for target in targets:
        assert f"device: {device}" in (folder / LOGS[target]).read_text()
    return folder


@pytest.fixture(scope="module")
def cpu(tmp_path_factory, config):
    return run(tmp_path_factory.mktemp("cpu"), config, LOGS, "cpu")


@pytest.fixture(scope="module")
def card(tmp_path_factory, config):
    return run(tmp_path_factory.mktemp("card"), config, LOGS, "cuda")


def first_loss(folder):
    return read_table(folder / HISTORY)["train_loss"].astype(float).item()


def test_a_card_encodes_as_the_cpu_does(card, cpu):
    with np.load(card / FEATURES) as ours, np.load(cpu / FEATURES) as theirs:
        assert ours["recordings"].tolist() == theirs["recordings"].tolist()
        for layer in ("latent", "0", "3"):
            assert ours[layer] == pytest.approx(theirs[layer], abs=1e-4)


def test_a_card_scores_as_the_cpu_does(card, cpu):
    ours, theirs = (read_table(folder / SCORES)["score"].astype(float) for folder in (card, cpu))
    assert theirs.std() > 1e-3
    assert ours.tolist() == pytest.approx(theirs.tolist(), abs=1e-4)


def test_a_card_begins_to_train_as_the_cpu_does(card, cpu, config, tmp_path):
    with_graphs = config | {"nusd": config["nusd"] | {"gpu_graphs": True}}
    for folder in (card, run(tmp_path, with_graphs, [HISTORY], "cuda")):
        assert first_loss(folder) == pytest.approx(first_loss(cpu), rel=0.02)
