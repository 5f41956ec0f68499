"""Supplied functions, in files as researchers write them."""

import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from voxaudit.errors import InputError
from voxaudit.progress import log
from voxaudit.tables import read_table
from voxaudit.user_models.scoring import score_shard
from voxaudit.user_models.script import load_function
from voxaudit.user_models.sources import model_files

AUDIO = np.random.default_rng(0).normal(size=(4, 64)).astype("<f4")
SCALE = "class Scale:\n    by = 1\n"
TRAIN = f"""import pickle
{SCALE}
if __name__ == "__main__":
    scale = Scale()
    scale.by = 7
    with open("scale.pkl", "wb") as file:
        pickle.dump(scale, file)
"""
UNPICKLE = (
    "import pathlib, pickle\nload = lambda: pickle.loads(pathlib.Path('scale.pkl').read_bytes())\n"
)
PARSER = "import argparse\np = argparse.ArgumentParser()\n"
RETURN_N = "\ndef score(samples):\n    return N\n"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, caplog):
    """Each model has a process to itself in a run, so nothing of one may stay for the next."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "argv", ["snakemake", "--cores", "2"])
    monkeypatch.setattr(log, "handlers", [caplog.handler])
    caplog.set_level(logging.WARNING)
    before = set(sys.modules)
    yield
    new = set(sys.modules) - before
    for name in [n for n in new if str(tmp_path) in str(vars(sys.modules[n]).get("__spec__"))]:
        del sys.modules[name]


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return Path(next(iter(files)))


def scored(model, order=range(4)):
    AUDIO.tofile("0.f32")
    rows = [f"r{n}\t{64 * n}\t64\t\n" for n in order]
    Path("0.tsv").write_text("".join(["recording\tstart\tsamples\tfault\n", *rows]))
    score_shard("m", model, "0.f32", "out.tsv")
    return read_table("out.tsv").sort_values("recording")["score"].tolist()


def run(files):
    return scored(load_function("m", write(files), "score"))


@pytest.mark.parametrize(
    "files",
    [
        {"code/net.py": "from numbers_ import N", "code/numbers_.py": "N = 7"},
        {"code/net.py": "from .sizes import N", "code/sizes.py": "N = 7"},
        {"net.py": "from . import sizes\nN = sizes.N", "sizes.py": "N = 7"},
        {"my-code/a/net.py": "from ..sizes import N", "my-code/sizes.py": "N = 7"},
        {"code/net.py": "from common.sizes import N", "common/sizes.py": "N = 7"},
        {
            "src/lab/net.py": "from lab.sizes import N",
            "src/lab/__init__.py": "",
            "src/lab/sizes.py": "N = 7",
        },
        {
            "src/lab/net.py": "from .sizes import N",
            "src/lab/__init__.py": "from lab.net import score",
            "src/lab/sizes.py": "N = 7",
        },
    ],
)
def test_a_file_finds_its_neighbours_and_they_are_watched(files):
    script = next(iter(files))
    assert run(files | {script: files[script] + RETURN_N}) == [7] * 4
    watched = model_files({"source": f"{script}:score"})
    assert {file.resolve() for file in watched} == {Path(name).resolve() for name in files}


def test_argparse_gives_the_scripts_defaults():
    parser = PARSER + "p.add_argument('--n', default=7)\n"
    code = parser + "N = p.parse_args().n\ndef score(samples):\n    return N + p.parse_args().n"
    assert run({"net.py": code}) == [14] * 4
    assert sys.argv[0] == "snakemake"


@pytest.mark.parametrize("lazily", [False, True])
@pytest.mark.parametrize("start", [SCALE, "from train import Scale\n", "import train\n"])
def test_a_pickle_finds_the_class_that_was_in_main(start, lazily):
    subprocess.run([sys.executable, "-S", write({"train.py": TRAIN})], check=True)
    end = "def score(samples):\n    return load().by" if lazily else "N = load().by" + RETURN_N
    assert run({"net.py": start + UNPICKLE + end}) == [7] * 4


def test_a_pickle_whose_class_is_nowhere_says_which_it_needs():
    subprocess.run([sys.executable, "-S", write({"train.py": TRAIN})], check=True)
    with pytest.raises(InputError, match="needs the class Scale, so define or import it"):
        run({"net.py": UNPICKLE + "N = load().by" + RETURN_N})


@pytest.mark.parametrize(
    ("files", "advice"),
    [
        (
            {"net.py": PARSER + "p.add_argument('audio')\np.parse_args()"},
            'under `if __name__ == "__main__":`',
        ),
        ({"code/net.py": "open('w.txt')", "code/w.txt": ""}, r"__file__\).parent / 'w.txt'"),
        (
            {"net.py": "from logging import N", "logging.py": "N = 7"},
            "name of logging.py, so rename",
        ),
    ],
)
def test_a_file_that_cannot_load_is_told_what_to_do(files, advice):
    with pytest.raises(InputError, match=f"the model m cannot be loaded from.*{advice}"):
        run(files)


@pytest.mark.parametrize("layer", [torch.nn.Dropout(), torch.nn.BatchNorm1d(1)])
def test_a_network_in_training_mode_is_scored_in_evaluation_mode(layer, caplog):
    network = torch.nn.Sequential(layer, torch.nn.Linear(64, 1))
    expected = network.eval()(torch.tensor(AUDIO)[:, None]).flatten().tolist()
    network.train()
    found = scored(lambda samples: network(torch.tensor(samples)[None, None]))
    assert found == pytest.approx(expected, abs=1e-6)
    assert "left its Sequential in training mode" in caplog.text


def test_training_mode_that_cannot_be_switched_is_refused_and_eval_mends_it(caplog):
    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.last = torch.nn.Linear(64, 1)

        def predict(self, samples):
            return self.last(torch.dropout(torch.tensor(samples), 0.5, self.training))

    torch.manual_seed(0)
    network = Network()
    with pytest.raises(InputError, match=r"gives recording r0 .*, and then .*`\.eval\(\)`"):
        scored(network.predict)
    expected = network.last(torch.tensor(AUDIO)).flatten().tolist()
    assert scored(network.eval().predict) == pytest.approx(expected, abs=1e-6)
    assert not caplog.text


@pytest.mark.parametrize("draw", [np.random.rand, lambda: torch.rand(1)])
def test_global_random_numbers_are_the_same_in_every_run_and_order(draw, caplog):
    first = scored(lambda _: draw())
    assert scored(lambda _: draw(), [2, 3, 1, 0]) == first
    assert len(set(first)) == 4
    assert "draws random numbers" in caplog.text


def test_a_model_that_cannot_repeat_itself_is_refused_and_rounding_is_not():
    rng, heard = np.random.default_rng(0), []
    for model in (lambda _: rng.random(), lambda x: heard.append(x.mean()) or np.mean(heard)):
        with pytest.raises(InputError, match="no result could be repeated"):
            scored(model)
        assert not Path("out.tsv").exists()
    found = scored(lambda samples: samples.mean() + rng.normal(0, 1e-5))
    assert found == pytest.approx(AUDIO.mean(axis=1), abs=1e-4)
