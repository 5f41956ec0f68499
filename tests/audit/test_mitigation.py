"""Each mitigation on the synthetic gap that it suits, and on none."""

import numpy as np
import pandas as pd
import pytest

from voxaudit.audit.design import Cell
from voxaudit.audit.mitigation import mitigated_predictions
from voxaudit.audit.mitigations.erasure import erase
from voxaudit.audit.names import MITIGATIONS, NEED_THE_ATTRIBUTE
from voxaudit.audit.validation import Validation
from voxaudit.evaluation.evaluate import with_attributes
from voxaudit.stats.changes import change_table
from voxaudit.stats.gaps import gap_table

KEY, SVM = ("f", "all"), {"svm": {"C": [1], "gamma": [1]}}
FOLDS = {"folds": 3, "repeats": 1, "seed": 0}


def invent(*, offset=0.0, base_rates=(0.5, 0.5), audible=0.0, count=600, seed=0):
    """`offset` moves the women along the class effect, and `audible` across it."""
    rng = np.random.default_rng(seed)
    names, female = [f"r{i}" for i in range(count)], rng.random(count) < 0.5
    truth = (rng.random(count) < np.where(female, *base_rates)).astype(int)
    values = rng.normal(size=(count, 3))
    values[:, 0] += 1.6 * truth + offset * female
    values[:, 1] += audible * female
    cohort = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, names)
    gender = pd.Series(np.where(female, "female", "male"), names, dtype="category", name="gender")
    return cohort, {KEY: pd.DataFrame(values, names)}, gender


def cross_validate(features, cohort, classifiers):
    return Validation(features, cohort, classifiers, FOLDS).predictions(Cell(*KEY, *classifiers))


def changes(methods, cohort, features, gender):
    before = cross_validate(features, cohort, SVM)
    afters = {
        name: mitigated_predictions(name, gender, features, cohort, before, SVM) for name in methods
    }
    joined = with_attributes(before, gender.to_frame())
    return change_table(joined, afters, "gender", gap_table(joined, "gender", permutations=1000))


@pytest.mark.parametrize(
    ("method", "planted"),
    [
        ("reweighting", {"base_rates": (0.25, 0.75), "audible": 4}),
        ("thresholds", {"offset": -1.2}),
        ("erasure", {"offset": -1.2, "audible": 1.2, "count": 1200}),
    ],
)
def test_the_fitting_method_closes_a_planted_gap(method, planted):
    table = changes([method], *invent(**planted))
    gaps = table[table["metric"].isin(["sensitivity", "specificity"])]
    assert list(gaps["verdict"]) == ["narrowed"] * 2
    assert (gaps["after"].abs() < 0.4 * gaps["before"].abs()).all()
    assert table.set_index("quantity").at["worst_rate", "change"] > 0


def test_a_gap_that_is_closed_by_erasing_the_condition_shows_in_uar():
    table = changes(["erasure"], *invent(offset=-1.2)).set_index("quantity")
    assert table.at["uar", "verdict"] == "lower"
    assert table.at["worst_rate", "high"] < 0


@pytest.mark.parametrize("seed", range(3))
def test_with_no_gap_no_method_claims_a_gain(seed):
    table = changes(MITIGATIONS, *invent(audible=2, count=240, seed=seed))
    assert set(table["verdict"][table["quantity"] == "gap"]) == {"none detected before"}
    assert (table["low"][table["quantity"] != "gap"] < 0).all()


@pytest.mark.parametrize("method", MITIGATIONS)
def test_nothing_is_fitted_on_tested_speakers(method):
    cohort, features, gender = invent(offset=-1, count=90)
    gender[::10] = None
    before = cross_validate(features, cohort, SVM)
    tested = before["fold"] == 0
    first = mitigated_predictions(method, gender, features, cohort, before, SVM)[tested]

    others = before["recording"][tested][1:]
    features[KEY].loc[others] *= 100
    before.loc[others.index, "truth"] = 1 - before["truth"]
    cohort.loc[others, "truth"] = 1 - cohort["truth"]
    if method not in NEED_THE_ATTRIBUTE:
        gender[before["recording"][tested]] = "female"
    second = mitigated_predictions(method, gender, features, cohort, before, SVM)[tested]
    assert second[["score", "predicted"]].iloc[0].equals(first[["score", "predicted"]].iloc[0])
    assert not np.allclose(second["score"], first["score"])


def test_with_nothing_to_erase_after_is_before():
    cohort, features, gender = invent(count=60)
    forest, gender[:] = {"rf": {"n_estimators": 5, "random_state": 0}}, "male"
    before = cross_validate(features, cohort, forest)
    after = mitigated_predictions("erasure", gender, features, cohort, before, forest)
    pd.testing.assert_frame_equal(after, before)


def test_erasure_leaves_every_group_the_same_mean():
    rng = np.random.default_rng(0)
    groups = np.arange(60) % 3
    values = (rng.normal(size=(60, 100)) + groups[:, None] ** 2) * np.logspace(-3, 3, 100)
    erased, _ = erase(values, groups, values[:1])
    means = pd.DataFrame(erased).groupby(groups).mean().to_numpy()
    assert np.ptp(means, axis=0).max() < 1e-6
    assert erased.std(axis=0).min() > 0.1
