"""The grid against scikit-learn used plainly."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from voxaudit.audit.cohorts import draw_cohorts, members
from voxaudit.audit.design import PITT_TASKS
from voxaudit.audit.paper.grid import predict, split_cohort
from voxaudit.audit.splits import inner_folds, outer_split
from voxaudit.stats.rates import uar
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT

SETTINGS = resolve_config(
    {"audit": {"corpus": {"format": "manifest", "path": "m", "label": "ill"}}},
    load_schema(ROOT / "workflow" / "schemas"),
)["audit"]["classifier_settings"]
GRID = {"C": [0.01, 0.1, 1, 10, 100, 1000], "gamma": [1, 0.1, 0.01, 0.001, 0.0001]}
PLAIN = {
    "svm": GridSearchCV(SVC(), GRID, cv=StratifiedKFold(5), scoring="accuracy"),
    "rf": RandomForestClassifier(100, random_state=42),
    "mlp": MLPClassifier((150, 100, 50), max_iter=1000, random_state=42),
}


def invent(count, effect, seed=0, positives=None):
    rng = np.random.default_rng(seed)
    names = [f"r{i}" for i in range(count)]
    truth = rng.permutation(np.arange(count) < (positives or 0.6 * count)).astype(int)
    values = (rng.normal(size=(count, 12)) + effect * truth[:, None]) * np.arange(1, 13)
    cohort = pd.DataFrame({"recording": names, "speaker": names, "truth": truth}, index=names)
    return cohort, pd.DataFrame(values.astype("f4"), index=names)


@pytest.mark.parametrize(
    ("classifier", "effect", "seed"),
    # No effect and a large one both leave the SVM's search with ties.
    [("svm", 0, 0), ("svm", 0.5, 50), ("svm", 4, 100), ("rf", 0.5, 0), ("mlp", 0.5, 0)],
)
def test_a_cell_equals_plain_scikit_learn(classifier, effect, seed):
    cohort, features = invent(70, effect)
    train, test, y, _ = train_test_split(
        features, cohort["truth"], test_size=0.3, stratify=cohort["truth"], random_state=seed
    )
    scaler = MinMaxScaler().fit(train)
    model, unseen = PLAIN[classifier].fit(scaler.transform(train), y), scaler.transform(test)
    scores = (
        model.decision_function(unseen)
        if classifier == "svm"
        else model.predict_proba(unseen)[:, 1]
    )

    rows = split_cohort(cohort, cohort, "speaker", seed)
    table = predict(features, *rows, classifier, SETTINGS[classifier])
    assert list(table) == ["recording", "speaker", "set", "truth", "score", "predicted"]
    assert list(table["recording"]) == list(test.index)
    np.testing.assert_array_equal(table["predicted"], model.predict(unseen))
    np.testing.assert_allclose(table["score"], scores, rtol=1e-5, atol=1e-7)


def test_a_split_of_the_papers_size():
    cohort, _ = invent(229, 0, positives=139)
    _, test = split_cohort(cohort, cohort, "recording", 0)
    assert (len(test), test["truth"].sum()) == (69, 42)


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 1)), max_size=30), st.integers(0, 999))
def test_no_speaker_crosses_a_split(more_visits, seed):
    speakers, labels = np.array([*((i, i % 2) for i in range(12)), *more_visits]).T
    train, test = outer_split(speakers, labels, seed)
    assert sorted([*train, *test]) == list(range(len(speakers)))
    assert set(speakers[train]).isdisjoint(speakers[test])
    for inner_train, inner_test in inner_folds(speakers[train], labels[train]):
        assert set(speakers[train][inner_train]).isdisjoint(speakers[train][inner_test])


@pytest.mark.parametrize("classifier", PLAIN)
def test_nothing_is_fitted_on_test_rows(classifier):
    cohort, features = invent(40, 2)
    training, unseen = split_cohort(cohort, cohort, "speaker", 0)
    before = predict(features, training, unseen, classifier, SETTINGS[classifier])
    features.loc[unseen.index[1:]] *= 1000
    flipped = unseen.assign(truth=1 - unseen["truth"])
    after = predict(features, training, flipped, classifier, SETTINGS[classifier])
    assert after["score"].iloc[0] == before["score"].iloc[0]
    assert not np.allclose(after["score"], before["score"])


def test_shuffled_labels_give_chance():
    def score(cohort):
        rows = split_cohort(cohort, cohort, "speaker", 0)
        table = predict(features, *rows, "svm", {"C": [1, 100], "gamma": [1]})
        return uar(table["truth"].to_numpy(), table["predicted"].to_numpy())

    cohort, features = invent(100, 2)
    rng = np.random.default_rng(0)
    shuffled = [score(cohort.assign(truth=rng.permutation(cohort["truth"]))) for _ in range(25)]
    assert score(cohort) > 0.95
    assert np.mean(shuffled) == pytest.approx(0.5, abs=0.045)


def test_remaining_rows_leave_out_training_speakers():
    everyone, _ = invent(60, 0)
    everyone.loc[everyone.index[40:50], "speaker"] = list(everyone.index[:10])
    for split_by in ("speaker", "recording"):
        training, unseen = split_cohort(everyone[:40], everyone, split_by, 0)
        remaining = set(unseen["recording"][unseen["set"] == "remaining"])
        repeats = everyone[40:]["speaker"].isin(training["speaker"])
        assert repeats.any()
        assert remaining == set(repeats.index[~repeats | (split_by == "recording")])


def test_cohorts_balance_speakers_and_tasks_take_their_part():
    sizes = {("1", "female"): 97, ("1", "male"): 42, ("0", "female"): 51, ("0", "male"): 39}
    table = pd.DataFrame([k for k, n in sizes.items() for _ in range(n)], columns=["ci", "gender"])
    table.index = table["recording"] = table["speaker"] = table.index.astype(str)
    table = table.rename_axis(None).assign(depression=np.resize(["1", "0", None], 229))
    cohorts = draw_cohorts(table, "ci", {}, 0)

    def part(name, task="ci"):
        return table.loc[members(table, cohorts, name, PITT_TASKS[task]).index]

    assert len(part("imbalanced")) == 229
    assert list(part("balanced")["ci"].value_counts()) == [90, 90]
    assert list(part("gender_balanced").value_counts(["ci", "gender"])) == [39] * 4
    assert part("imbalanced", "depression").equals(table[:139].dropna())
    assert part("gender_balanced", "depression_all").equals(part("gender_balanced").dropna())
    assert not draw_cohorts(table, "ci", {}, 1).equals(cohorts)
