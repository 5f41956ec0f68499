"""The default checkpoint is read without transformers, and no other is."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

from voxaudit.errors import InputError
from voxaudit.features import wav2vec2, wav2vec2_default
from voxaudit.features.checkpoint import load_checkpoint
from voxaudit.features.fetch import fetch_model
from voxaudit.onednn import has_onednn

NORM = "wav2vec2.encoder.layer_norm.bias"


@pytest.fixture
def folder(tmp_path):
    """A copy made of links. `rewrite` replaces one, and so leaves the download alone."""
    for file in Path(fetch_model("facebook/wav2vec2-base-960h")["folder"]).iterdir():
        (tmp_path / file.name).symlink_to(file)
    assert wav2vec2_default.read_default(tmp_path) is not None
    return tmp_path


def rewrite(path, text):
    path.unlink(missing_ok=True)
    path.write_text(text)


def test_the_features_are_those_of_the_network_that_transformers_loads(folder, vowel):
    # Quiet and off centre, so that the preprocessing shows.
    samples = vowel(0.7, peak=0.002) + np.float32(0.001)
    expected = wav2vec2.extractor(*load_checkpoint(folder))(samples)
    np.testing.assert_equal(wav2vec2.load(folder)(samples), expected)


@pytest.mark.skipif(not has_onednn(), reason="needs an x86 CPU with AVX2")
def test_neither_transformers_nor_torchs_compiler_is_imported(folder):
    script = """
import sys, numpy
from voxaudit.features import wav2vec2
wav2vec2.device_name = lambda: "cpu"
wav2vec2.load(sys.argv[1])(numpy.ones(8000, "float32"))
print({"transformers", "torch._dynamo"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("config.json", {"is_causal": True}),
        ("preprocessor_config.json", {"do_normalize": False}),
        ("processor_config.json", {"feature_extractor": {"do_normalize": False}}),
    ],
)
def test_any_other_setting_is_left_to_transformers(folder, name, changes):
    path = folder / name
    rewrite(path, json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))
    assert wav2vec2_default.read_default(folder) is None


@pytest.mark.parametrize(
    "change",
    [
        lambda weights: weights.pop(NORM),
        lambda weights: weights.update({NORM: weights[NORM][1:]}),
        lambda weights: weights.update({NORM: weights[NORM].char()}),
        lambda weights: weights.update({NORM.removeprefix("wav2vec2."): weights[NORM]}),
    ],
    ids=["missing", "misshapen", "quantised", "doubled"],
)
def test_any_other_weights_are_left_to_transformers(folder, monkeypatch, change):
    weights = load_file(folder / "model.safetensors")
    change(weights)
    monkeypatch.setattr(wav2vec2_default, "load_file", lambda _: weights)
    assert wav2vec2_default.read_default(folder) is None


def test_a_broken_download_is_refused_by_name(folder):
    rewrite(folder / "model.safetensors", "<html>")
    with pytest.raises(InputError, match=f"weights of {folder}"):
        wav2vec2.load(folder)
