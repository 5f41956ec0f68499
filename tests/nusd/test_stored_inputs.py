"""Training's own readers give back what `write_table` wrote, whatever the names look like."""

import numpy as np
import pandas as pd

from voxaudit.audio.store import SAMPLE_TYPE, AudioStore
from voxaudit.nusd.cohort import read_cohort
from voxaudit.tables import read_table, write_table

NAMES = ["007", "NA", "=1+1", "'=2", "-3", "-x", "'plain", 'a "b"', "a\tb", "a\nb", " é "]


def test_the_cohort_is_read_as_any_table_is(tmp_path):
    truth = pd.array([None, *[0, 1] * 5], "Int64")
    table = pd.DataFrame({"recording": NAMES, "speaker": NAMES, "set": "dev", "truth": truth})
    write_table(table, path := tmp_path / "cohort.tsv")
    pd.testing.assert_frame_equal(read_cohort(path), read_table(path))
    assert read_cohort(path)["speaker"].tolist() == NAMES


def test_the_audio_is_found_under_its_names_and_a_fault_is_left_out(tmp_path):
    np.arange(2 * len(NAMES), dtype=SAMPLE_TYPE).tofile(tmp_path / "0.f32")
    rows = [{"recording": name, "start": 2 * n, "samples": 2} for n, name in enumerate(NAMES)]
    write_table(pd.DataFrame([*rows, {"recording": "bad", "fault": "silent"}]), tmp_path / "0.tsv")
    audio = AudioStore([tmp_path / "0.f32"])
    assert list(audio) == NAMES
    assert np.concatenate(list(audio.values())).tolist() == list(range(2 * len(NAMES)))
