"""Other columns, sites and the gain over age, against plain references on synthetic cohorts."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from statsmodels.stats.meta_analysis import combine_effects

import verdict_cases
from voxaudit.stats.added import added_table, site_table
from voxaudit.stats.overlap import p_follows
from voxaudit.stats.unnamed import trial_table


def predictions(truth, score):
    return pd.DataFrame({"truth": 1 * truth, "score": score, "predicted": score > 0})


def test_the_test_that_one_column_follows_another_is_a_robust_regressions():
    rng = np.random.default_rng(1)
    speaker, given = np.repeat(np.arange(1500), 2), sm.add_constant(rng.normal(size=3000))
    column = rng.normal(size=(1500, 2))[speaker] + given[:, 1:]
    values = given[:, 1] + 0.03 * column[:, 0] + rng.normal(size=1500)[speaker]
    fit = sm.OLS(values, np.c_[given, column]).fit(cov_type="cluster", cov_kwds={"groups": speaker})
    expected = fit.wald_test(np.eye(4)[2:], scalar=True).pvalue
    assert 1e-4 < expected < 0.5
    assert np.log(p_follows(values, column, given, speaker)) == pytest.approx(
        np.log(expected), 0.05
    )


def test_columns_that_only_overturn_the_verdict_together_are_named_together():
    rng = np.random.default_rng(1)
    others = pd.DataFrame(rng.normal(size=(4000, 6)), columns=[*"abcde", "idle"])
    total = others[[*"abcde"]].sum(axis=1)
    truth = rng.random(4000) < expit(0.4 * total)
    frame = predictions(truth, total + rng.normal(size=4000))
    table = trial_table(frame, others[[]], others).set_index("column")
    assert set(table["verdict"].dropna()) == {"holds"}
    assert table["overturns"].dropna().to_dict() == dict.fromkeys("abcde", "together")


def test_a_column_that_few_have_overturns_nothing_by_its_gaps():
    rng, truth = np.random.default_rng(0), np.arange(300) % 2
    sparse = pd.DataFrame(
        {"x": np.where(np.arange(300) < 30, truth + rng.normal(size=300), np.nan)}
    )
    table = trial_table(predictions(truth, 2 * truth + rng.normal(size=300)), sparse[[]], sparse)
    assert table["overturns"].isna().all()


def test_each_sites_auc_and_cochrans_q():
    rng, truth = np.random.default_rng(0), np.arange(906) % 2
    sites = pd.Series(np.repeat([*"abc", "tiny"], [300, 300, 300, 6]))
    frame = predictions(truth, truth * np.where(sites == "a", 0.9, 0.5) + rng.normal(size=906))
    table = site_table(frame, sites).set_index("site")
    aucs, variances = [], []
    for site in "abc":
        own = frame[sites == site]
        wins = own["score"][own["truth"] == 1].to_numpy()[:, None] > [
            own["score"][own["truth"] == 0]
        ]
        aucs.append(roc_auc_score(own["truth"], own["score"]))
        variances.append((wins.mean(axis=0).var() + wins.mean(axis=1).var()) / 150)
    assert list(table["auc"]) == pytest.approx([*aucs, np.nan], nan_ok=True)
    expected = combine_effects(np.array(aucs), np.array(variances)).test_homogeneity().pvalue
    assert np.log(table.at["a", "p_differ"]) == pytest.approx(np.log(expected), rel=0.15)


def test_the_gain_over_age_is_that_of_the_true_odds():
    rng = np.random.default_rng(0)
    z = rng.normal(size=3000)
    truth = rng.random(3000) < expit(2 * z)
    score = truth + rng.normal(size=3000)
    row = added_table(predictions(truth, score), pd.DataFrame({"age": 50 + 10 * z})).iloc[0]
    alone, both = roc_auc_score(truth, z), roc_auc_score(truth, 2 * z + score)
    assert list(row[["alone", "both"]]) == pytest.approx([alone, both], abs=0.004)
    assert 0 < row["gain_low"] < both - alone < row["gain_high"] < 0.07
    assert row["lead"] == pytest.approx(roc_auc_score(truth, score) - alone, abs=0.004)


@pytest.mark.parametrize(
    "name", ["telephone band", "background noise", "column wave", "clean, ten idle columns"]
)
def test_a_benchmarks_case_gets_its_answer(name):
    assert verdict_cases.simulate(name, 2)["false"] == 0
