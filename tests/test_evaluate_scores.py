"""`voxaudit evaluate` on a table of estimates, and the config of a score."""

import audmetric
import numpy as np
import pandas as pd
import pytest

from reports import check_pages, pages_in
from voxaudit import InputError, evaluate_predictions, read_predictions
from voxaudit.audit.design import check_design
from voxaudit.cli import main
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT

pytestmark = pytest.mark.usefixtures("unrendered")


def estimates(n=160):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"speaker": range(n), "age": rng.integers(50, 90, n)})
    rows = rows.assign(gender=rng.choice([*"fm"], n), ill=np.arange(n) % 2)
    rows["truth"] = (28 - 6 * rows["ill"] - 0.1 * rows["age"] + rng.normal(0, 3, n)).round()
    return rows.assign(predicted=(5 + 0.7 * rows["truth"] + rng.normal(0, 1.5, n)).round(3))


def evaluated(rows, folder, **options):
    rows.to_csv(folder / "mine.csv", index=False)
    return evaluate_predictions(folder / "mine.csv", folder / "out", **options)


@pytest.mark.parametrize(
    "names", [("truth", "predicted"), ("y_true", "y_pred"), ("truth", "score")]
)
def test_a_truth_of_many_numbers_is_a_score(names, tmp_path):
    rows = estimates()
    found = evaluated(
        rows.rename(columns=dict(zip(["truth", "predicted"], names, strict=True))), tmp_path
    )
    expected = audmetric.concordance_cc(rows["truth"], rows["predicted"])
    assert found.tables["agreement"]["value"][0] == pytest.approx(expected)
    assert found.answers[0].verdict == "Holds."
    assert {"report.html", "agreement.tsv", "agreement.png"} < {
        path.name for path in (tmp_path / "out").iterdir()
    }
    assert not list((tmp_path / "out").rglob("*.parquet"))
    check_pages(pages_in(tmp_path / "out"))
    assert (
        read_predictions(tmp_path / "mine.csv")["predicted"].tolist() == rows["predicted"].tolist()
    )


def test_a_model_of_age_is_not_shown_to_work(tmp_path):
    found = evaluated(estimates(400).assign(predicted=lambda t: 25 - t["age"] / 10), tmp_path)
    assert found.tables["agreement"].set_index("metric").at["spearman", "low"] > 0
    assert found.answers[0].verdict == "Not shown."


@pytest.mark.parametrize(
    ("hears", "says"), [("truth", "tracks severity"), ("ill", "only tell them")]
)
def test_a_label_shows_whether_it_tracks_severity(hears, says, tmp_path):
    rows = estimates()
    if hears == "ill":
        rows["predicted"] = 21 - 6 * rows["ill"] + np.random.default_rng(1).normal(size=160)
    assert says in " ".join(evaluated(rows, tmp_path, label="ill").answers[0].details)


def test_a_group_that_is_overrated_is_named_the_right_way_round(tmp_path):
    rows = estimates().assign(predicted=lambda t: t["predicted"] + 2 * t["gender"].eq("m"))
    answer = evaluated(rows, tmp_path).answers[-2]
    assert answer.verdict == "Its errors depend on gender."
    assert "higher by 2." in answer.details[0] or "higher by 1." in answer.details[0]
    assert "for men than for women" in answer.details[0]


def test_estimates_on_another_scale_come_no_closer_than_the_mean(tmp_path):
    found = evaluated(estimates().assign(predicted=lambda t: t["predicted"] + 15), tmp_path)
    assert found.answers[0].verdict.endswith("not shown to come closer than guessing the mean.")


def test_a_few_grades_are_a_score_only_if_the_user_says_so(tmp_path):
    rows = estimates().assign(
        truth=lambda t: t["truth"] // 8, predicted=lambda t: t["predicted"] // 8
    )
    with pytest.raises(InputError, match="--as-score"):
        evaluated(rows, tmp_path)
    assert (
        main(["evaluate", str(tmp_path / "mine.csv"), "--as-score", "--out", str(tmp_path / "out")])
        == 0
    )
    found = pd.read_csv(tmp_path / "out/agreement.tsv", sep="\t").set_index("metric")["value"]
    assert found["mae"] == pytest.approx((rows["truth"] - rows["predicted"]).abs().mean())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(predicted=t["ill"]), "--positive"),
        (lambda t: t.assign(predicted=t["predicted"] / 40), "--positive"),
        (lambda t: t.assign(truth=t["truth"].mask(t.index == 5, -999)), "row 7.*missing value"),
        (lambda t: t.assign(predicted=t["predicted"].mask(t.index == 5)), "row 7.*missing"),
    ],
)
def test_what_is_no_estimate_of_a_score_is_refused(change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        evaluated(change(estimates()), tmp_path)


def audit_of(**keys):
    corpus = {"format": "manifest", "path": "people.csv", "target": "mmse"}
    schema = load_schema(ROOT / "workflow/schemas")
    audit = resolve_config({"audit": {"corpus": corpus, **keys}}, schema)["audit"]
    check_design(audit)
    return audit


def test_a_score_takes_ridge_by_default():
    assert audit_of()["classifiers"] == ["ridge"]


@pytest.mark.parametrize(
    "keys",
    [
        {"classifiers": ["logistic"]},
        {"replication": True},
        {"dataset_configs": ["matched"]},
        {"mitigation": {"methods": ["reweighting"]}},
        {"prevalence": 0.1},
        {"external": {"other": {"format": "manifest", "path": "b.csv", "label": "ill"}}},
    ],
)
def test_what_needs_a_label_is_refused_for_a_score(keys):
    with pytest.raises(InputError, match=next(iter(keys))):
        audit_of(**keys)
