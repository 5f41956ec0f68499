import numpy as np
import pandas as pd

from voxaudit.report.answers import gaps_answer, leak_answer
from voxaudit.report.answers.nusd import judged_setting
from voxaudit.report.output import Display, number, write_displays
from voxaudit.stats.gaps import gap_table
from voxaudit.tables import read_table
from voxaudit.tables.results import store


def answer(count, missed):
    """`count` people of each class at each site; site b's model misses `missed` of its patients."""
    frame = pd.DataFrame({"site": np.repeat(["a", "b"], 2 * count)})
    frame["truth"] = frame["predicted"] = np.tile(np.repeat([0, 1], count), 2)
    frame.loc[len(frame) - missed :, "predicted"] = 0
    return gaps_answer(gap_table(frame, "site"))


def test_the_answer_names_the_worse_group_and_never_says_fair():
    assert answer(40, 25).verdict == "It misses more patients among speakers whose site is b."
    assert answer(40, 1).verdict.startswith("No gap was detected, which does not show")
    assert "points could have been missed" in answer(40, 1).details[0]
    assert answer(8, 1).verdict == "There are too few speakers to tell."


def test_every_form_of_a_synthetic_table_says_so(tmp_path):
    paths = [tmp_path / f"t.{suffix}" for suffix in ("tsv", "tex", "html")]
    tidy = pd.DataFrame({"source": ["ours", "published"], "uar": [1, 2]})
    store(tidy, paths[0], synthetic=True)
    write_displays([Display("A table.", tidy)], paths[1:], synthetic=True)
    assert list(read_table(paths[0])["data"]) == ["synthetic", "published"]
    assert all("Synthetic data" in (tmp_path / name).read_text() for name in ("t.tex", "t.html"))


def test_numbers_have_no_negative_zero_and_a_dash_when_missing():
    assert [number(v, 0, signed=True) for v in (-0.2, 3, -3, np.nan)] == ["0", "+3", "−3", "–"]


def test_privacy_is_judged_on_a_protected_model():
    rows = [("mel", "baseline"), *((m, s) for m in "ab" for s in ("baseline", "usd", "5"))]
    settings = pd.DataFrame(rows, columns=["model", "setting"])
    assert list(judged_setting(settings, ["mel", "b", "a"])) == ["b", "5"]
    assert list(judged_setting(settings[:1], ["mel"])) == ["mel", "baseline"]


def test_one_successful_attacker_is_enough_for_a_leak():
    def verdict(*successful):
        attacks = pd.DataFrame(index=["linear_probe", "nonlinear_probe", "verification", "gender"])
        attacks = attacks.assign(value=0.3, low=0.2, high=0.4, chance=0.1, speakers=10)
        attacks["verdict"] = np.where(attacks.index.isin(successful), "leaks", "not shown")
        return leak_answer(attacks.assign(shared_recording=0, gender_alone=0.1), "From x").verdict

    assert verdict("linear_probe") == "Yes, the speaker can be identified."
    assert verdict("verification", "gender") == "Yes, to an attacker who matches two samples."
    assert verdict("gender").startswith("It gives away their gender")
    assert verdict().startswith("No leak is shown")
