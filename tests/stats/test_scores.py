"""The statistics of a score, against independent libraries and plain arithmetic."""

import audmetric
import numpy as np
import pandas as pd
import pingouin
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import scores as simulation
from voxaudit.stats.agreement import agreement_table, perturbation_table
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.folds import score_folds
from voxaudit.stats.partial import partial_row, partial_table
from voxaudit.stats.score_checks import band_table, baseline_table, relation_table, site_table
from voxaudit.stats.score_gaps import gap_table, group_table
from voxaudit.stats.unnamed import trial_table
from voxaudit.stats.within import change_table


def cohort(n=300, seed=0):
    rng = np.random.default_rng(seed)
    people = pd.DataFrame({"speaker": range(n), "age": rng.normal(60, 10, n)})
    people["gender"] = rng.choice(["female", "male"], n)
    truth = 0.5 * people["age"] + 10 * people["gender"].eq("male") + rng.normal(0, 8, n)
    return people.assign(truth=truth.round(), predicted=20 + 0.5 * truth + rng.normal(0, 4, n))


def values(table, column="value"):
    return table.set_index("metric")[column]


def test_the_measures_equal_audmetrics_and_scipys():
    rows = cohort()
    truth, predicted = rows["truth"], rows["predicted"]
    assert values(agreement_table(rows)).to_dict() == pytest.approx(
        {
            "ccc": audmetric.concordance_cc(truth, predicted),
            "rmse": audmetric.mean_squared_error(truth, predicted) ** 0.5,
            "mae": audmetric.mean_absolute_error(truth, predicted),
            "spearman": stats.spearmanr(truth, predicted).statistic,
        }
    )


def test_a_speaker_counts_once_however_many_rows_they_have():
    rows = cohort(60)
    again = pd.concat([rows, *[rows[:5]] * 30]).sample(frac=1, random_state=0)
    pd.testing.assert_frame_equal(agreement_table(again), agreement_table(rows))


def test_a_correlations_interval_is_about_scipys():
    rows = cohort(150)
    found = agreement_table(rows, ("r",)).iloc[0]
    expected = stats.pearsonr(rows["truth"], rows["predicted"]).confidence_interval()
    assert [found["low"], found["high"]] == pytest.approx([*expected], abs=0.02)


def test_a_constant_estimate_has_no_correlation_and_no_verdict():
    rows = cohort().assign(predicted=0.1)
    assert values(agreement_table(rows))[["ccc", "spearman"]].tolist() == [0, 0]
    assert partial_row(rows, rows[["age"]])["verdict"] == "not shown"


def test_an_empty_estimate_is_refused():
    with pytest.raises(UnusableTable, match="predicted"):
        agreement_table(cohort().assign(predicted=lambda t: t["predicted"].mask(t.index == 3)))


