import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from voxaudit.audit import checks
from voxaudit.errors import Skipped
from voxaudit.stats.robustness import icc, perturbation_gap_table, perturbation_table, retest_table


def test_the_icc_is_shrout_and_fleisss():
    """Their Table 2, with the value that they publish and the limits of their F test."""
    ratings = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    assert icc([*np.array(ratings, float)]) == pytest.approx((0.166, -0.133, 0.723), abs=0.001)


def test_the_iccs_interval_covers_the_truth_where_counts_differ():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(400):
        _, low, high = icc([rng.normal() + rng.normal(size=rng.integers(2, 5)) for _ in range(15)])
        covered += low < 0.5 < high
    assert 0.92 < covered / 400 < 0.98


def test_folds_that_differ_in_scale_do_not_pass_for_reliability():
    speaker = np.arange(400) // 2
    frame = pd.DataFrame({"speaker": speaker, "recording": range(400), "truth": speaker % 2})
    frame = frame.assign(fold=speaker % 5, score=np.random.default_rng(0).normal(9 * (speaker % 5)))
    assert retest_table(frame.drop(columns="fold"))["icc"].min() > 0.9
    assert retest_table(frame)["icc"].abs().max() < 0.2


def visits(speakers=40, seed=0):
    """Two recordings each, with a true ICC of 0.70, and the plain estimate of it."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(0, 0.7**0.5, (speakers, 1)) + rng.normal(0, 0.3**0.5, (speakers, 2))
    between, within = 2 * scores.mean(axis=1).var(ddof=1), scores.var(axis=1, ddof=1).mean()
    speaker = np.arange(2 * speakers) // 2
    frame = pd.DataFrame({"speaker": speaker, "truth": speaker % 2, "score": scores.ravel()})
    return frame.assign(recording=frame.index), (between - within) / (between + within)


@pytest.mark.parametrize("folds", [5, 20, 40])
def test_the_folds_leave_the_icc_as_it_is(folds):
    frame, plain = visits()
    repeats = pd.concat(
        frame.assign(repeat=n, fold=np.random.default_rng(n).permutation(40).repeat(2) % folds)
        for n in range(5)
    )
    table = retest_table(repeats)
    assert table["icc"][0] == pytest.approx(plain)
    pd.testing.assert_frame_equal(table, retest_table(frame))


def test_the_icc_is_one_fits_and_not_that_of_an_average_of_fits():
    frame, rng = visits(400)[0], np.random.default_rng(1)
    repeats = (frame.assign(repeat=n, score=rng.normal(frame["score"])) for n in range(5))
    assert retest_table(pd.concat(repeats))["icc"][0] == pytest.approx(0.7 / 2, abs=0.05)


def test_only_recordings_of_one_task_are_compared():
    frame, plain = visits()
    other = frame.assign(score=frame["score"] + 9, recording=frame["recording"] + 80)
    unknown = frame.assign(score=np.arange(80) % 2, recording=frame["recording"] + 160)
    rows = pd.concat([frame.assign(task="vowel"), other.assign(task="reading"), unknown])
    row = retest_table(rows).iloc[0]
    assert (row["n"], row["recordings"], row["icc"]) == pytest.approx((40, 160, plain))
    assert row["low"] == pytest.approx(retest_table(frame)["low"][0])
    assert retest_table(frame.assign(task=["vowel", "reading"] * 40))["n"].tolist() == [0, 0, 0]


def test_the_audit_takes_the_tasks_from_the_corpus():
    frame, plain = visits()
    listed = pd.DataFrame({"speech_task": ["Vowel", "vowel"] * 40})
    assert checks.retest_table(frame, listed)["icc"][0] == pytest.approx(plain)
    with pytest.raises(Skipped, match="of one task"):
        checks.retest_table(frame, listed.assign(speech_task=["vowel", "reading"] * 40))


def scored(rng, harm):
    """Before, and after a change that takes `harm` off the scores of women who are ill."""
    truth, gender = np.arange(240) % 2, np.repeat(["female", "male"], 120)
    first = rng.normal(2 * truth - 1)
    second = first + rng.normal(0, 0.5, 240) - harm * truth * (gender == "female")
    people = pd.DataFrame({"speaker": range(240), "truth": truth, "gender": gender})
    return [people.assign(score=score, predicted=1 * (score > 0)) for score in (first, second)]


def test_a_change_and_the_group_that_suffers_are_those_that_were_planted():
    before, after = scored(np.random.default_rng(0), harm=2)
    change = perturbation_table(before, {"noise": after}).set_index("metric")["change"]
    aucs = [roc_auc_score(rows["truth"], rows["score"]) for rows in (before, after)]
    assert change["auc"] == pytest.approx(aucs[1] - aucs[0])
    assert change["flipped"] == pytest.approx((before["predicted"] != after["predicted"]).mean())
    gaps = perturbation_gap_table(before, {"noise": after}, ["gender"]).set_index("metric")
    lost = (after["predicted"] - before["predicted"])[before["truth"] == 1]
    by_gender = lost.groupby(before["gender"]).mean()
    assert gaps.at["sensitivity", "difference"] == pytest.approx(-by_gender.diff().iloc[1])
    assert gaps["verdict"][:2].tolist() == ["gap found", "no gap detected"]


def test_a_change_that_treats_groups_alike_seldom_gives_a_gap():
    rng = np.random.default_rng(1)
    pairs = (scored(rng, harm=0) for _ in range(60))
    tables = (perturbation_gap_table(a, {"noise": b}, ["gender"]) for a, b in pairs)
    assert sum((table["verdict"] == "gap found").any() for table in tables) <= 5
