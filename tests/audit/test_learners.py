"""Cross-validation of a score, and of one decision from several tasks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voxaudit.audit.design import Cell
from voxaudit.audit.tasks import with_decisions, with_tasks
from voxaudit.audit.validation import Validation, best_cells
from voxaudit.corpora.confounds import Others
from voxaudit.evaluation.covariates import Covariates
from voxaudit.evaluation.verdict import verdict_tables
from voxaudit.stats.tasks import task_table

KEY, FOLDING = ("own", "all"), {"folds": 5, "repeats": 1, "seed": 0}
SETTINGS = {
    "ridge": {"alpha": [100, 3]},
    "svm": {"C": [1, 10], "gamma": [0.1]},
    "rf": {"n_estimators": 20, "random_state": 0},
    "mlp": {
        "hidden_layer_sizes": [8],
        "learning_rate_init": 0.02,
        "max_iter": 1000,
        "random_state": 0,
    },
    "logistic": {"C": [1]},
}


def indexed(rows):
    rows = rows.assign(recording=[f"r{n}" for n in range(len(rows))])
    return rows.set_index("recording", drop=False).rename_axis(None)


def validation(rows, values, settings=SETTINGS, **more):
    features = {KEY: pd.DataFrame(values, rows["recording"])} | more
    return Validation(features, rows, settings, FOLDING, nested=True)


def scored(n=100):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n, 4))
    truth = 50 + 10 * values[:, 0] + rng.normal(0, 4, n)
    return indexed(pd.DataFrame({"speaker": [f"s{i}" for i in range(n)], "truth": truth})), values


def test_ridge_equals_a_plain_scikit_learn_loop():
    rows, values = scored()
    found = validation(rows, values, {"ridge": {"alpha": [3]}}).predictions(Cell(*KEY, "ridge"))
    for _, fold in found.groupby("fold"):
        tested = rows["recording"].isin(fold["recording"]).to_numpy()
        plain = make_pipeline(StandardScaler(), Ridge(3)).fit(
            values[~tested], rows["truth"][~tested]
        )
        assert fold["predicted"].tolist() == pytest.approx(plain.predict(values[tested]).tolist())


@pytest.mark.parametrize("name", ["ridge", "svm", "rf", "mlp"])
def test_each_regressor_beats_the_mean_and_stays_on_the_scale(name):
    rows, values = scored()
    values[0, 0] = 1e4 if name == "ridge" else values[0, 0]
    found = validation(rows, values).predictions(Cell(*KEY, name)).set_index("recording")
    assert found["predicted"].between(10, 90).all()
    if name != "ridge":
        assert (found["predicted"] - found["truth"]).std() < 0.8 * rows["truth"].std()


def test_features_that_only_name_the_speaker_tell_nothing_of_new_people():
    rows, _ = scored(60)
    rows = indexed(rows.loc[rows.index.repeat(5)])
    names = np.random.default_rng(1).normal(size=(60, 4)).repeat(5, axis=0)
    found = validation(rows, names).predictions(Cell(*KEY, "rf"))
    assert found["truth"].corr(found["predicted"]) < 0.3


def test_the_trials_choose_the_feature_with_the_least_error():
    rows, values = scored()
    features = {("idle", "all"): pd.DataFrame(values[:, 1:], rows["recording"])}
    features[KEY] = pd.DataFrame(values, rows["recording"])
    trials = Validation(features, rows, {"ridge": SETTINGS["ridge"]}, FOLDING).trial_scores()
    assert set(best_cells(trials, ["ridge"])["feature"]) == {"own"}


def several_tasks(signals, n=200, lacks=lambda rows: rows["truth"] < 0, seed=0):
    """Each task shows the label in a feature of its own, against the others' direction."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"speaker": [f"s{i}" for i in range(n)], "truth": np.arange(n) % 2})
    rows = indexed(people.merge(pd.Series([*signals], name="task"), how="cross"))
    rows = rows[~lacks(rows.assign(chance=rng.random(len(rows))))]
    values = rng.normal(size=(len(rows), 3)) + 5 * pd.factorize(rows["task"])[0][:, None]
    values[:, 0] += rows["task"].map(signals) * rows["truth"]
    cohort = with_tasks(rows.drop(columns="task"), rows)
    return rows, validation(cohort, values).predictions(Cell(*KEY, "logistic"))