def test_the_adjusted_correlation_is_pingouins_partial_correlation():
    rows = cohort().assign(site=lambda t: (t["age"] // 15).astype(str))
    dummies = pd.get_dummies(rows[["gender", "site"]], drop_first=True, dtype=float)
    expected = pingouin.partial_corr(rows.join(dummies), "truth", "predicted", [*dummies])
    found = partial_table(rows, rows[["gender", "site"]]).iloc[-1]
    assert found["adjusted_r"] == pytest.approx(expected["r"].iloc[0])
    assert found["r"] == pytest.approx(rows["truth"].corr(rows["predicted"]))


@pytest.mark.parametrize(
    ("of_age", "of_truth", "verdict"),
    [(0, 1, "holds"), (1, 0, "not shown"), (1, 0.3, "holds in part")],
)
def test_the_verdict_follows_what_the_model_hears(of_age, of_truth, verdict):
    rows, noise = cohort(600), np.random.default_rng(1).normal(0, 7, 600)
    rows["predicted"] = of_age * rows["age"] + of_truth * rows["truth"] + noise
    assert partial_row(rows, rows[["age", "gender"]])["verdict"] == verdict


def test_a_score_that_the_site_all_but_fixes_cannot_be_separated():
    rows = cohort(100).assign(site=lambda t: t["gender"])
    rows["truth"] += 50 * rows["site"].eq("male")
    found = partial_row(rows, rows[["site"]])
    assert (found["verdict"], found["low"] <= 0) == ("cannot be separated", True)


def test_an_unnamed_column_that_the_model_reads_overturns_the_verdict():
    rows = cohort().assign(predicted=lambda t: t["age"] + np.random.default_rng(2).normal(size=300))
    others = pd.DataFrame({"years": rows["age"], "idle": np.random.default_rng(3).normal(size=300)})
    found = trial_table(rows, rows[["gender"]], others).set_index("column")["overturns"]
    assert found.dropna().to_dict() == {"years": "alone"}


def test_shrinkage_alone_is_no_gap_though_the_sicker_group_looks_underrated():
    gap = gap_table(cohort(), "gender").set_index("metric").loc["bias"]
    assert gap["raw_gap"] > 3
    assert (gap["low"] < 0 < gap["high"], gap["verdict"]) == (True, "no gap detected")


def test_a_planted_bias_is_found_at_about_a_plain_regressions_size():
    rows = cohort()
    rows["predicted"] += 3 * rows["gender"].eq("female")
    fit = smf.ols("I(predicted - truth) ~ truth + gender", rows).fit()
    gap = gap_table(rows, "gender").set_index("metric").loc["bias"]
    assert gap["gap"] == pytest.approx(-fit.params["gender[T.male]"], abs=0.25)
    assert gap["verdict"] == "gap found"
    errors = (rows["predicted"] - rows["truth"]).groupby(rows["gender"]).mean()
    assert group_table(rows, "gender").query("metric == 'bias'")["value"].tolist() == pytest.approx(
        errors.tolist()
    )


def test_groups_whose_scores_do_not_overlap_are_not_compared():
    rows = cohort().assign(half=lambda t: np.where(t["truth"] > t["truth"].median(), "a", "b"))
    assert set(gap_table(rows, "half")["verdict"]) == {"too few to tell"}


def visits(slope, n=40, each=4):
    rng, rows = np.random.default_rng(0), cohort(n)
    rows = rows.loc[rows.index.repeat(each)].reset_index(drop=True)
    change = rng.normal(0, 5, len(rows))
    return rows.assign(
        truth=rows["truth"] + change,
        predicted=rows["predicted"] + slope * change + rng.normal(0, 2, len(rows)),
    )


def test_change_within_a_person_equals_pingouins_and_statsmodels():
    rows = visits(0.5)
    table, fit = change_table(rows), smf.ols("predicted ~ truth + C(speaker)", rows).fit()
    means, noise = rows.groupby("speaker").mean(numeric_only=True), (fit.ssr / 120) ** 0.5
    assert values(table).to_dict() == pytest.approx(
        {
            "between": means["truth"].corr(means["predicted"]),
            "within": pingouin.rm_corr(rows, "truth", "predicted", "speaker")["r"].iloc[0],
            "slope": fit.params["truth"],
            "noise": noise,
            "smallest_shift": 2.77181 * noise,
            "smallest_change": 2.77181 * noise / fit.params["truth"],
        },
        rel=1e-5,
    )
    assert values(table, "verdict")["within"] == "follows change"


def test_a_model_that_only_tells_people_apart_has_no_smallest_change():
    table = change_table(visits(0)).set_index("metric")
    assert table.at["between", "low"] > 0.3
    assert table.at["within", "verdict"] == "not shown to follow change"
    assert "smallest_change" not in table.index


def test_repeats_of_cross_validation_are_no_visits():
    rows = cohort(40)
    assert change_table(pd.concat([rows.assign(repeat=n, fold=0) for n in range(3)])).empty


def test_the_baselines_are_about_the_scores_sd_and_a_regressions_error():
    rows = cohort()
    table = baseline_table(rows, rows[["age", "gender"]]).query("metric == 'rmse'")
    fit = smf.ols("truth ~ age + gender", rows).fit()
    assert table["value"].tolist() == pytest.approx([rows["truth"].std(), fit.scale**0.5], rel=0.02)
    model = audmetric.mean_squared_error(rows["truth"], rows["predicted"]) ** 0.5
    assert table["gain"].tolist() == pytest.approx((table["value"] - model).tolist())


def test_a_site_where_the_model_fails_differs():
    rows = cohort().assign(site=lambda t: np.where(t.index < 100, "a", "b"))
    assert not site_table(rows, rows["site"])["differ"].any()
    rows.loc[:99, "predicted"] = np.random.default_rng(0).normal(size=100)
    assert site_table(rows, rows["site"])["differ"].all()


def test_bands_hold_everyone_and_columns_go_with_the_score_as_pandas_says():
    rows = cohort()
    bands = band_table(rows)
    assert np.average(bands["predicted"], weights=bands["n"]) == pytest.approx(
        rows["predicted"].mean()
    )
    idle = np.random.default_rng(5).normal(size=300)
    related = relation_table(rows, rows[["age", "gender"]].assign(idle=idle))
    expected = [rows["truth"].corr(rows["age"]), rows["truth"].corr(rows["gender"].eq("male"))]
    assert related["r"][:2].tolist() == pytest.approx(expected, abs=0.01)
    assert related["associated"].tolist() == [True, True, False]


def test_a_shift_under_a_perturbation_is_its_change_in_bias():
    rows = cohort()
    table = perturbation_table(rows, {"noise": rows.assign(predicted=rows["predicted"] + 2)})
    assert values(table, "change")[["bias", "spearman"]].tolist() == pytest.approx([2, 0])


def test_folds_keep_speakers_whole_and_span_the_scores():
    rows = visits(0, n=100)
    folds = score_folds(rows["speaker"], rows["truth"], repeats=2)
    assert sorted(np.concatenate([fold.test for fold in folds[:5]])) == list(range(400))
    for fold in folds:
        assert not set(rows["speaker"][fold.train]) & set(rows["speaker"][fold.test])
        assert rows["truth"][fold.test].mean() == pytest.approx(rows["truth"].mean(), abs=0.6)
    assert folds[0].test.tolist() != folds[5].test.tolist()


@pytest.mark.parametrize("name", ["only age, as a step", "only age, given in bands", "clean"])
def test_in_a_small_simulation_only_a_clean_model_passes(name):
    found = simulation.rates(name, 150, 12)
    assert found["passes"] >= 0.9 if name == "clean" else found["passes"] == 0


@pytest.mark.parametrize("column", ["task", "visit"])
def test_two_ratings_on_one_occasion_are_no_change_over_time(column):
    truth = np.random.default_rng(0).normal(size=120)
    rows = pd.DataFrame({"speaker": np.arange(120) // 2, "truth": truth, "predicted": truth / 2})
    rows["predicted"] += np.random.default_rng(1).normal(0, 0.1, 120)
    assert "follows change" in set(change_table(rows)["verdict"])
    assert change_table(rows.assign(**{column: [*"ab"] * 60 if column == "task" else "1"})).empty
