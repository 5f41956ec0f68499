import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from hearing import synthetic_people
from voxaudit.audit.baseline import baseline_tables, cross_validated, elsewhere
from voxaudit.audit.hold_out import LEFT_OUT, cohort_folds
from voxaudit.audit.inputs import fit_inputs
from voxaudit.errors import Skipped
from voxaudit.features.clinical import MEASURES

FOLDING = {"folds": 5, "repeats": 1, "seed": 3}


def corpus(seed):
    """Held vowels, of which two have a speech rate."""
    people = synthetic_people(240, np.random.default_rng(seed)).rename(lambda n: f"{seed}-{n}")
    measures = people[[*MEASURES]].copy()
    measures.iloc[2:, -3:] = np.nan
    return measures, people[["truth"]].assign(recording=people.index, speaker=people.index)


def rival(baseline, signal, seed=0):
    """A model with noise of its own. `signal` is the gap between its classes, in SDs."""
    score = signal * baseline["truth"] + np.random.default_rng(seed).normal(size=len(baseline))
    kept = baseline.filter(["recording", "speaker", "truth", "repeat", "fold", LEFT_OUT])
    return kept.assign(score=score, predicted=1 * (score > signal / 2))


@pytest.fixture(scope="module")
def fitted():
    (measures, cohort), theirs = corpus(0), corpus(1)
    return cross_validated(measures, cohort, FOLDING), elsewhere(measures, cohort, *theirs)


def test_it_is_a_plain_logistic_model_in_the_headlines_folds(fitted):
    (measures, cohort), (their_measures, theirs) = corpus(0), corpus(1)

    def inputs(table):
        return np.c_[table[["cpps", "hnr"]], np.log(table[["jitter", "shimmer", "pitch_sd"]])]

    model = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, class_weight="balanced"))
    margins = model.fit(inputs(measures), cohort["truth"]).decision_function(inputs(their_measures))
    assert fitted[1]["score"].corr(pd.Series(margins, theirs.index), "spearman") > 0.999
    for fold in cohort_folds(cohort, FOLDING):
        tested = fitted[0]["recording"][fitted[0]["fold"] == fold.fold]
        assert tested.tolist() == cohort["recording"].iloc[fold.test].tolist()


def test_a_model_that_only_wins_at_home_is_said_to_travel_worse(fitted):
    home, away = fitted
    lost, one_class = rival(away, 0), away[away["truth"] == 1]
    external = {"north": (lost, away), "ward": (one_class, one_class)}
    tables = baseline_tables(rival(home, 3), home, external)
    (main,), (north,) = (tables[name].to_dict("records") for name in ("baseline", "external"))
    assert (main["verdict"], north["corpus"], north["verdict"]) == ("better", "north", "worse")
    assert main["gain_low"] > 0
    aucs = [roc_auc_score(rows["truth"], rows["score"]) for rows in (lost, away)]
    assert [north["model"], north["baseline"]] == pytest.approx(aucs)


def test_the_baseline_itself_adds_nothing_to_it(fitted):
    tables = baseline_tables(fitted[0], fitted[0], {})
    main = tables["baseline"].iloc[0]
    assert (main["verdict"], main["difference"]) == ("not shown to differ", 0)
    assert main["gain_low"] < 0 < main["gain_high"]
    assert isinstance(tables["external"], Skipped)


def test_each_site_that_is_left_out_has_its_row():
    measures, cohort = corpus(0)
    cohort[LEFT_OUT] = np.repeat(["a", "b"], 120)
    baseline = cross_validated(measures, cohort, FOLDING)
    model = rival(baseline, np.where(baseline[LEFT_OUT] == "a", 4, -1))
    table = baseline_tables(model, baseline, {})["baseline"].dropna(subset=LEFT_OUT)
    assert table.set_index(LEFT_OUT)["verdict"].to_dict() == {"a": "better", "b": "worse"}


def test_a_corpus_with_no_measures_has_no_baseline():
    measures, cohort = corpus(0)
    with pytest.raises(Skipped, match="none of the clinical measures"):
        cross_validated(measures * np.nan, cohort, FOLDING)


def test_for_a_score_it_compares_correlations():
    people = synthetic_people(120, np.random.default_rng(0), numeric=True).rename(str)
    cohort = people[["truth"]].assign(recording=people.index, speaker=people.index)
    baseline = cross_validated(people[[*MEASURES]], cohort, FOLDING)
    noise = np.random.default_rng(0).normal(0, 3, len(baseline))
    model = baseline.assign(predicted=baseline["truth"] + noise)
    main = baseline_tables(model[::-1], baseline, {})["baseline"].iloc[0]
    expected = [rows["truth"].corr(rows["predicted"]) for rows in (model, baseline)]
    assert main[["model", "baseline"]].tolist() == pytest.approx(expected)
    assert (main["metric"], main["verdict"]) == ("r", "better")


def test_a_measure_that_two_training_speakers_have_counts_for_nobody():
    measures, cohort = corpus(0)
    _, inputs = fit_inputs(measures, cohort)
    talkers = synthetic_people(20, np.random.default_rng(1))[[*MEASURES]].to_numpy()
    assert not inputs(talkers)[:, -3:].any()
    np.testing.assert_array_equal(inputs(talkers)[:, :-3], talkers[:, :-3])
