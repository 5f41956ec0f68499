"""The one evaluation, and the tables that it is given."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation.evaluate import NO_PROBABILITIES, clinical_tables, evaluate
from voxaudit.nusd import results
from voxaudit.report.tables.checks import gap_displays
from voxaudit.report.tables.headline import confusion_display
from voxaudit.shortcuts.models import model_splits
from voxaudit.stats.gaps import gap_table
from voxaudit.tables.columns import checked_features, checked_recordings

NAMES = [f"r{number}" for number in range(160)]
SITES = pd.DataFrame({"site": pd.Categorical(np.repeat(["a", "b"], 80))}, NAMES)


def model(seed, **keys):
    """It misses every patient of site b."""
    rows = pd.DataFrame({"recording": NAMES, "speaker": NAMES, "truth": np.arange(160) % 2})
    heard = rows["truth"] * (np.arange(160) < 80)
    score = 0.1 + 0.3 * heard + 0.45 * np.random.default_rng(seed).random(160)
    return rows.assign(score=score, predicted=(score > 0.5).astype(int), **keys)


@pytest.fixture(scope="module")
def predictions():
    keys = {"model": "ecapa", "set": "test", "epoch": "selected", "probability": True}
    both = [model(0, setting="usd", headline=False), model(1, setting="5", headline=True)]
    return pd.concat(both, ignore_index=True).assign(**keys)


def test_each_model_gets_every_table_from_its_own_rows(predictions):
    tables = evaluate(predictions, SITES, None, severity=pd.Series(np.arange(160.0) % 7, NAMES))
    assert all(set(t["setting"][t["headline"]]) == {"5"} for t in tables.values())
    assert all(set(table["setting"]) == {"usd", "5"} for table in tables.values())
    assert len(tables) == 8
    expected = gap_table(model(1).join(SITES, on="recording"), ["site"])
    ours = tables["gaps"].query("setting == '5'").reset_index(drop=True)
    pd.testing.assert_frame_equal(ours[list(expected)], expected)
    assert "< 0.001" in set(gap_displays(tables["gaps"])[0].cells["p"])


def test_what_cannot_be_had_is_skipped_with_its_reason():
    rows = model(0, feature="mfcc", layer="all", classifier="svm", repeat=0, fold=0)
    tables = evaluate(rows.assign(headline=True, probability=False), SITES, None)
    skipped = {name: str(it) for name, it in tables.items() if isinstance(it, Skipped)}
    assert list(skipped) == ["gaps_by_severity", "calibration", "calibration_curves"]
    assert skipped["calibration"] == NO_PROBABILITIES


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="truth"), "no column `truth`"),
        (lambda rows: rows.drop(columns="setting"), "two rows have the same"),
        (lambda rows: rows.assign(predicted=2), "must be 0 or 1"),
        (lambda rows: rows.assign(setting=rows["setting"][1:]), "`setting` has an empty cell"),
        (lambda rows: rows.assign(headline=True), "exactly one model"),
    ],
)
def test_a_faulty_predictions_table_is_refused(predictions, change, message):
    with pytest.raises(InputError, match=message):
        evaluate(change(predictions), SITES, None)


def test_faulty_recordings_and_features_are_refused_by_file():
    with pytest.raises(InputError, match=r"r\.tsv: it has no column `seconds`"):
        checked_recordings(model(0), "r.tsv")
    with pytest.raises(InputError, match=r"f\.parquet: .* not a finite number"):
        checked_features(pd.DataFrame({"a": [np.inf]}).rename_axis("recording"), "f.parquet")


def test_nusd_has_one_headline_and_picks_it_by_speakers():
    """One patient has 20 recordings. USD gets only that one right, and NUSD all but that one."""
    speakers = ["big"] * 20 + ["p1", "p2", "p3", "c1", "c2"]
    rows = pd.DataFrame({"recording": NAMES[:25], "speaker": speakers, "truth": [1] * 23 + [0] * 2})
    hits = {"usd": rows["speaker"] == "big", "5": rows["speaker"].str.startswith("p")}
    votes = pd.concat(
        [rows.assign(setting=s, score=1.0 * hit, predicted=1 * hit) for s, hit in hits.items()],
        ignore_index=True,
    ).assign(model="ecapa", set="test", epoch="selected")
    unbiased = results.unbiased(votes, ["usd", "5"])
    nobody = pd.DataFrame(index=NAMES)
    overall = evaluate(results.predictions(unbiased, nobody), nobody, None)["overall"]
    heard = results.headline_recordings(unbiased)
    ((_, shortcuts_face),) = model_splits(heard, rows.assign(split="test"))
    assert set(overall.query("headline")["setting"]) == set(shortcuts_face["setting"]) == {"5"}


def test_the_confusion_matrix_is_scikit_learns_and_counts_a_speaker_once(predictions):
    expected = confusion_matrix(*model(1)[["truth", "predicted"]].to_numpy().T)
    again = predictions[-30:].assign(recording=lambda rows: rows["recording"] + "b")
    headline = pd.concat([predictions, again]).query("headline")
    table = clinical_tables(headline, None, None, None)["confusion"]
    np.testing.assert_allclose(table[["predicted_0", "predicted_1"]], expected)
    assert confusion_display(table, "ill").cells["Called negative"][0] == str(expected[0, 0])
