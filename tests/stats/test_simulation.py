"""A quick, seeded run of benchmarks/calibration.py. It catches gross faults, not fine ones."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module


@pytest.fixture
def run(benchmark):
    calibration = benchmark("calibration")
    return lambda name, cohorts: calibration.simulate(calibration.SCENARIOS[name], cohorts)


def test_the_simulated_classifier_and_its_truth_match_scikit_learn(benchmark):
    cohorts, rng = benchmark("calibration_cohorts"), np.random.default_rng(0)
    design = cohorts.Design(control_shift=0.6)
    cohort = cohorts.draw_cohort(design, rng)
    features, means = cohorts.draw_features(cohort, design, rng)
    [split] = cohorts.holdouts(cohort, rng, splits=1)
    fitted = cohorts.fit(cohort, features, means, [split])
    truth = cohort.truth.to_numpy()
    y = truth[split.train]
    model = Ridge(cohorts.RIDGE).fit(features[split.train], 2 * y - 1, 0.5 / np.bincount(y)[y])
    assert fitted.predictions.score.to_numpy() == pytest.approx(model.predict(features[split.test]))

    fresh = [cohorts.draw_features(cohort, design, rng)[0] for _ in range(100)]
    scores, labels = model.predict(np.vstack(fresh)), np.tile(truth, 100)
    expected = cohorts.true_metrics(fitted.margins, truth)
    assert (scores[labels == 0] <= 0).mean() == pytest.approx(expected["specificity"], abs=0.015)
    assert roc_auc_score(labels, scores) == pytest.approx(expected["auc"], abs=0.01)


def test_gaps_hold_their_level_where_the_papers_test_does_not(run):
    ours, paper = run("gaps: no gap", 100), run("paper: no gap", 100)
    assert not ours.missed.any()
    assert ours.false_positives.mean() < 0.06 and ours.coverage.mean() > 0.95
    assert paper.false_positives[:-1].mean() > 0.11 and paper.false_positives.iloc[-1] > 0.5


@pytest.mark.parametrize(
    "name",
    [
        "gaps: no gap, several visits",
        "groups: tiny group",
        "overall: shuffled labels",
        "rival: both at chance",
        "F1: equally good",
        "association: none, several visits",
    ],
)
def test_the_other_methods_hold_their_levels(run, name):
    table = run(name, 40)
    assert table.coverage.notna().any() and not table.missed.any()


def test_a_shifted_threshold_is_found_and_not_blamed_on_the_features(run):
    table = run("gaps: shifted threshold", 40).set_index("method")
    assert not table.missed.any()
    assert table.power["any gap, after Holm"] > 0.6


def test_a_method_that_misses_its_level_is_reported(benchmark):
    reading = benchmark("calibration_trials").Reading

    def trial(rng):
        yield reading("too eager", "", True, rng.random() < 0.12)
        yield reading("too narrow", "", False, np.nan, rng.normal(), -1.5, 1.5)
        yield reading("sound", "", True, rng.random() < 0.04, rng.normal(), -2, 2)

    assert list(benchmark("calibration").simulate(trial, 1000).missed) == [True, True, False]


@pytest.mark.parametrize(
    "name",
    [
        "attacks: diagnosis alone",
        "retest: two tasks",
        "leave-one-out: no signal",
        "compare: one leans on age",
    ],
)
def test_the_trials_of_what_a_report_claims_run(run, name):
    table = run(name, 3)
    assert table[["coverage", "false_positives"]].notna().any(axis=None)
    assert not table.missed.any()