def test_tasks_give_one_decision_a_person_as_good_as_their_best_sum():
    signals = {"vowel": 1.2, "sentence": -1.2, "cough": 0}
    _, found = several_tasks(signals, n=400)
    assert found["speaker"].is_unique and len(found) == 400
    assert set(found["task"]) == {"cough + sentence + vowel"}
    # Two independent differences of 1.2 SD allow an AUC of 0.885, and one allows 0.80.
    assert roc_auc_score(found["truth"], found["score"]) == pytest.approx(0.885, abs=0.03)
    table = task_table(found).set_index("task")
    assert table["value"].to_dict() == pytest.approx(
        {"vowel": 0.8, "sentence": 0.8, "cough": 0.5}, abs=0.06
    )
    assert (table["p_holm"] < 0.05).to_dict() == {"cough": False, "sentence": True, "vowel": True}


def test_which_tasks_someone_did_does_not_reach_their_score():
    def lacks(rows):
        return (rows["task"] == "b") & (rows["chance"] < np.where(rows["truth"], 0.1, 0.8))

    _, found = several_tasks({"a": 0, "b": 0}, n=400, lacks=lacks)
    assert len(found) == 400 and set(found["task"]) == {"a", "a + b"}
    assert roc_auc_score(found["truth"], found["score"]) < 0.58


def test_a_task_that_only_patients_did_is_a_confound():
    listed, found = several_tasks(
        {"a": 0, "b": 0},
        lacks=lambda r: (r["task"] == "b") & ((r["truth"] == 0) | (r["chance"] < 0.3)),
    )
    found["score"] = found["risk"] = 0.1 + 0.8 * found["task"].eq("a + b")  # a model that reads it
    listed = listed.assign(gender=None, age=np.nan)
    tasks, none = listed[["task"]].astype("category"), Others(listed[[]], {})
    known = Covariates("truth", listed, listed, listed[[]], tasks, [], none, None, None)
    row = verdict_tables(found.drop(columns="fold"), known)["adjusted"].iloc[-1]
    assert row["auc"] > 0.8
    assert (row["adjusted_auc"], row["verdict"]) == (pytest.approx(0.5), "not shown")


def test_visits_get_a_decision_each_unless_each_task_is_a_session():
    people = pd.DataFrame({"speaker": [*"abcde"], "truth": 1})
    rows = people.merge(pd.Series([*"12"], name="visit"), how="cross")
    rows = indexed(rows.merge(pd.Series([*"xy"], name="task"), how="cross"))
    cohort = rows[["recording", "speaker", "truth"]]
    assert with_tasks(cohort, rows)["decision"].nunique() == 10
    assert with_tasks(cohort, rows.assign(visit=rows["recording"]))["decision"].nunique() == 5
    assert "decision" not in with_tasks(cohort, rows.assign(task=rows["speaker"]))


def test_a_scores_tasks_are_averaged():
    rows, _ = scored(150)
    rows = indexed(rows.merge(pd.Series([*"ab"], name="task"), how="cross"))
    values = rows[["truth"]].to_numpy() + np.random.default_rng(3).normal(0, 8, (300, 1))
    cohort = with_tasks(rows.drop(columns="task"), rows)
    found = validation(cohort, values).predictions(Cell(*KEY, "ridge"))
    errors = found.filter(regex="^predicted$|_from:").sub(found["truth"], axis=0).std()
    assert len(found) == 150
    assert errors["predicted"] < 0.92 * errors.drop("predicted").min()


def test_the_tasks_done_are_a_confound_however_many_mixes_there_are():
    def lacks(rows):
        own = rows["task"].map({"well": 1, "ill": 0})
        return (own == rows["truth"]) | (own.isna() & (rows["chance"] < 0.3))

    listed, found = several_tasks(dict.fromkeys([*"abcdefgh", "well", "ill"], 0), 300, lacks)
    assert found["task"].nunique() > 100
    found["score"] = found["risk"] = 0.1 + 0.8 * found["task"].str.contains("ill")
    listed = listed.assign(gender=None, age=np.nan)
    tasks, none = listed[["task"]].astype("category"), Others(listed[[]], {})
    known = Covariates("truth", listed, listed, listed[[]], tasks, [], none, None, None)
    row = verdict_tables(found.drop(columns="fold"), known)["adjusted"].iloc[-1]
    assert (row["auc"], row["verdict"]) == (pytest.approx(1), "cannot be separated")


def test_another_corpus_with_one_task_keeps_its_visits():
    people = pd.DataFrame({"speaker": [*"abcde"], "truth": 1, "task": "x"})
    rows = indexed(people.merge(pd.Series([*"123"], name="visit"), how="cross"))
    assert with_decisions(rows[["recording", "speaker", "truth"]], rows)["decision"].nunique() == 15
