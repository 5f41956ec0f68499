"""The headline's procedure: what it picks, and that no tested speaker reaches any part of it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from voxaudit.audit.classifiers import logistic, svm
from voxaudit.audit.design import Cell
from voxaudit.audit.fitting import Training
from voxaudit.audit.mitigation import mitigated_predictions
from voxaudit.audit.paper.grid import predict
from voxaudit.audit.splits import mixed_folds
from voxaudit.audit.validation import Validation, best_cells, choice_table
from voxaudit.stats.folds import speaker_folds

SETTINGS = {
    "svm": {"C": [0.1, 1, 10], "gamma": [1, 0.1]},
    "logistic": {"C": [0.001, 1]},
    "rf": {"n_estimators": 10, "random_state": 0},
    "mlp": {
        "hidden_layer_sizes": [4],
        "learning_rate_init": 0.05,
        "max_iter": 500,
        "random_state": 0,
    },
}
FOLDING = {"folds": 5, "repeats": 1, "seed": 0}


def corpus(patients=30, controls=90, apart=2.0):
    """Three sets of features, of which only `b` carries the label."""
    names = [f"r{number}" for number in range(patients + controls)]
    truth = 1 * (np.arange(len(names)) < patients)
    cohort = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, names)
    values = np.random.default_rng(0).normal(size=(3, len(names), 6))
    values[1, :, 0] += apart * truth
    return cohort, {
        (name, "all"): pd.DataFrame(v, names) for name, v in zip("abc", values, strict=True)
    }


def run(cohort, features, names=("logistic",), folding=FOLDING, processes=1):
    classifiers = {name: SETTINGS[name] for name in names}
    validation = Validation(
        features, cohort, classifiers, folding, nested=True, processes=processes
    )
    chosen = best_cells(validation.trial_scores(), names)
    return chosen, validation.predictions(chosen)


@pytest.mark.parametrize("folding", [FOLDING, {"folds": 2, "repeats": 2, "seed": 1}])
def test_it_finds_the_one_good_feature_in_the_configured_folds(folding):
    cohort, features = corpus()
    chosen, rows = run(cohort, features, folding=folding)
    assert set(chosen["feature"]) == {"b"}
    assert choice_table(rows, chosen).query("picked")["feature"].item() == "b"
    for fold in speaker_folds(cohort["speaker"], cohort["truth"], **folding):
        tested = rows[(rows["repeat"] == fold.repeat) & (rows["fold"] == fold.fold)]
        assert list(tested["recording"]) == list(cohort["recording"].iloc[fold.test])
    assert balanced_accuracy_score(rows["truth"], rows["predicted"]) > 0.75
    assert rows["risk"].mean() == pytest.approx(0.25, abs=0.03)
    assert recall_score(rows["truth"], rows["flagged"], pos_label=0) == pytest.approx(0.9, abs=0.05)


@pytest.mark.parametrize("folds", [3, 5])
def test_no_trial_of_a_fold_touches_its_tested_speakers(folds):
    cohort, folding = corpus()[0], FOLDING | {"folds": folds, "repeats": 2}
    cohort["speaker"] = np.arange(len(cohort)) // 2
    trials = list(Validation({}, cohort, {}, folding)._trials())
    for fold in speaker_folds(cohort["speaker"], cohort["truth"], **folding):
        own = [(trial.train, trial.tests[fold[:2]]) for trial in trials if fold[:2] in trial.tests]
        assert sorted(np.concatenate([test for _, test in own])) == list(fold.train)
        for train, test in own:
            assert sorted([*train, *test]) == list(fold.train)
            assert not set(cohort["speaker"].iloc[train]) & set(cohort["speaker"].iloc[test])


def test_a_tested_speaker_changes_nothing_for_the_others_of_their_fold():
    cohort, features = corpus(apart=1)
    before = run(cohort, features, ["svm"])[1].query("fold == 0")
    for table in features.values():
        table.loc[before["recording"].iloc[0]] = 50
    pd.testing.assert_frame_equal(
        run(cohort, features, ["svm"])[1].query("fold == 0")[1:], before[1:]
    )


def test_two_processes_give_the_rows_of_one():
    cohort, features = corpus(10, 10, 0)
    one, two = (run(cohort, features, ["logistic", "rf"], processes=n) for n in (1, 2))
    for expected, table in zip(one, two, strict=True):
        pd.testing.assert_frame_equal(table, expected, check_exact=True)


@pytest.mark.parametrize("name", SETTINGS)
def test_every_classifier_finds_a_rare_class(name):
    cohort, features = corpus(30, 170, 1.6)
    validation = Validation(features, cohort, SETTINGS, FOLDING, nested=True)
    rows = validation.predictions(Cell("b", "all", name))
    assert recall_score(rows["truth"], rows["predicted"]) > 0.55
    assert rows["risk"].mean() == pytest.approx(0.15, abs=0.04)


def test_a_named_cell_keeps_the_scores_and_decisions_of_the_grid():
    cohort, features = corpus()
    validation = Validation(features, cohort, SETTINGS, FOLDING)
    rows = validation.predictions(Cell("b", "all", "svm")).query("fold == 0")
    tested = cohort.loc[rows["recording"]]
    plain = predict(features["b", "all"], cohort.drop(tested.index), tested, "svm", SETTINGS["svm"])
    assert rows[["score", "predicted"]].to_numpy() == pytest.approx(
        plain[["score", "predicted"]].to_numpy()
    )
    assert rows.sort_values("score")["risk"].is_monotonic_increasing


def test_the_weighted_classifiers_are_scikit_learns_tuned_for_uar():
    cohort, features = corpus(apart=1)
    values, truth = features["b", "all"].to_numpy(), cohort["truth"].to_numpy()
    training = Training(values, truth, np.arange(120), balanced=True)
    folds, scaled = mixed_folds(training.units, truth), StandardScaler().fit_transform(values)
    for module, name, plain, seen in (
        (svm, "svm", SVC(class_weight="balanced"), values),
        (logistic, "logistic", LogisticRegression(class_weight="balanced"), scaled),
    ):
        plain = GridSearchCV(plain, SETTINGS[name], scoring="balanced_accuracy", cv=folds)
        ours = module.fit(training, SETTINGS[name]).decision_function(values)
        assert ours == pytest.approx(plain.fit(seen, truth).decision_function(seen), abs=1e-6)


def test_the_smallest_cohort_runs_in_two_folds():
    rows = run(*corpus(5, 5), ["svm", "logistic", "rf"], FOLDING | {"folds": 2})[1]
    assert rows["risk"].between(0, 1).sum() == 10


@pytest.fixture(scope="module")
def before():
    return run(*corpus())[1]


@pytest.mark.parametrize("method", ["reweighting", "thresholds", "erasure"])
def test_a_mitigation_with_one_group_leaves_the_headline_as_it_is(method, before):
    cohort, features = corpus()
    one, two = (pd.Series(np.arange(120) % n, cohort.index, dtype="category") for n in (1, 2))
    after = mitigated_predictions(method, one, features, cohort, before, SETTINGS, nested=True)
    assert (after["predicted"] == before["predicted"]).mean() > 0.95
    after = mitigated_predictions(method, two, features, cohort, before, SETTINGS, nested=True)
    assert balanced_accuracy_score(after["truth"], after["predicted"]) > 0.7
