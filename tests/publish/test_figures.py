import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from voxaudit.publish.figures import smooth_roc
from voxaudit.stats.clinical import roc_table
from voxaudit.stats.performance import performance_table


def curves(truth, score):
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": 1 * (score > 0.5)})
    exact = roc_table(frame)
    return exact, smooth_roc(exact, performance_table(frame).set_index("metric").loc["auc"])


def cohort(size, spread):
    truth, noise = np.arange(size) % 2, np.random.default_rng(0).normal(size=size)
    return truth, np.where(truth, 1.5 + spread * noise, noise)


@pytest.mark.parametrize("spread", [0.5, 1, 2])
def test_the_smooth_curve_is_the_true_one_of_normal_scores(spread):
    _, smooth = curves(*cohort(4000, spread))
    true = norm.sf(norm.ppf(smooth["specificity"]), 1.5, spread)
    assert np.abs(smooth["sensitivity"] - true).max() < 0.05
    assert (smooth["low"] <= smooth["sensitivity"]).all()
    assert (smooth["sensitivity"] <= smooth["high"]).all()


def test_it_does_not_show_where_one_patient_lies():
    truth, score = cohort(200, 1)
    moved = score + 0.3 * (np.arange(200) == np.argmin(np.abs(score - 0.5) + (truth == 0)))
    (exact, smooth), (other_exact, other_smooth) = curves(truth, score), curves(truth, moved)
    assert not exact["sensitivity"].equals(other_exact["sensitivity"])
    pd.testing.assert_frame_equal(smooth, other_smooth)


def test_a_perfect_model_has_a_curve():
    truth = np.arange(40) % 2
    assert curves(truth, truth + 0.0)[1].notna().all(axis=None)
