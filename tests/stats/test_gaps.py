import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, true_negative_rate, true_positive_rate
from scipy.stats import fisher_exact, permutation_test
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_effectsize

from stats.synthetic import by_metric, counted, scored
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.permutation import holm
from voxaudit.stats.verdicts import FOUND, NOT_FOUND, TOO_FEW


def test_values_match_fairlearn_and_scikit_learn_for_every_pair():
    frame = scored(shift=0.5).assign(score=lambda f: f["score"].round(1))  # with ties
    rates = {
        "sensitivity": true_positive_rate,
        "specificity": true_negative_rate,
        "uar": balanced_accuracy_score,
    }
    expected = MetricFrame(
        metrics=rates, y_true=frame.truth, y_pred=frame.predicted, sensitive_features=frame.site
    ).by_group
    expected["auc"] = {s: roc_auc_score(f.truth, f.score) for s, f in frame.groupby("site")}
    table = gap_table(frame, "site")
    assert list(table.group_a + table.group_b) == ["xy"] * 4 + ["xz"] * 4 + ["yz"] * 4
    for row in table.itertuples():
        a, b = expected.loc[[row.group_a, row.group_b], row.metric]
        assert (row.value_a, row.value_b, row.gap) == pytest.approx((a, b, a - b))
    assert table.p_holm.to_numpy() == pytest.approx(multipletests(table.p, method="holm")[1])


@pytest.mark.parametrize("counts", [(34, 39, 35, 51), (10, 10, 58, 80), (3, 9, 40, 50)])
def test_one_row_a_speaker_gives_newcombes_interval_and_fishers_test(counts):
    hits_a, n_a, hits_b, n_b = counts
    frame = counted(a=(1, 1, hits_a, n_a), b=(1, 1, hits_b, n_b))
    row = by_metric(gap_table(frame, "group", permutations=200_000)).loc["specificity"]
    assert (row.n_a, row.n_b) == (n_a, n_b)
    newcombe = confint_proportions_2indep(*counts, method="newcomb")
    assert (row.low, row.high) == pytest.approx(newcombe)
    cells = [[hits_a, n_a - hits_a], [hits_b, n_b - hits_b]]
    tail = min(fisher_exact(cells, side).pvalue for side in ("less", "greater"))
    assert row.p == pytest.approx(2 * tail, rel=0.1)


def test_repeated_predictions_match_scipys_permutation_of_speakers():
    rng = np.random.default_rng(1)
    speaker = np.repeat(np.arange(60), 5)
    correct = rng.random(300) < rng.beta(np.where(np.arange(60) < 30, 3, 2), 1)[speaker]
    frame = pd.DataFrame(
        {"speaker": speaker, "truth": 1, "predicted": correct, "group": speaker >= 30}
    )
    expected = permutation_test(
        correct.reshape(2, 30, 5).mean(axis=2),
        lambda a, b, axis: a.mean(axis) - b.mean(axis),
        n_resamples=20_000,
        rng=rng,
    )
    row = gap_table(frame, "group", permutations=40_000).iloc[0]
    assert row.p == pytest.approx(expected.pvalue, abs=0.015)


def test_copying_or_reordering_rows_adds_no_evidence():
    frame = scored(shift=0.6)
    copies = pd.concat([frame] * 7).sample(frac=1, random_state=0)
    once = gap_table(frame, "gender")
    pd.testing.assert_frame_equal(gap_table(copies, "gender"), once)
    assert (gap_table(copies.drop(columns="speaker"), "gender").n_a == 7 * once.n_a).all()


def test_a_talkative_speaker_weighs_no_more_than_another():
    frame = scored()
    uneven = pd.concat([frame, *[frame.head(3)] * 50])
    columns = ["n_a", "n_b", "gap", "low", "high"]
    expected = gap_table(frame, "gender")[columns]
    pd.testing.assert_frame_equal(gap_table(uneven, "gender")[columns], expected)


def test_a_speaker_counts_in_each_class_and_group_where_they_have_rows():
    rows = [("p", "young", 0, 0), ("p", "old", 1, 1), ("p", "old", 1, 0), ("p", "old", 0, 1)]
    rows += [("q", "young", 1, 1), ("r", "old", 1, 1)]
    frame = pd.DataFrame(rows, columns=["speaker", "age", "truth", "predicted"])
    table = by_metric(gap_table(frame, "age"))[["n_a", "n_b", "value_a", "value_b"]]
    assert table.to_numpy().tolist() == [[2, 1, 0.75, 1], [1, 1, 0, 1], [2, 2, 0.375, 1]]


def test_speakers_heard_in_both_groups_are_compared_with_themselves():
    studio = counted(studio=(60, 100, 5, 5))
    phone = counted(phone=(48, 100, 5, 5))  # the same speakers, 12 of whom are now missed
    both = pd.concat([studio, phone])
    paired = gap_table(both, "group").iloc[0]
    strangers = gap_table(both.drop(columns="speaker"), "group").iloc[0]
    assert paired.p < 0.01 < 0.05 < strangers.p
    assert strangers.low < paired.low < paired.high < 0 < strangers.high


def test_a_small_group_heard_once_is_not_flagged_for_varying_more():
    # At a true rate of 0.8, ten right out of ten happens in one cohort out of nine.
    once = counted(once=(10, 10, 0, 0))
    often = pd.DataFrame({"speaker": np.repeat(np.arange(100, 180), 5), "group": "often"})
    often = often.assign(truth=1, predicted=np.random.default_rng(0).random(400) < 0.8)
    assert gap_table(pd.concat([once, often]), "group").p[0] > 0.05


