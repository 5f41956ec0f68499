import numpy as np
import pandas as pd
import pytest

from corpus_fixtures import RATE, tone, write_audio
from voxaudit.audio.source import Source
from voxaudit.audit.design import Cell
from voxaudit.audit.validation import Validation
from voxaudit.corpora.problems import ACROSS_SPEAKERS, DUPLICATES, flow_table
from voxaudit.shortcuts.conditions import confound_columns, confound_table, crosstab
from voxaudit.shortcuts.measures import side_measures
from voxaudit.shortcuts.models import model_splits, shortcut_features, shortcut_table

COUNT = 120
NAMES = [f"r{i}" for i in range(COUNT)]
TRUTH = np.arange(COUNT) % 2


@pytest.fixture
def cohort():
    rng = np.random.default_rng(0)
    columns = {
        "recording": NAMES,
        "speaker": NAMES,
        "truth": TRUTH,
        "age": rng.normal(60, 5, COUNT),
    }
    columns |= {
        "seconds": rng.uniform(5, 9, COUNT),
        "gender": rng.choice(["female", "male"], COUNT),
    }
    return pd.DataFrame(columns, index=NAMES)


def measure(folder, *, speech=220, hiss=0.001, interviewer=500, pause=1.0):
    parts = [tone(1, interviewer), tone(1, speech), np.zeros(int(pause * RATE)), tone(1, speech)]
    sound = np.concatenate(parts)
    sound += np.random.default_rng(0).normal(0, hiss, len(sound))
    path = write_audio(folder / "a.wav", sound, subtype="FLOAT")
    source = Source(str(path), intervals=[(1, 3 + pause)], interviewer=[(0, 1)])
    return pd.Series(side_measures(source, sound[RATE:] / 10))


def test_pauses_hear_the_room_and_neither_speaker(tmp_path):
    usual = measure(tmp_path)
    raw, other = (usual.index.str.startswith(name) for name in ("pauses_raw", "interviewer"))
    moved = (measure(tmp_path, speech=330) - usual).abs()
    assert moved.drop("floor_db").max() < 1e-3
    assert moved["floor_db"] < 0.1  # it is taken over the speech too, in the bands that are empty
    np.testing.assert_allclose(measure(tmp_path, hiss=0.01)[raw], usual[raw] + 20, atol=0.01)
    np.testing.assert_allclose(usual.filter(like="pauses_clean"), usual[raw] - 20, atol=0.01)
    changed = (measure(tmp_path, interviewer=900) - usual).abs() > 1
    assert changed[other].any()
    assert not changed[~other].any()
    assert measure(tmp_path, pause=0.2).filter(like="pauses").empty


def test_a_planted_shortcut_rivals_the_model_and_no_other_does(cohort):
    rng = np.random.default_rng(1)
    voice = pd.DataFrame(rng.normal(TRUTH[:, None], 1, (COUNT, 3)), NAMES)
    people, svm = cohort[["recording", "speaker", "truth"]], {"svm": {"C": [1], "gamma": [1]}}
    validation = Validation({("voice", "all"): voice}, people, svm, {"repeats": 2})
    real = validation.predictions(Cell("voice", "all", "svm"))
    measures = pd.DataFrame(
        {"pauses_raw.0": rng.normal(3 * TRUTH), "pauses_clean.0": rng.normal(size=COUNT)}, NAMES
    )
    measures.iloc[:5] = np.nan
    shortcuts = shortcut_features(cohort, measures, "ill", denoised=True)
    table = shortcut_table(shortcuts, model_splits(real, cohort)).set_index("shortcut")
    assert table["verdict"].to_dict() == {
        "demographics": "not shown",
        "duration": "not shown",
        "non_speech_raw": "rivals the model",
        "non_speech_denoised": "not shown",
        "interviewer": "skipped",
    }
    assert table.at["non_speech_raw", "recordings_lacking"] == 5
    assert table.at["interviewer", "skipped"].startswith("0 of 120 recordings")


def test_a_label_that_follows_the_sample_rate_is_found(cohort):
    index = cohort.assign(
        sample_rate=8000.0 * (1 + TRUTH), channels=1, codec="WAV", level_db=cohort["age"] - 90
    )
    columns = confound_columns(cohort, index, cohort[["gender"]].astype("category"))
    table = confound_table(cohort, columns).set_index("column")
    assert list(table.index[table["associated"]]) == ["sample_rate"]
    assert "codec" not in table.index
    counts = crosstab(cohort, columns).set_index(["attribute", "group"])
    assert list(counts.loc[("sample_rate", "8000"), ["n_negative", "n_positive"]]) == [60, 0]


def test_the_flow_counts_exclusions_and_copies_and_quotes_no_cell(cohort):
    cohort.loc["r1", "speaker"] = "r0"
    index = cohort.assign(digest=["a", "a", "b", "b", *NAMES[4:]])
    excluded = pd.DataFrame({"reason": ["bad age: 'Smith' is no number", "bad age: 'x'"]})
    table = flow_table(cohort, excluded, pd.DataFrame({"reason": ["silent: no signal"]}), index, [])
    assert table.dropna()[["reason", "n"]].to_numpy().tolist() == [["bad age", 2], ["silent", 1]]
    counts = table.set_index("stage")["n"]
    assert list(counts[["found", "analysed", "speakers", DUPLICATES, ACROSS_SPEAKERS]]) == [
        123,
        120,
        119,
        4,
        2,
    ]


def test_noise_that_drowns_one_classs_pauses_is_a_shortcut(cohort):
    measures = pd.DataFrame({"pauses_raw.0": np.random.default_rng(1).normal(size=COUNT)}, NAMES)
    shortcuts = shortcut_features(cohort, measures[TRUTH == 0], "ill", denoised=False)
    table = shortcut_table(shortcuts, [(cohort[:60], cohort[60:].assign(predicted=TRUTH[60:]))])
    assert list(table["shortcut"][table["verdict"] == "rivals the model"]) == ["non_speech_raw"]
