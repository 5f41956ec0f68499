"""A model.json of either earlier format names its encoder by a module that is gone."""

import numpy as np
import pytest

from gpu_paths import save_small_encoder
from voxaudit.features import whisper
from voxaudit.features.fetch import fetch_model, weights_digest
from voxaudit.features.loading import load_pretrained
from voxaudit.saved.extraction import load_measure


def stored_facts(folder, version, module):
    fetched = fetch_model(folder)
    encoder = {key: fetched[key] for key in ("name", "revision", "folder")}
    encoder |= {"module": f"voxaudit.features.{module}", "digest": weights_digest(fetched)}
    return {"format": version, "encoder": encoder, "layers": ["1"]}


@pytest.mark.parametrize("version", [1, 2])
def test_the_encoder_is_found_by_its_own_config(tmp_path, vowel, version):
    folder = save_small_encoder(tmp_path, "hubert")
    measure = load_measure(stored_facts(folder, version, "waveform"), "fp32")
    np.testing.assert_array_equal(measure(vowel(1)), load_pretrained(folder)(vowel(1))["1"])


@pytest.mark.parametrize("version", [1, 2])
def test_only_the_first_format_gets_whispers_padded_windows(tmp_path, vowel, version):
    folder, samples = save_small_encoder(tmp_path, "whisper"), vowel(31)
    found = load_measure(stored_facts(folder, version, "whisper"), "fp32")(samples)
    padded = whisper.load(folder, equal_windows=True)(samples)["1"]
    assert np.array_equal(found, padded) == (version == 1)
