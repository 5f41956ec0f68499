import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from voxaudit.audit.design import Cell
from voxaudit.audit.hold_out import cohort_folds, require_trainable, with_sites
from voxaudit.audit.paper.grid import predict
from voxaudit.audit.validation import Validation
from voxaudit.errors import InputError
from voxaudit.stats.adjusted import adjusted_row

FOLDING = {"folds": 5, "repeats": 2, "seed": 0}


def cohort_of(patients, each=40):
    """A site for each count of `patients`."""
    truth = np.concatenate([np.arange(each) < count for count in patients]).astype(int)
    names = [f"r{n}" for n in range(len(truth))]
    sites = np.repeat([*"abcd"[: len(patients)]], each)
    columns = {"recording": names, "speaker": names, "truth": truth, "left_out": sites}
    return pd.DataFrame(columns, names)


def test_nothing_of_a_site_or_of_its_speakers_trains_or_picks_its_model():
    cohort = cohort_of([20, 20, 20])
    cohort.loc["r50", "speaker"] = "r0"
    folds = cohort_folds(cohort, FOLDING)
    trials = list(Validation({}, cohort, {}, FOLDING)._trials())
    assert [len(fold.train) for fold in folds] == [79, 79, 80]
    for fold in folds:
        own = [np.r_[t.train, t.tests[fold[:2]]] for t in trials if fold[:2] in t.tests]
        used = cohort["speaker"].iloc[np.concatenate([fold.train, *own])]
        assert own and not used.isin(cohort["speaker"].iloc[fold.test]).any()


def test_sites_that_differ_in_their_share_of_patients_do_not_drag_the_auc_under_chance():
    cohort = cohort_of([40, 30, 10, 0])
    features = {("f", "all"): pd.DataFrame({"x": np.zeros(160)}, cohort.index)}
    validation = Validation(features, cohort, {"logistic": {"C": [1]}}, FOLDING, nested=True)
    rows = validation.predictions(Cell("f", "all", "logistic"))
    assert roc_auc_score(rows["truth"], rows["risk"]) < 0.1
    assert roc_auc_score(rows["truth"], rows["score"].round(3)) == 0.5


def test_nor_do_they_bias_a_named_cell_or_the_verdicts_tests():
    cohort, rng = cohort_of([40, 30, 10, 0]), np.random.default_rng(0)
    features = {("f", "all"): pd.DataFrame({"x": rng.normal(size=160)}, cohort.index)}
    settings = {"n_estimators": 10, "min_samples_leaf": 30, "random_state": 0}
    validation = Validation(features, cohort, {"rf": settings}, FOLDING)
    rows = validation.predictions(Cell("f", "all", "rf"))
    assert roc_auc_score(rows["truth"], rows["score"]) == pytest.approx(0.5, abs=0.15)
    for site, tested in rows.groupby("left_out"):
        others = cohort[cohort["left_out"] != site]
        plain = predict(features["f", "all"], others, tested, "rf", settings)
        assert list(tested["predicted"]) == list(plain["predicted"])
        assert tested["score"][plain["score"].sort_values().index].is_monotonic_increasing
    assert adjusted_row(rows, pd.DataFrame({"age": rng.normal(size=160)}))["p_beyond"] < 0.99


def test_a_site_that_cannot_be_left_out_and_a_recording_with_none_are_refused():
    with pytest.raises(InputError, match="without a, 2 positive and 38 negative speakers are left"):
        require_trainable(cohort_of([40, 2]))
    cohort = cohort_of([20, 20])
    recordings = cohort.assign(site=cohort["left_out"].mask(cohort.index == "r3"))
    with pytest.raises(InputError, match="have no `Site`, such as r3"):
        with_sites(cohort, recordings, "Site", "truth")
