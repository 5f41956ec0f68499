"""Cross-validation, nested selection and the best cell by chance."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from voxaudit.audit.nested import inner_uars, nested_predictions, with_folds

from voxaudit.audit.paper.chance import best_by_chance, shuffled_labels, split_uars
from voxaudit.audit.splits import outer_split
from voxaudit.audit.validation import cross_validate, splits_of

FOREST = {"n_estimators": 3, "random_state": 0}
NAMES = [f"r{i}" for i in range(60)]
COHORT = pd.DataFrame(
    {"recording": NAMES, "speaker": np.arange(60) // 2, "truth": np.arange(60) // 2 % 2}
)


def features(effect, seed=0):
    return pd.DataFrame(
        np.random.default_rng(seed).normal(effect * COHORT[["truth"]], size=(60, 5)), NAMES
    )


def plain(values, rows):
    model = make_pipeline(MinMaxScaler(), RandomForestClassifier(**FOREST))
    return cross_val_predict(
        model, values.loc[rows["recording"]], rows["truth"], cv=PredefinedSplit(rows["fold"])
    )


def test_cross_validation_tests_everyone_once_a_repeat_on_other_speakers():
    table = cross_validate(features(1), COHORT, "rf", FOREST, {"folds": 5, "repeats": 2, "seed": 0})
    for _, rows in table.groupby("repeat"):
        rows = rows.sort_index()
        assert list(rows["recording"]) == NAMES
        np.testing.assert_array_equal(rows["predicted"], plain(features(1), rows))
    splits = list(splits_of(table))
    assert len(splits) == 10
    for training, tested in splits:
        assert len(training) + len(tested) == 60
        assert set(training["speaker"]).isdisjoint(tested["speaker"])


def test_shared_inner_fits_equal_plain_nested_cross_validation():
    cohort = with_folds(COHORT, 0)
    rests = [cohort[cohort["fold"] != outer] for outer in range(5)]
    expected = [balanced_accuracy_score(rest["truth"], plain(features(1), rest)) for rest in rests]
    assert inner_uars(features(1), cohort, "rf", FOREST) == pytest.approx(expected)


def test_each_outer_fold_is_predicted_by_its_own_winner():
    cohort, stored = with_folds(COHORT, 0), {("f", "0"): features(0), ("f", "1"): features(9, 1)}
    inner = pd.DataFrame(
        [("f", str(layer), "rf", fold, layer == fold % 2) for layer in (0, 1) for fold in range(5)],
        columns=["feature", "layer", "classifier", "fold", "uar"],
    ).astype({"uar": float})
    rows = nested_predictions(inner, cohort, stored, {"rf": FOREST}).sort_index()
    expected = np.where(cohort["fold"] % 2, *(plain(stored["f", k], cohort) for k in "10"))
    np.testing.assert_array_equal(rows["predicted"], expected)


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
