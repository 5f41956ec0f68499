"""The verdict beyond the confounds, against plain references and on synthetic cohorts."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from voxaudit.stats.adjusted import adjusted_row, adjusted_table, overlap_table
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.performance import performance_table

CONFOUNDS = ["age", "gender", "site"]


def cohort(count=400, *, label=0.0, age=0.0, seed=0):
    """Older people are more often ill. The score holds this much of the label and of the age."""
    rng = np.random.default_rng(seed)
    z = rng.uniform(-1.7, 1.7, count)
    truth = (rng.random(count) < expit(1.5 * z)).astype(int)
    score = label * truth + age * z + rng.normal(size=count)
    people = {"gender": rng.choice(["f", "m"], count), "site": rng.choice([*"abc"], count)}
    frame = pd.DataFrame({"truth": truth, "score": score, "age": 52 + 19 * z, **people})
    return frame.assign(predicted=score > 0.5, speaker=range(count))


def verdict(frame, columns=CONFOUNDS):
    return adjusted_row(frame, frame[columns], 199)


@pytest.mark.parametrize(
    ("label", "age", "expected", "uses"),
    [(1.5, 0, "holds", False), (1.5, 1, "holds in part", True), (0, 1, "not shown", True)],
)
def test_each_kind_of_model_gets_its_verdict(label, age, expected, uses):
    frame = cohort(label=label, age=age)
    table = adjusted_table(frame, frame[CONFOUNDS]).set_index("confound")
    assert list(table.index) == [*CONFOUNDS, "all"]
    assert table.at["all", "verdict"] == table.at["age", "verdict"] == expected
    assert (table.at["age", "p_uses"] < 0.05) == uses
    assert table.at["gender", "verdict"] == "holds"


def test_the_adjusted_auc_and_size_are_those_of_a_plain_logistic_regression():
    frame = cohort(2000, label=1, age=1)
    fit = smf.logit("truth ~ cr(age, df=7, constraints='center') * gender", frame).fit(disp=0)
    weight = (frame["truth"] - fit.predict()).abs()
    kish = weight.groupby(frame["truth"]).agg(lambda w: w.sum() ** 2 / (w**2).sum())
    row = verdict(frame, ["age", "gender"])
    assert row["auc"] == pytest.approx(roc_auc_score(frame["truth"], frame["score"]))
    expected = roc_auc_score(frame["truth"], frame["score"], sample_weight=weight)
    assert row["adjusted_auc"] == pytest.approx(expected, abs=0.002)
    assert row["adjusted_auc"] < row["auc"] - 0.08
    assert row["n_effective"] == pytest.approx(kish.sum(), rel=0.01)


def test_the_test_of_the_fall_agrees_with_a_bootstrap_that_refits_the_weights():
    frame, falls = cohort(500, label=1, age=0.15, seed=1), []
    for seed in range(200):
        again = frame.sample(frac=1, replace=True, random_state=seed).drop(columns="speaker")
        row = adjusted_row(again, again[["age"]], 1)
        falls.append(row["auc"] - row["adjusted_auc"])
    row = verdict(frame, ["age"])
    assert row["fall"] == pytest.approx(row["auc"] - row["adjusted_auc"])
    assert row["fall"] / norm.isf(row["p_fall"]) == pytest.approx(np.std(falls), rel=0.12)
    assert row["fall"] - row["fall_low"] == pytest.approx(1.96 * np.std(falls), rel=0.12)
    # The upper end is on the logit scale.
    area, spread = row["adjusted_auc"], 1.96 * np.std(falls)
    lowest = expit(logit(area) - spread / area / (1 - area))
    assert row["fall_high"] - row["fall"] == pytest.approx(area - lowest, rel=0.12)


def test_copies_of_a_recording_add_no_evidence():
    frame = cohort(label=0.4, age=1)
    copied = pd.concat([frame, *[frame[frame["truth"] == 1]] * 4], ignore_index=True)
    once, often = verdict(frame), verdict(copied)
    for name in ("n", "auc", "adjusted_auc", "low", "n_effective"):
        assert often[name] == pytest.approx(once[name], rel=0.02), name
    assert norm.isf(often["p_beyond"]) == pytest.approx(norm.isf(once["p_beyond"]), rel=0.1)


def test_an_age_that_is_missing_is_no_way_round_the_adjustment():
    frame = cohort(1000, age=3)
    frame.loc[::2, "age"] = np.nan
    row = verdict(frame)
    assert (row["n"], row["n_missing"], row["verdict"]) == (500, 500, "not shown")


@pytest.mark.parametrize("other", ["gender", "site"])
def test_an_interaction_is_adjusted_for(other):
    frame, rng = cohort(600), np.random.default_rng(5)
    product = (frame["age"] - 52) / 19 * np.where(frame[other].isin(["f", "a"]), 1, -1)
    frame["truth"] = (rng.random(600) < expit(1.5 * product)).astype(int)
    frame["score"] += 2 * product
    assert verdict(frame, ["age"])["verdict"] == "holds"
    assert verdict(frame)["verdict"] == "not shown"


@pytest.mark.parametrize("column", ["age", "site"])
def test_classes_that_never_meet_cannot_be_separated(column):
    frame = cohort(label=3)
    frame[column] = (
        frame["age"] / 4 + 40 * frame["truth"] if column == "age" else frame["truth"].map(str)
    )
    row = verdict(frame)
    assert row["verdict"] == "cannot be separated"
    assert row["n_effective"] < 5


def test_too_small_a_cohort_says_how_many_would_do():
    row = verdict(cohort(40, label=3), ["age"])
    assert row["verdict"] == "cannot be separated"
    assert verdict(cohort(2 * row["n_needed"], label=3), ["age"])["verdict"] == "holds"


def test_cross_validated_scores_have_the_overall_auc_and_a_wider_interval():
    frame = cohort(label=1)
    folded = frame.assign(fold=frame.index % 5)
    plain, row = verdict(frame), verdict(folded)
    overall = performance_table(folded).set_index("metric")
    assert row["auc"] == pytest.approx(overall.at["auc", "value"])
    assert row["high"] - row["low"] > 1.3 * (plain["high"] - plain["low"])
    assert row["p_beyond"] > plain["p_beyond"]


def test_the_best_of_several_models_needs_more_evidence():
    frame = cohort(label=0.4)
    alone, best = (adjusted_table(frame, frame[["age"]], best_of=n).iloc[-1] for n in (1, 50))
    assert best["p_beyond"] == pytest.approx(50 * alone["p_beyond"])


def test_the_overlap_counts_everyone_and_gives_both_classes_the_same_weight():
    frame = cohort()
    sums = overlap_table(frame, frame[CONFOUNDS]).groupby("truth")[["n", "weight"]].sum()
    assert list(sums["n"]) == list(np.bincount(frame["truth"]))
    assert sums["weight"][0] == pytest.approx(sums["weight"][1], rel=1e-4)


def test_a_small_fall_is_no_worse_word_and_one_that_may_be_large_is():
    small = verdict(cohort(3000, label=2.6, age=0.2))
    assert 0 < small["fall_low"] < small["fall_high"] < 0.04
    assert small["verdict"] == "holds"
    unsure = verdict(cohort(130, label=1.2, age=0.15, seed=2), ["age"])
    assert unsure["fall_low"] < 0 < 0.25 * (unsure["auc"] - 0.5) < unsure["fall_high"]
    assert unsure["verdict"] == "holds in part"


def test_older_patients_who_are_more_ill_are_not_blamed_on_age():
    frame = cohort(1500)
    frame["score"] += frame["truth"] * (1.2 + (frame["age"] - 52) / 19)
    row = verdict(frame)
    assert row["fall"] > 0.25 * (row["auc"] - 0.5) > row["owed_high"]
    assert row["verdict"] == "holds"


@pytest.mark.parametrize("folded", [False, True])
def test_the_word_and_the_interval_never_disagree(folded):
    frames = (cohort(200, label=0.5, seed=seed) for seed in range(25))
    frames = (frame.assign(fold=frame.index % 5) if folded else frame for frame in frames)
    rows = pd.DataFrame(adjusted_row(frame, frame[["age"]], 1, best_of=2) for frame in frames)
    works = rows["verdict"].str.startswith("holds")
    assert 0 < works.sum() < len(rows)
    assert list(works) == list(rows["low"] > 0.5) == list(rows["p_beyond"] < 0.025)


@pytest.mark.parametrize(
    "bands",
    [
        lambda age: pd.cut(age, 2, labels=["young", "old"]).rename("age_group"),
        lambda age: pd.cut(age, 3, labels=["20-41", "42-62", "63-85"]).rename("cohort"),
        lambda age: age // 30 * 30,
    ],
)
def test_bands_too_wide_to_tell_give_no_verdict_unless_the_score_ignores_them(bands):
    hears_age, clean = cohort(1500, age=9), cohort(1500, label=1.5)
    row = adjusted_row(hears_age, (column := bands(hears_age["age"])).to_frame(), 1)
    assert row["adjusted_auc"] > 0.54
    assert (row["verdict"], row["too_coarse"]) == ("cannot be separated", column.name)
    assert adjusted_row(clean, bands(clean["age"]).to_frame(), 1)["verdict"] == "holds"


def test_bands_cost_nothing_beside_the_number_itself():
    frame = cohort(1000, label=1.5, age=1)
    frame["age_group"] = np.where(frame["age"] > 52, "old", "young")
    both, alone = verdict(frame, ["age", "age_group"]), verdict(frame, ["age"])
    assert both["low"] == pytest.approx(alone["low"], abs=0.01)


def test_an_interaction_is_found_among_many_confounds_and_idle_ones_cost_little():
    frame, rng = cohort(600), np.random.default_rng(5)
    idle = pd.DataFrame(rng.normal(size=(600, 5)), columns=[*"vwxyz"])
    product = (frame["age"] - 52) / 19 * np.where(frame["gender"] == "f", 1, -1)
    frame["truth"] = (rng.random(600) < expit(1.5 * product)).astype(int)
    frame = frame.assign(score=frame["score"] + 2 * product).join(idle)
    row = verdict(frame, [*idle, *CONFOUNDS])
    assert row["verdict"] == "not shown"
    assert row["n_effective"] > 0.8 * verdict(frame)["n_effective"]


def test_a_category_of_thousands_is_refused():
    frame = cohort().assign(site=lambda f: f["speaker"].astype(str))
    with pytest.raises(UnusableTable, match="'site' has 400 different values"):
        verdict(frame)
