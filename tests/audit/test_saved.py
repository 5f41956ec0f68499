import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load, save
from scipy.spatial.distance import cdist

from voxaudit.audit.design import Cell
from voxaudit.audit.procedure import fit_procedure
from voxaudit.errors import InputError
from voxaudit.features.stored import stack_layers
from voxaudit.saved.audit import as_saved, as_shareable, predict
from voxaudit.saved.folder import Saved

SETTINGS = {
    "svm": {"C": [1], "gamma": [0.5]},
    "rf": {"n_estimators": 8, "random_state": 0},
    "mlp": {"hidden_layer_sizes": [6, 4], "learning_rate_init": 0.05, "random_state": 0},
    "logistic": {"C": [1]},
}


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize(("nested", "fused"), [(True, True), (False, False)])
def test_the_arrays_score_new_rows_as_scikit_learn_does(name, nested, fused):
    rows = pd.DataFrame({"recording": range(120), "speaker": range(120), "truth": [0, 0, 1] * 40})
    values = np.random.default_rng(0).normal(rows[["truth"]], size=(2, 120, 4)).astype("f4")
    table = pd.DataFrame(values[0]).mask(values[1] > 2)
    if fused:
        table = stack_layers({str(n): pd.DataFrame(layer) for n, layer in enumerate(values)})
    features = {("f", "all"): table}
    fit = fit_procedure(Cell("f", "all", name), features, rows[:60], SETTINGS, 0.9, nested)
    facts, arrays = as_saved(fit, {})
    model = Saved(facts, load(save({k: np.array(v, order="C") for k, v in arrays.items()})))
    ours, theirs = predict(model, table[60:].to_numpy()), fit.predict(features, rows[60:])
    columns = ["score", "predicted", "risk", "flagged"]
    assert ours[columns].to_numpy() == pytest.approx(theirs[columns].to_numpy(), abs=1e-5)
    assert 0 < ours["predicted"].mean() < 1
    if fused:
        shared = predict(as_shareable(fit, {}, table, rows[:60]), table[60:].to_numpy())
        assert list(shared["risk"]) == pytest.approx(list(theirs["risk"]), abs=0.005)


def fitted(name, values, settings=SETTINGS, trained=61):
    """The first rows train, and are odd in number, so that each median is someone's value."""
    table = pd.DataFrame(values)
    rows = pd.DataFrame({"recording": table.index, "speaker": table.index})
    rows["truth"], features = table.index % 2, {("f", "all"): table}
    fit = fit_procedure(Cell("f", "all", name), features, rows[:trained], settings, 0.9, True)
    model = as_shareable(fit, {"columns": [*table]}, table, rows[:trained])
    return model, fit.predict(features, rows[trained:])


def people(features=6, count=161):
    signal = np.arange(count)[:, None] % 2
    return 50 + 10 * np.random.default_rng(0).normal(signal, size=(count, features))


@pytest.mark.parametrize("kind", ["f4", "f8"])
@pytest.mark.parametrize("name", SETTINGS)
def test_the_shareable_form_scores_new_rows_as_scikit_learn_does(name, kind):
    values = people().astype(kind)
    model, theirs = fitted(name, values)
    ours = predict(model, values[61:])
    assert list(ours["risk"]) == pytest.approx(
        list(theirs["risk"]), abs=0.02 if name == "svm" else 1e-5
    )
    assert list(ours["predicted"]) == list(theirs["predicted"])
    assert (ours["outside"] > 0.2).mean() < 0.05
    assert (predict(model, values[61:] + 60)["outside"] > 0.2).all()


@pytest.mark.parametrize("name", SETTINGS)
def test_it_holds_no_value_of_any_participant(name):
    values = people()
    model, _ = fitted(name, values)
    ends = -model.arrays["usual.offset"] + [[0], [1]]
    held = np.concatenate(
        [*map(np.ravel, [*model.arrays.values(), ends / model.arrays["usual.factor"]])]
    )
    own = values[:61]
    scaled = (own - own.min(axis=0)) / np.ptp(own, axis=0)
    theirs = np.r_[own.ravel(), scaled[(scaled > 0) & (scaled < 1)], 1 / np.ptp(own, axis=0)]
    held = np.setdiff1d(held, model.arrays.get("classifier.vectors", []))  # as rows, below
    assert not np.isclose(held[:, None], theirs, rtol=1e-8, atol=0).any()
    assert not model.part("range.")


def test_no_point_of_a_saved_svm_is_nearer_a_participant_than_a_stranger():
    values = people(features=16, count=122)
    points = fitted("svm", values, {"svm": {"C": [1], "gamma": [0.1]}})[0].arrays[
        "classifier.vectors"
    ]
    members, strangers = (cdist(side, points).min(axis=1) for side in (values[:61], values[61:]))
    assert members.min() > 0.75 * strangers.min()


def test_a_forest_sends_a_value_that_is_on_a_threshold_the_way_it_went():
    values = np.random.default_rng(0).integers(1, 8, size=(400, 3)) / 10
    values[:61][np.isin(values[:61], [0.2, 0.4, 0.6])] += 0.1
    model, theirs = fitted("rf", values)
    assert list(predict(model, values[61:])["risk"]) == pytest.approx(list(theirs["risk"]))


def test_a_gap_is_filled_almost_as_in_the_tested_model():
    values = people()
    values[61:, 0] = np.nan
    for name, allowed in (("rf", 1e-9), ("logistic", 0.01)):
        model, theirs = fitted(name, values)
        ours = predict(model, values[61:])["risk"]
        assert list(ours) == pytest.approx(list(theirs["risk"]), abs=allowed)


def test_the_stated_closeness_is_what_new_people_get():
    values = people(features=12, count=400)
    model, theirs = fitted("svm", values, {"svm": {"C": [10], "gamma": [1]}})
    found = np.abs(predict(model, values[61:])["risk"] - theirs["risk"].to_numpy()).mean()
    assert found > 1e-3
    assert found / 2 < model.facts["closeness"]["mean_risk"] < found * 2


def test_an_svm_that_only_remembers_its_participants_is_refused():
    with pytest.raises(InputError, match=r"scores differently.*exact_model"):
        fitted("svm", people(features=12), {"svm": {"C": [10], "gamma": [30]}})
