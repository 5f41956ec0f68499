"""The paper's tables against fairlearn, scikit-learn and scipy."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, true_negative_rate, true_positive_rate
from scipy.stats import ttest_rel
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from voxaudit.audit.paper import performance, published
from voxaudit.audit.paper.subgroups import subgroup_table
from voxaudit.audit.paper.tables import performance_table
from voxaudit.audit.predictions import audited
from voxaudit.corpora.attributes import attribute_table
from voxaudit.errors import InputError, Skipped
from voxaudit.tables.columns import select

KEYS = {"task": "ci", "dataset_config": "gender_balanced", "classifier": "svm"}
UNFITTED = {"ci": {}}


def invent_cell(feature="mfcc", layer="all", effect=1.0):
    """Five splits of 100 people. Even numbers are positive; from 80 up they are `remaining`."""
    parts = []
    for seed in range(5):
        people = np.append(np.random.default_rng(seed).permutation(80)[:40], range(80, 100))
        truth = 1 - people % 2
        score = np.random.default_rng([seed, int(10 * effect)]).normal(effect * (truth - 0.5))
        rows = {"recording": people.astype(str), "truth": truth, "score": score.round(1)}
        rows |= {"predicted": (score > 0) * 1, "set": np.where(people < 80, "test", "remaining")}
        parts.append(pd.DataFrame(rows).assign(seed=seed, feature=feature, layer=layer, **KEYS))
    return pd.concat(parts, ignore_index=True)


def uars(rows):
    return [balanced_accuracy_score(s["truth"], s["predicted"]) for _, s in rows.groupby("seed")]


def attributes(names, **columns):
    table = pd.DataFrame(columns).rename(index=str)
    return attribute_table(table, names, "ci", 65)[0]


def test_table_ii_has_the_best_rows_with_population_sds_and_stars():
    cells = {("mfcc", "all"): 1.0, ("egemaps", "all"): 0.1}
    cells |= {("wav2vec2", "1"): 0.0, ("wav2vec2", "2"): 4.0, ("wav2vec2", "3"): 1.1}
    rows = pd.concat([invent_cell(*cell, effect) for cell, effect in cells.items()])
    scores = performance.split_scores(performance.evaluations(rows, {}))
    table = performance_table("Table II", scores, UNFITTED, pitt=True)

    ours = select(table, source="ours", evaluation="test").set_index(["feature", "layer"])
    assert list(ours.index) == [cell for cell in cells if cell != ("wav2vec2", "1")]
    best, baseline = (
        uars(select(rows, set="test", **k)) for k in ({"layer": "2"}, {"feature": "mfcc"})
    )
    row = ours.loc["wav2vec2", "2"]
    assert (row["uar"], row["uar_sd"]) == pytest.approx((100 * np.mean(best), 100 * np.std(best)))
    assert row["p"] == pytest.approx(ttest_rel(best, baseline).pvalue)
    assert list(ours["star"]) == [False, False, True, False]
    rest = select(table, source="ours", evaluation="train_bal_test_rem", layer="2").iloc[0]
    assert (rest["n"], rest["uar"]) == pytest.approx(
        (60, 100 * np.mean(uars(select(rows, layer="2"))))
    )
    assert select(table, source="published")["uar"].max() == 80.56

    chosen = audited([], performance.summarise(scores), "ci", "nested").iloc[0]
    assert list(chosen) == ["wav2vec2", "2", "svm", "chosen after the fact"]
    with pytest.raises(Skipped, match="two labels"):
        performance_table("Table III", scores, UNFITTED, pitt=False)


def test_cross_condition_scores_test_rows_against_the_other_label():
    rows = invent_cell(effect=3)
    other = pd.Series(np.arange(70) // 2 % 2).rename(index=str)
    scores = performance.split_scores(performance.evaluations(rows, {"ci": other}))
    known = select(rows, set="test").assign(truth=rows["recording"].map(other)).dropna()
    table = performance_table("Table V", scores, UNFITTED, pitt=True)
    assert select(table, source="ours")["uar"].item() == pytest.approx(100 * np.mean(uars(known)))


def test_subgroup_rates_equal_fairlearn_and_the_test_equals_scipy():
    rows, groups = (
        invent_cell(),
        attributes(["gender"], gender=np.resize(["female"] * 3 + ["male"] * 2, 100)),
    )
    gender = groups["gender"][rows["recording"]].to_numpy()
    table = subgroup_table(rows, groups).set_index(["statistic", "group"])

    def by_group(chosen):
        metrics = {"sensitivity": true_positive_rate, "specificity": true_negative_rate}
        truth, predicted = rows["truth"][chosen], rows["predicted"][chosen]
        return MetricFrame(
            metrics=metrics, y_true=truth, y_pred=predicted, sensitive_features=gender[chosen]
        ).by_group

    pooled, splits = by_group(rows["seed"] >= 0), [by_group(rows["seed"] == s) for s in range(5)]
    for group in ("male", "female"):
        part = rows[gender == group]
        assert table.at[("auc", group), "value"] == pytest.approx(
            roc_auc_score(part["truth"], part["score"])
        )
        assert table.at[("sensitivity", group), "n"] == part["truth"].sum()
        for rate in pooled:
            assert table.at[(rate, group), "value"] == pytest.approx(100 * pooled[rate][group])
    male, female = ([split["specificity"][g] for split in splits] for g in ("male", "female"))
    assert table.at[("specificity_gap", "male"), "p"] == pytest.approx(
        ttest_rel(male, female).pvalue
    )


def test_the_papers_rates_give_its_deltas_and_gaps():
    correct = {("male", 0): 86, ("male", 1): 76, ("female", 0): 68, ("female", 1): 83}
    rows = pd.DataFrame(
        [(g, t, t if i < n else 1 - t) for (g, t), n in correct.items() for i in range(100)],
        columns=["gender", "truth", "predicted"],
    )
    rows = rows.assign(
        recording=rows.index.astype(str), score=0, seed=0, feature="f", layer="l", **KEYS
    )
    table = subgroup_table(rows, attributes(["gender"], gender=rows["gender"]))
    values = table.set_index(["statistic", "group"])["value"].round(9)
    assert list(values["delta"].items()) == [("male", 10), ("female", -15)]
    assert (values["specificity_gap", "male"], values["sensitivity_gap", "male"]) == (18, -7)


def test_a_rate_with_nobody_in_it_is_missing():
    groups = attributes(["depression"], depression=np.resize(["1", "0", "0", None], 100))
    table = subgroup_table(invent_cell(), groups).set_index(["statistic", "group"])
    assert table.at[("specificity", "depressed"), "n"] == 0
    for key in [(s, "depressed") for s in ("specificity", "delta", "auc")] + [
        ("specificity_gap", "not depressed")
    ]:
        assert np.isnan(table.at[key, "value"])


def test_attributes_follow_the_papers_order_and_intersect():
    table = attributes(
        ["age_group", "Gender*age_group", "depression"],
        age=[66, 65.9, None],
        gender=["female", "male", "male"],
    )
    assert list(table) == ["age_group", "Gender*age_group"]
    assert list(table["age_group"].cat.codes) == [1, 0, -1]
    assert list(table["Gender*age_group"].dropna()) == ["female, over 65", "male, 65 or under"]
    with pytest.raises(InputError, match="no column `sight`; did you mean `site`"):
        attributes(["sight"], site=["a", "b"])


def test_the_published_figures_agree_with_each_other():
    """A slip in copying them would break one of these sums."""
    scores = published.published_scores(
        ["ci", "depression", "depression_all"], ["test", "train_bal_test_rem", "cross_condition"]
    )
    assert len(scores) == 32
    apart = (scores["uar"] - scores[["sensitivity", "specificity"]].mean(axis=1)).abs() > 0.015
    assert list(scores["uar"][apart]) == [57.89]  # the paper's own: its two rates give 58.89
    counts = (
        published.published_composition()
        .groupby(["attribute", "dataset_config"], sort=False)["n"]
        .sum()
    )
    for attribute in ("recordings", "age_group", "severity"):
        assert list(counts[attribute]) == [229, 180, 156]
    for lines in published.SUBGROUP_RATES.values():
        sp_a, se_a, d_a, sp_b, se_b, d_b, d_sp, d_se = np.array(
            [line.replace("*", "").split() for row in lines for line in row], dtype=int
        ).T
        np.testing.assert_array_equal(
            [d_a, d_b, d_sp, d_se], [sp_a - se_a, sp_b - se_b, sp_a - sp_b, se_a - se_b]
        )


def test_missing_markers_and_case_make_no_groups_of_their_own():
    table = attributes(
        ["smoker", "depression"],
        smoker=["Yes", "n/a", "none", "yes"],
        depression=["0", "NA", "1", None],
    )
    assert list(table["smoker"].cat.codes) == [0, -1, 1, 0]
    assert list(table["depression"].dropna()) == ["not depressed", "depressed"]
