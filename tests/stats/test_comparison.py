import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from voxaudit.stats.adjusted import adjusted_row
from voxaudit.stats.comparison import compare_adjusted_auc
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.performance import comparison_table

RNG = np.random.default_rng(0)
AGE = RNG.uniform(-1.7, 1.7, 300)
TRUTH = 1 * (RNG.random(300) < expit(1.5 * AGE))
NOISE = RNG.normal(size=(2, 300))


def model(score):
    columns = {"speaker": range(300), "truth": TRUTH, "age": AGE}
    return pd.DataFrame({**columns, "score": score, "predicted": score > 0.5})


def adjusted(a, b):
    return compare_adjusted_auc(a, b, pd.concat([a, b])[["age"]])


def test_the_p_values_are_corrected_as_holm_does():
    table = comparison_table(model(1.6 * TRUTH + NOISE[0]), model(TRUTH + NOISE[1]))
    table = table.sort_values("p")
    expected = (table["p"] * [4, 3, 2, 1]).cummax().clip(upper=1)
    assert table["p_holm"].tolist() == pytest.approx(expected.tolist())


def test_a_model_that_only_leans_on_age_wins_until_age_is_adjusted_for():
    a, b = model(TRUTH + NOISE[0] + 0.5 * AGE), model(TRUTH + NOISE[0])
    assert comparison_table(a, b).set_index("metric").at["auc", "low"] > 0
    found = adjusted(a, b)
    assert found.low < 0 < found.high


def test_each_side_has_the_verdicts_auc_on_the_speakers_that_both_can_adjust():
    a, b = model(2 * TRUTH + NOISE[0])[:280], model(TRUTH + NOISE[1])[20:]
    found = adjusted(a.assign(age=a["age"].drop(range(20, 30))), b.sample(frac=1, random_state=0))
    rows = [side.loc[30:279] for side in (a, b)]
    expected = [adjusted_row(side, side[["age"]], shuffles=1)["adjusted_auc"] for side in rows]
    assert (found.n, found.value_a, found.value_b) == pytest.approx((250, *expected))
    assert found.low > 0


def test_the_interval_is_paired():
    a = model(TRUTH + NOISE[0])
    alike, apart = (adjusted(a, model(TRUTH + n)) for n in (NOISE[0] + NOISE[1] / 10, NOISE[1]))
    assert alike.high - alike.low < (apart.high - apart.low) / 3


def test_classes_that_share_no_age_cannot_be_compared():
    a = model(NOISE[0]).assign(age=AGE + 9 * TRUTH)
    with pytest.raises(UnusableTable, match="Too few patients and controls are alike"):
        adjusted(a, a)
