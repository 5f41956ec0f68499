"""Cross-validation, nested selection and the best cell by chance."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC

from voxaudit.audit.design import Cell
from voxaudit.audit.paper.chance import best_by_chance, shuffled_labels, split_uars
from voxaudit.audit.splits import mixed_folds, outer_split
from voxaudit.audit.validation import EVERYONE, Validation, best_cells, choice_table
from voxaudit.shortcuts.models import model_splits
from voxaudit.stats.folds import speaker_folds

FOREST = {"n_estimators": 3, "random_state": 0}
FOLDING = {"folds": 5, "repeats": 1, "seed": 0}
NAMES = [f"r{i}" for i in range(60)]
COHORT = pd.DataFrame(
    {"recording": NAMES, "speaker": np.arange(60) // 2, "truth": np.arange(60) // 2 % 2}
)


def features(effect, seed=0):
    return pd.DataFrame(
        np.random.default_rng(seed).normal(effect * COHORT[["truth"]], size=(60, 5)), NAMES
    )


def plain(values, rows):
    """In the cohort's order, on which a forest's samples depend."""
    model = make_pipeline(MinMaxScaler(), RandomForestClassifier(**FOREST))
    return cross_val_predict(model, values, COHORT["truth"], cv=PredefinedSplit(rows["fold"]))


def in_order(rows):
    assert sorted(rows["recording"]) == sorted(NAMES)
    return rows.set_index("recording").loc[NAMES]


def test_cross_validation_tests_everyone_once_a_repeat_on_other_speakers():
    stored = {("f", "0"): features(1)}
    validation = Validation(stored, COHORT, {"rf": FOREST}, FOLDING | {"repeats": 2})
    table = validation.predictions(Cell("f", "0", "rf"))
    for _, repeat in table.groupby("repeat"):
        rows = in_order(repeat)
        np.testing.assert_array_equal(rows["predicted"], plain(features(1), rows))
    splits = model_splits(table, COHORT)
    assert len(splits) == 10
    for training, tested in splits:
        assert len(training) + len(tested) == 60
        assert set(training["speaker"]).isdisjoint(tested["speaker"])


def plain_search(inner):
    """Over two layers, which lie side by side, and two classifiers with class weights."""
    layers = [FunctionTransformer(lambda x, k=k: np.hsplit(x, 2)[k]) for k in (0, 1)]
    models = [
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        SVC(gamma=1, class_weight="balanced"),
    ]
    steps = Pipeline([("layer", layers[0]), ("scaler", MinMaxScaler()), ("model", models[0])])
    grid = [{"model": [model], "layer": layers} for model in models]
    return GridSearchCV(steps, grid, scoring="balanced_accuracy", cv=inner)


@pytest.mark.parametrize("folds", [3, 5])  # with five, two folds share each inner fit
def test_the_nested_choice_equals_plain_nested_cross_validation(folds):
    speakers = COHORT["speaker"].to_numpy()
    truth, stored = 1 * (speakers % 3 == 0), {}
    for layer in (0, 1):
        stored["f", str(layer)] = features(0, layer).add(0.5 * truth, axis=0)
    values, folding = np.hstack([*stored.values()]), FOLDING | {"folds": folds}
    classifiers = {"logistic": {"C": [1]}, "svm": {"C": [1], "gamma": [1]}}
    cells = [Cell(*key, name) for name in classifiers for key in stored]
    validation = Validation(stored, COHORT.assign(truth=truth), classifiers, folding, nested=True)
    trials = validation.trial_scores()
    chosen = best_cells(trials, [*classifiers])
    predictions = validation.predictions(chosen)
    rows, table = in_order(predictions), choice_table(predictions, chosen)

    def searched(fold, train, inner):
        search = plain_search(inner).fit(values[train], truth[train])
        uars = trials[trials["fold"] == fold].groupby([*Cell._fields])["merit"].mean()
        assert list(uars[cells]) == pytest.approx(search.cv_results_["mean_test_score"])
        return search

    outer, winners = speaker_folds(speakers, truth, **folding), []
    for _, fold, train, test in outer:
        shared = PredefinedSplit(rows["fold"].iloc[train])
        inner = shared if folds == 5 else mixed_folds(speakers[train], truth[train])
        search, tested = searched(fold, train, inner), rows.iloc[test]
        winners.append(cells[search.best_index_])
        assert set(tested[[*Cell._fields]].itertuples(index=False)) == {winners[-1]}
        # The score is a risk, so its log odds are a rising line of the classifier's own.
        both = logit(tested["score"]), search.decision_function(values[test])
        assert np.corrcoef(*both)[0, 1] == pytest.approx(1)
    assert len(set(winners)) > 1

    picked = cells[searched(EVERYONE, slice(None), [fold[2:] for fold in outer]).best_index_]
    assert {Cell(*row[:3]): row[3:] for row in table.itertuples(index=False)} == {
        cell: (winners.count(cell), cell == picked) for cell in [picked, *winners]
    }


def test_each_outer_fold_is_predicted_by_its_own_winner():
    stored = {("f", "0"): features(0), ("f", "1"): features(9, 1)}
    trials = pd.DataFrame(
        [("f", str(k), "rf", 0, fold, 1.0 * (k == fold % 2)) for k in (0, 1) for fold in range(5)],
        columns=[*Cell._fields, "repeat", "fold", "merit"],
    )
    validation = Validation(stored, COHORT, {"rf": FOREST}, FOLDING)
    rows = in_order(validation.predictions(best_cells(trials, ["rf"])))
    expected = np.where(rows["fold"] % 2, *(plain(stored["f", k], rows) for k in "10"))
    np.testing.assert_array_equal(rows["predicted"], expected)


def test_a_tie_goes_to_the_earlier_classifier_and_then_to_the_earlier_layer():
    cells = [("f", layer, name) for layer in ("9", "10") for name in ("rf", "svm")]
    trials = pd.DataFrame(cells, columns=Cell._fields).assign(repeat=0, fold=0, merit=0.3)
    trials.loc[3, "merit"] = 0.1 + 0.2  # larger by rounding alone
    assert best_cells(trials, ["svm", "rf"]).loc[0, ["layer", "classifier"]].tolist() == [
        "9",
        "svm",
    ]


def test_shuffles_move_whole_speakers_and_the_stand_in_is_kernel_ridge():
    labels = shuffled_labels(COHORT, "speaker", 3)
    np.testing.assert_array_equal(labels[::2], labels[1::2])
    assert list(labels.sum(axis=0)) == [30] * 3
    values = features(0).to_numpy()
    train, test = outer_split(COHORT["speaker"].to_numpy(), COHORT["truth"].to_numpy(), 0)
    scaled = MinMaxScaler().fit(values[train]).transform(values)
    gamma = 2 / np.median(cdist(scaled[train], scaled[train], "sqeuclidean"))
    model = KernelRidge(alpha=0.5, kernel="rbf", gamma=gamma)
    expected = [
        balanced_accuracy_score(
            y[test], model.fit(scaled[train], y[train] - y[train].mean()).predict(scaled[test]) > 0
        )
        for y in labels.T
    ]
    assert split_uars(values, (train, test), labels, [(2, 0.5)])[0] == pytest.approx(expected)


def test_the_best_of_45_cells_beats_chance_by_about_ten_points():
    rng = np.random.default_rng(0)
    cohort = pd.DataFrame({"speaker": range(139), "truth": (np.arange(139) < 51) * 1})
    splits = [outer_split(*cohort.to_numpy().T, seed) for seed in range(5)]
    labels, sets = shuffled_labels(cohort, "speaker", 300), rng.normal(size=(15, 139, 32))
    assert best_by_chance(sets[:1], splits, labels, 1).mean() == pytest.approx(0.5, abs=0.01)
    assert 0.58 < best_by_chance(sets, splits, labels, 3).mean() < 0.62
