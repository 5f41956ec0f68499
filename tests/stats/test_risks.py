"""Risks as people save them: rounded, from a float32, a hair over 1, or in percent."""

import numpy as np
import pandas as pd
import pytest

from voxaudit.stats.calibration import (
    IN_PERCENT,
    NOT_IN_PERCENT,
    calibration_curves,
    calibration_table,
    scale_remarks,
)
from voxaudit.stats.clinical import decision_table, reliability_table
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.risk import specific_cut

TWENTIETHS = np.arange(420) % 21
EXACT = TWENTIETHS / 20
TRUTH = 1 * (np.random.default_rng(0).random(420) < EXACT)
SAVED = {
    "exact": EXACT,
    "float32": EXACT.astype(np.float32).astype(float),
    "one minus the other class": 1 - (20 - TWENTIETHS) / 20,
    "either way": EXACT + np.where(np.arange(420) % 2, 1e-7, -1e-7),
    "percent": 5.0 * TWENTIETHS,
}


def scored(values, predicted=EXACT >= 0.5):
    columns = {"truth": TRUTH, "predicted": predicted, "score": values, "risk": values}
    return pd.DataFrame(columns).assign(group="all")


@pytest.mark.parametrize("name", SAVED)
def test_a_risk_that_equals_the_threshold_is_referred(name):
    table = decision_table(scored(SAVED[name]))
    referred = TWENTIETHS[:, None] >= (20 * table["threshold"].to_numpy()).round(9)
    odds = table["threshold"] / (1 - table["threshold"])
    expected = (TRUTH @ referred - (1 - TRUTH) @ referred * odds) / 420
    assert table["net_benefit"].tolist() == pytest.approx(expected.tolist())


@pytest.mark.parametrize("name", SAVED)
def test_a_risk_on_a_bins_edge_is_in_the_upper_bin(name):
    frame = scored(SAVED[name])
    curves = calibration_curves(frame, "group")
    assert curves["n"].tolist() == [80, 80, 80, 80, 100]
    assert curves["predicted"].tolist() == pytest.approx([0.075, 0.275, 0.475, 0.675, 0.9], 1e-5)
    assert reliability_table(frame)["n"].tolist() == [420, 80, 80, 80, 80, 100]
    brier = calibration_table(frame, "group")["brier"][0]
    assert brier == pytest.approx(np.mean((EXACT - TRUTH) ** 2), 1e-5)


@pytest.mark.parametrize(
    ("values", "predicted"),
    [(30 * EXACT, EXACT > 0.8), (30 * EXACT, 0), (100 * EXACT, EXACT > 0.3)],
    ids=["an MMSE", "nobody flagged", "a scale with another cut-off"],
)
def test_a_clinical_scale_is_not_taken_for_percent(values, predicted):
    frame = scored(values, predicted)
    assert calibration_table(frame, "group").empty
    assert scale_remarks(frame) == [NOT_IN_PERCENT]


def test_only_scores_that_could_be_percent_are_remarked_on():
    found = [scale_remarks(scored(values)) for values in (EXACT, EXACT - 0.5, 100 * EXACT)]
    assert found == [[], [], [IN_PERCENT]]


@pytest.mark.parametrize("values", [1.2 * EXACT, EXACT - 0.1, np.where(TRUTH, EXACT, np.nan)])
def test_a_column_of_risks_that_holds_none_is_refused(values):
    with pytest.raises(UnusableTable, match="holds no risks"):
        decision_table(scored(EXACT).assign(risk=values))


@pytest.mark.parametrize("rows", [1, 3, 5, 7])
def test_repeating_each_control_does_not_move_the_cut(rows):
    for controls in range(19, 200, 10):
        speakers = np.arange(1, controls + 1).repeat(rows)
        assert specific_cut(1.0 * speakers, 0 * speakers, speakers, 0.9) == 9 * (controls + 1) // 10
