"""The commands, on the adjusted comparison, risks in percent and leave-one-out scores."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from voxaudit.cli import main
from voxaudit.evaluation.parsing import outcomes
from voxaudit.evaluation.report import evaluate_predictions
from voxaudit.evaluation.sources import read_source
from voxaudit.report.answers.table import below_chance
from voxaudit.stats.adjusted import adjusted_row
from voxaudit.stats.clinical import decision_table
from voxaudit.stats.performance import one_class_folds
from voxaudit.tables import read_table

RNG = np.random.default_rng(0)
AGE = RNG.integers(20, 86, 300)
TRUTH = 1 * (RNG.random(300) < expit((AGE - 52) / 13))
VOICE = TRUTH - 0.5 + RNG.normal(size=300)


def model(score, **columns):
    people = {"speaker": [f"s{n}" for n in range(300)], "truth": TRUTH, **columns}
    return pd.DataFrame({**people, "score": score, "predicted": 1 * (score >= 0)})


def compare(folder, a, b, *options):
    for name, frame in (("a", a), ("b", b)):
        frame.to_csv(folder / f"{name}.csv", index=False)
    return main(["compare", f"{folder}/a.csv", f"{folder}/b.csv", "--out", f"{folder}/o", *options])


@pytest.mark.parametrize("side", ["both", "a", "b"])
def test_compare_adjusts_for_an_age_that_either_table_gives(tmp_path, capsys, side):
    a, b = model(VOICE + (AGE - 52) / 40, age=AGE), model(VOICE, age=AGE)[::-1]
    own = [adjusted_row(rows, rows[["age"]], shuffles=1)["adjusted_auc"] for rows in (a, b)]
    a, b = a.drop(columns=["age"] * (side == "b")), b.drop(columns=["age"] * (side == "a"))
    assert compare(tmp_path, a.assign(device="studio"), b.assign(device="phone")) == 0
    table = read_table(tmp_path / "o/comparison.tsv").set_index("metric")
    assert table.loc["adjusted_auc", ["value_a", "value_b"]].tolist() == pytest.approx(own)
    assert table["p_holm"].min() == pytest.approx(5 * table["p"].min())
    assert table.at["auc", "p_holm"] < 0.05 < table.at["adjusted_auc", "p"]
    assert "allows for age, on 300 speakers" in capsys.readouterr().out


def test_compare_takes_each_visits_own_age_from_the_other_table(tmp_path):
    b = model(VOICE, recording=range(300)).assign(speaker=np.arange(300) // 2)
    assert compare(tmp_path, b.assign(years=AGE), b[::-1], "--adjust", "years") == 0
    row = read_table(tmp_path / "o/comparison.tsv").iloc[-1]
    assert (row["metric"], row["n"]) == ("adjusted_auc", 150)
    assert row["difference"] == pytest.approx(0, abs=1e-6)


def test_compare_says_why_it_did_not_adjust_and_refuses_a_wrong_name(tmp_path, capsys):
    assert compare(tmp_path, model(VOICE), model(VOICE), "--adjust", "agee") == 1
    assert "no column `agee`" in capsys.readouterr().err
    assert compare(tmp_path, model(VOICE), model(VOICE)) == 0
    printed = capsys.readouterr().out
    assert "these 4 comparisons, the models are not shown to differ" in printed
    assert "Neither table has a confound" in printed


@pytest.mark.usefixtures("unrendered")
def test_risks_in_percent_give_the_decision_curve_of_the_same_risks(tmp_path):
    risks = expit(VOICE).round(1)
    frame = model(risks).assign(predicted=1 * (risks >= 0.5))
    frame.assign(score=100 * risks).to_csv(tmp_path / "p.csv", index=False)
    found = evaluate_predictions(tmp_path / "p.csv", tmp_path / "out")
    expected = decision_table(frame.assign(risk=risks))["net_benefit"].tolist()
    assert found.tables["decision_curve"]["net_benefit"].tolist() == pytest.approx(expected)
    assert "read as risks in percent" in " ".join(found.summary.split())

    frame.assign(score=[f"{risk:.0%}" for risk in risks]).to_csv(tmp_path / "p.csv", index=False)
    assert outcomes(read_source(tmp_path / "p.csv"))["score"].tolist() == risks.tolist()


@pytest.mark.usefixtures("unrendered")
def test_leave_one_out_scores_below_chance_are_not_to_be_negated(tmp_path):
    others_share = (TRUTH.sum() - TRUTH) / 299
    model(others_share - TRUTH.mean(), fold=range(300)).to_csv(tmp_path / "p.csv", index=False)
    first = " ".join(evaluate_predictions(tmp_path / "p.csv", tmp_path / "out").answers[0].details)
    assert "Leave-one-out cross-validation does this to a model with no signal" in first
    assert "negate" not in first


def test_only_folds_that_hold_both_classes_rule_leave_one_out_out():
    frames = model(-VOICE), model(-VOICE, fold=np.arange(300) % 5)
    unknown, stratified = (below_chance(one_class_folds(frame)) for frame in frames)
    assert ("Leave-one-out" in unknown, "negate" in unknown) == (True, False)
    assert ("Leave-one-out" in stratified, "negate" in stratified) == (False, True)
