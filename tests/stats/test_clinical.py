"""The clinical tables, case mix, matching and the features' test, against plain references."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import Ridge
from sklearn.metrics import brier_score_loss, precision_score, roc_auc_score, roc_curve
from sklearn.preprocessing import scale

from voxaudit.stats import association
from voxaudit.stats.clinical import clinical_table, decision_table, reliability_table, roc_table
from voxaudit.stats.diagnosis import diagnosis_table
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.matching import balance_table, matched_pairs
from voxaudit.stats.risk import fit_scale, specific_cut
from voxaudit.stats.severity import adjusted_gap_table, severity_table


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    truth = (np.arange(300) < 100).astype(int)
    score = 1.5 * truth + rng.normal(size=300)
    risk = expit(1.5 * score - 1.125 - np.log(2))
    return pd.DataFrame(
        {"truth": truth, "score": score, "predicted": 1 * (score > 0.7), "risk": risk}
    )


def test_predictive_values_are_those_of_a_population_with_that_prevalence(frame):
    rare = pd.concat([frame, *[frame[100:]] * 4])  # one in eleven
    for prevalence, people in ((None, frame), (1 / 11, rare)):
        table = clinical_table(frame, prevalence, 0.9).set_index("metric")
        expected = precision_score(people["truth"], people["predicted"], average=None)
        assert list(table["value"][["npv", "ppv"]]) == pytest.approx(expected)
        assert ((table["low"] < table["value"]) & (table["value"] < table["high"])).all()


def test_the_roc_curve_is_scikit_learns(frame):
    false, true, _ = roc_curve(frame["truth"], frame["score"], drop_intermediate=False)
    table = roc_table(frame)
    expected = [true[false <= 1 - point + 1e-9].max() for point in table["specificity"]]
    assert list(table["sensitivity"]) == pytest.approx(expected, abs=1e-6)


def test_net_benefit_is_counted_as_vickers_and_elkin_do(frame):
    for row in decision_table(frame).itertuples():
        referred, odds = (
            frame["truth"][frame["risk"] >= row.threshold],
            row.threshold / (1 - row.threshold),
        )
        assert row.net_benefit == pytest.approx(
            (referred.sum() - (referred == 0).sum() * odds) / 300
        )
        assert row.refer_all == pytest.approx(1 / 3 - 2 / 3 * odds)


def test_risks_move_to_the_given_prevalence(frame):
    rare = pd.concat([frame, *[frame[100:]] * 4], ignore_index=True)
    rare["risk"] = expit(1.5 * rare["score"] - 1.125 - np.log(10))
    moved, plain = decision_table(frame, 1 / 11), decision_table(rare)
    assert list(moved["net_benefit"]) == pytest.approx(list(plain["net_benefit"]))


def test_reliability_has_the_brier_score_and_sees_a_wrong_scale(frame):
    row = reliability_table(frame).iloc[0]
    assert row["brier"] == pytest.approx(brier_score_loss(frame["truth"], frame["risk"]))
    assert row["low"] < row["predicted"] < row["high"]
    row = reliability_table(frame.assign(risk=frame["risk"] ** 0.3)).iloc[0]
    assert row["predicted"] > row["high"]


def test_a_scale_recovers_the_true_risk_and_never_turns_the_ranking_round(rng):
    truth = (np.arange(4000) < 1000).astype(int)
    scores, grid = 7 + 0.01 * (2 * truth + rng.normal(size=4000)), np.linspace(-1, 3, 9)
    fitted = fit_scale(scores, truth, np.arange(4000))
    assert fitted.risk(7 + 0.01 * grid) == pytest.approx(expit(2 * grid - 2 - np.log(3)), abs=0.03)
    assert list(fitted.decide(7 + 0.01 * np.array([0.9, 1.1]))) == [0, 1]
    assert fit_scale(-scores, truth, np.arange(4000)).slope > 0


def test_a_fixed_specificity_is_reached_on_average_even_from_few_controls(rng):
    truth, cuts = np.zeros(19, dtype=int), []
    for _ in range(1000):
        cuts.append(specific_cut(rng.random(19), truth, np.arange(19), 0.9 - 1e-9))
    assert np.mean(cuts) == pytest.approx(0.9, abs=0.01)


def mixed(rng, milder, worse):
    truth, female = np.arange(1200) % 2, np.arange(1200) // 600
    severity = pd.Series(np.where(truth, rng.normal(2.2 - milder * female, 0.7), np.nan))
    score = severity.fillna(0) * (1 - worse * female) + rng.normal(size=1200)
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": score > 0.9, "sex": female})
    return frame, severity


@pytest.mark.parametrize(
    ("milder", "worse", "cause"), [(1, 0, "case mix not excluded"), (0, 0.5, "representation")]
)
def test_milder_patients_are_not_blamed_on_the_features(rng, milder, worse, cause):
    frame, severity = mixed(rng, milder, worse)
    gaps = gap_table(frame, "sex")
    assert diagnosis_table(gaps)["cause"].item() == "representation or case mix"
    adjusted = adjusted_gap_table(frame, "sex", severity)
    assert diagnosis_table(gaps, adjusted=adjusted)["cause"].item() == cause
    assert adjusted["gap"][1] == pytest.approx(gaps["gap"][1])  # controls have no severity


def test_folds_of_two_speakers_do_not_shrink_a_gap_in_auc(rng):
    truth, group = np.arange(200) % 2, rng.permutation(200) % 2
    score, severity = truth * (2 - 1.5 * group) + rng.normal(size=200), pd.Series([1.0] * 200)
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": score > 0.7, "sex": group})
    gaps = adjusted_gap_table(frame.assign(fold=frame.index // 2), "sex", severity)
    first, second = (roc_auc_score(truth[group == n], score[group == n]) for n in (0, 1))
    assert gaps["gap"].iloc[-1] == pytest.approx(first - second)


def test_case_mix_is_no_cause_where_it_could_not_be_tested(rng):
    frame, severity = mixed(rng, 0, 0.5)
    adjusted = adjusted_gap_table(frame, "sex", severity.where(frame["sex"] == 0))
    table = diagnosis_table(gap_table(frame, "sex"), adjusted=adjusted)
    assert table["cause"].item() == "representation or case mix"


def test_sensitivity_by_severity_counts_each_patient_once(rng):
    frame, severity = mixed(rng, 0, 0)
    severity[1:20] = np.nan
    table = severity_table(frame, severity)
    assert (table["n"].sum(), table["group"].iloc[-1], table["n"].iloc[-1]) == (600, "unknown", 10)
    mildest = severity <= float(table["group"][0].split()[-1])
    assert table["value"][0] == pytest.approx(frame["predicted"][mildest].mean())
    assert table["value"][:3].is_monotonic_increasing


def test_a_few_speakers_who_are_always_right_are_no_gap(rng):
    speaker = np.repeat(np.arange(88), 20)
    right = (speaker < 8) | (rng.random(len(speaker)) < 0.8)
    frame = pd.DataFrame({"speaker": speaker, "truth": 1, "predicted": right, "few": speaker < 8})
    assert gap_table(frame, "few")["verdict"][0] == "too few to tell"


def test_the_number_that_is_called_enough_finds_the_gap(rng):
    def table(count):
        truth, group = np.arange(4 * count) % 2, np.arange(4 * count) // (2 * count)
        right = rng.random(4 * count) < 0.8 - 0.2 * group * truth
        frame = pd.DataFrame({"truth": truth, "predicted": right == truth, "group": group})
        return gap_table(frame, "group", permutations=2000).iloc[0]

    needed = int(np.median([table(12)["n_needed"] for _ in range(9)]))
    assert 0.65 < np.mean([table(needed)["verdict"] == "gap found" for _ in range(60)]) < 0.95


def test_matched_pairs_are_alike_and_use_nobody_twice(rng):
    age, site = rng.uniform(20, 85, 400), rng.choice([*"ab"], 400)
    truth = 1 * (rng.random(400) < expit((age - 55) / 8 + (site == "a")))
    confounds = pd.DataFrame({"age": age, "site": site}).mask(rng.random((400, 2)) < 0.05)
    pairs = matched_pairs(truth, confounds)
    assert len(np.unique(pairs)) == pairs.size > 100
    assert (truth[pairs] == [1, 0]).all()
    assert confounds.iloc[pairs.ravel()].notna().all(axis=None)
    assert (site[pairs[:, 0]] == site[pairs[:, 1]]).all()
    assert np.ptp(age[pairs], axis=1).max() < 0.25 * confounds["age"].std()
    after = balance_table(truth[pairs.ravel()], confounds.iloc[pairs.ravel()])
    assert after["smd"].abs().max() <= 0.1 < balance_table(truth, confounds)["smd"][0]
    assert after["positive"][0] == pytest.approx(age[pairs[:, 0]].mean())


def test_the_features_test_ranks_shuffles_as_refitted_ridges_do(rng, monkeypatch):
    monkeypatch.setattr(association, "RIDGES", (1.0,))
    truth, features = 1 * (np.arange(14) < 4), rng.normal(size=(14, 20))
    labels = np.array([rng.permutation(truth) - truth.mean() for _ in range(6)])

    def agreement(y):
        fits = (
            Ridge(20, fit_intercept=False).fit(np.delete(scale(features), i, 0), np.delete(y, i))
            for i in range(14)
        )
        return sum(y[i] * fit.predict(scale(features)[[i]]).item() for i, fit in enumerate(fits))

    assert association._agreement(features, labels) == pytest.approx(
        scale([*map(agreement, labels)])
    )


def test_the_features_test_finds_the_set_that_carries_the_label(rng):
    truth, features = np.arange(40) % 2, rng.normal(size=(3, 40, 8))
    features[1, :, 0] += 2 * truth
    table = association.signal_table(features, truth)
    assert list(table["p_family"] < 0.05) == [False, True, False]
    assert (table["p"] <= table["p_family"]).all()
