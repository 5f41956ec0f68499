"""The first answer of `voxaudit evaluate`, on synthetic tables whose model is known."""

import shlex

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from voxaudit import evaluate_predictions
from voxaudit.cli import main
from voxaudit.errors import InputError
from voxaudit.report.cells import auc_estimate
from voxaudit.tables import read_table

COUNT = 500
pytestmark = pytest.mark.usefixtures("unrendered")


def cohort(count=COUNT):
    rng = np.random.default_rng(4)
    people = {"speaker": range(count), "age": rng.integers(20, 86, count)}
    people |= {"gender": rng.choice([*"FM"], count), "truth": rng.integers(2, size=count)}
    return pd.DataFrame(people), rng


def written(folder, table, odds, threshold=0.0):
    table.assign(score=expit(odds), predicted=1 * (odds > threshold)).to_csv(
        path := folder / "predictions.csv", index=False
    )
    return path


def answer(folder, *given, **options):
    found = evaluate_predictions(written(folder, *given), folder / "out", **options)
    first = found.answers[0]
    return first.verdict, " ".join([first.details[0], *first.limits]), found.tables


def test_a_column_that_nobody_named_leaves_it_undecided_and_the_advice_settles_it(tmp_path):
    table, rng = cohort()
    trait = rng.random(COUNT) < 0.2 + 0.6 * table["truth"]
    table = table.assign(**{"first wave": np.where(trait, "A", "B"), "idle": rng.random(COUNT)})
    verdict, text, tables = answer(tmp_path, table, 3 * trait + rng.normal(size=COUNT) - 1.5)
    assert verdict == "Undecided, because of first wave."
    assert tables["adjusted"]["verdict"].iloc[-1] == "undecided"
    assert "Recording conditions were not tested." in text
    advice = [part.split("”")[0] for part in text.split("“")[-2:]]
    for options, expected in zip(advice, ["holds", "not shown"], strict=True):
        command = ["evaluate", str(tmp_path / "predictions.csv"), "--out", str(tmp_path / "out")]
        assert main([*command, *shlex.split(options)]) == 0
        assert read_table(tmp_path / "out/adjusted.tsv")["verdict"].iloc[-1] == expected


def test_a_weak_model_at_one_site_with_a_useless_threshold_says_all_that(tmp_path):
    table, rng = cohort(1500)
    table["Clinical Site"] = rng.choice(["north", "south", "east"], 1500)
    odds = 1.5 * (table["truth"] - 0.5) * (table["Clinical Site"] == "north")
    verdict, text, tables = answer(tmp_path, table, odds + rng.normal(size=1500), -2.5)
    assert verdict == (
        "Holds, but not equally at every site, and it is too weak to use, and its threshold is "
        "useless."
    )
    assert f"{tables['sites'].set_index('site').at['north', 'auc']:.2f} at north" in text
    assert "the sites differ (p < 0.001)" in text
    assert "clinical site" in set(tables["gaps"]["attribute"])


def test_an_age_that_is_given_in_two_bands_gives_no_verdict(tmp_path):
    table, rng = cohort(1000)
    z = (table["age"] - 52) / 19
    table["truth"] = 1 * (rng.random(1000) < expit(1.5 * z))
    verdict, text, _ = answer(tmp_path, table.assign(age=np.where(z > 0, "53-85", "20-52")), 2 * z)
    assert verdict == "Cannot be separated."
    assert text.startswith("The bands of age group are too wide to tell.")


def test_a_site_for_every_other_row_is_refused_by_name(tmp_path):
    table, rng = cohort(5000)
    with pytest.raises(InputError, match=r"predictions\.csv.*`site` has 2465 different values"):
        answer(tmp_path, table.assign(site=table.index % 2465), rng.normal(size=5000))


def test_a_limit_just_above_chance_is_not_printed_as_chance():
    row = pd.Series({"value": 0.6, "low": 0.5004, "high": 0.7})
    assert auc_estimate(row) == "0.60 (95% interval 0.5004 to 0.70)"