def test_the_auc_gap_ignores_a_shift_in_one_groups_scores():
    frame = scored()
    shifted = frame.assign(score=frame.score + 3 * (frame.gender == "female"))
    pd.testing.assert_frame_equal(gap_table(shifted, "gender"), gap_table(frame, "gender"))


def test_categoricals_keep_their_order_and_show_an_empty_level():
    frame = scored()
    order = pd.CategoricalDtype(["male", "female", "other"])
    table = gap_table(frame.astype({"gender": order}), "gender")
    assert (table.group_a[0], table.group_b[0]) == ("male", "female")
    assert table.gap[:4].to_numpy() == pytest.approx(-gap_table(frame, "gender").gap.to_numpy())
    empty = table[4:]
    assert (empty.n_b == 0).all() and (empty.verdict == TOO_FEW).all() and empty.p.isna().all()
    assert (table.family_size == 4).all()


def test_missing_values_leave_only_their_own_attribute():
    frame = scored()
    frame["ward"] = np.where(frame.index < 30, np.nan, frame.index % 2)
    table = gap_table(frame, ["ward", "gender"])
    columns = ["n_a", "n_b", "gap", "low", "high", "p"]
    pd.testing.assert_frame_equal(table[:4][columns], gap_table(frame[30:], "ward")[columns])
    assert (table.group_a[0], table.group_b[0]) == ("0", "1")
    assert list(table.n_missing) == [30] * 4 + [0] * 4
    assert table.n_a[7] + table.n_b[7] == 200


def test_an_intersection_is_the_combined_column():
    frame = scored()
    frame.loc[:9, "site"] = None
    table = gap_table(frame, "gender*site", permutations=400)
    combined = frame.assign(both=frame.gender + " × " + frame.site)
    expected = gap_table(combined, "both", permutations=400).assign(attribute="gender*site")
    pd.testing.assert_frame_equal(table, expected)
    assert len(table) == 15 * 4


@pytest.mark.parametrize("value", ["same", None])
def test_an_attribute_with_nothing_to_compare_says_so(value):
    table = gap_table(scored().assign(site=value), "site")
    assert list(table.verdict) == [TOO_FEW] * 4


def test_verdicts_depend_on_the_size_of_the_class_that_a_metric_needs():
    frame = counted(a=(40, 50, 8, 10), b=(40, 50, 64, 80))
    assert list(gap_table(frame, "group").verdict) == [NOT_FOUND, TOO_FEW, TOO_FEW]
    frame = counted(a=(0, 4, 1, 10), b=(50, 50, 75, 80))
    table = gap_table(frame, "group")
    assert list(table.verdict) == [TOO_FEW, FOUND, TOO_FEW]
    assert list(table.p.isna()) == [True, False, True]


def test_the_primary_contrast_is_its_own_family():
    table = gap_table(scored(shift=0.5), ["gender", "site"], primary=("gender", "specificity"))
    primary, rest = table.iloc[1], table.drop(index=1)
    assert (primary.family, primary.family_size, primary.p_holm) == ("primary", 1, primary.p)
    assert set(zip(rest.family, rest.family_size, strict=True)) == {("secondary", 15)}
    assert rest.p_holm.to_numpy() == pytest.approx(multipletests(rest.p, method="holm")[1])


def test_the_detectable_gap_has_80_percent_power():
    table = gap_table(counted(a=(64, 83, 9, 9), b=(64, 83, 9, 9)), "group")
    for column, alpha in (("detectable", 0.05), ("detectable_holm", 0.05 / 3)):
        half = table[column][0] / 2
        effect = proportion_effectsize(64 / 83 + half, 64 / 83 - half)
        assert NormalIndPower().power(effect, 83, alpha) == pytest.approx(0.8, abs=0.03)


def test_holm_can_reject_in_a_family_of_800():
    frame = scored(120, separation=(0, 6))
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.integers(0, 2, (120, 199))).add_prefix("noise")
    table = gap_table(frame.join(noise), ["gender", *noise], permutations=2500)
    assert (table.family_size == 800).all()
    assert set(table.attribute[table.verdict == FOUND]) == {"gender"}


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"truth": 2}, {}, "'truth' holds 2"),
        ({"predicted": np.nan}, {}, "'predicted' holds nan"),
        ({"predicted": "yes"}, {}, "'predicted' holds 'yes'"),
        ({"speaker": None}, {}, "'speaker' has an empty cell"),
        ({"score": lambda f: f.score.mask(f.index == 3)}, {}, "'score' has a cell"),
        ({}, {"by": "gender*height"}, "no column 'height'"),
        ({}, {"by": "score"}, "more than 100 groups"),
        ({}, {"primary": ("site", "auc")}, "primary contrast"),
        ({"score": np.nan}, {"primary": ("gender", "auc")}, "primary contrast"),
    ],
)
def test_unusable_tables_are_refused_with_the_cause(change, options, message):
    with pytest.raises(UnusableTable, match=message):
        gap_table(scored().assign(**change), **{"by": "gender", **options})


@pytest.mark.parametrize("count", [1, 2, 7, 50])
def test_holms_correction_is_statsmodels_to_the_bit_and_counts_no_test_not_made(count):
    p = (np.random.default_rng(count).random(count) ** 4).round(3)  # with ties and zeros
    adjusted = holm(np.r_[np.nan, p])
    np.testing.assert_array_equal(adjusted, np.r_[np.nan, multipletests(p, method="holm")[1]])
    assert np.isnan(holm(np.full(count, np.nan))).all()
    assert holm(p[:0]).size == 0
