from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests

from hearing import false_alarms, heard, named_first, scores_by, synthetic_people
from voxaudit.errors import Skipped
from voxaudit.evaluation.hears import hears
from voxaudit.features.clinical import MEASURES
from voxaudit.report.answers.hears import hears_answer
from voxaudit.stats.hears import hears_table

OUTCOMES = pytest.mark.parametrize("numeric", [False, True], ids=["label", "score"])


def cohort(count=200, seed=0):
    """Half of the score's gap between the classes comes by way of jitter."""
    rng = np.random.default_rng(seed)
    truth, gender = np.arange(count) % 2, rng.choice(["f", "m"], count)
    jitter, other, noise = rng.normal(size=(3, count))
    rows = pd.DataFrame({"truth": truth, "gender": gender, "jitter": jitter + truth})
    rows["shimmer"] = rows["jitter"] + 0.6 * other
    rows["pitch"] = rng.normal(size=count) + 3 * (gender == "f")
    rows["score"] = rows["jitter"] + truth + (gender == "f") + noise
    names = [f"r{n}" for n in range(count)]
    return rows.assign(predicted=1 * (rows["score"] > 1), speaker=names, recording=names)


def table_of(rows):
    measures = rows[["pitch", "shimmer", "jitter"]]
    return hears_table(rows, measures, rows[["gender"]]).set_index("measure")


def test_the_figures_equal_plain_regressions_of_ranks():
    rows = cohort()
    table, ranks = table_of(rows), rows.rank(pct=True).assign(**rows[["truth", "gender"]])
    lead = roc_auc_score(rows["truth"], rows["score"]) - 0.5
    gaps = ranks.groupby("truth")[[*table.index]].mean().diff().iloc[1]
    for name in table.index:
        left = [smf.ols(f"{v} ~ truth * gender", ranks).fit().resid for v in ("score", name)]
        slope = smf.ols(f"score ~ {name} + truth * gender", ranks).fit().params[name]
        assert table.at[name, "r"] == pytest.approx(np.corrcoef(left)[0, 1])
        assert table.at[name, "share"] == pytest.approx(slope * gaps[name] / lead)
    slopes = smf.ols("score ~ pitch + shimmer + jitter + truth * gender", ranks).fit().params
    assert table["all_share"].tolist() == pytest.approx([slopes[gaps.index] @ gaps / lead] * 3)
    assert table["p"].tolist() == pytest.approx(multipletests(table["p_alone"], method="holm")[1])


def test_it_groups_what_moves_together_and_does_not_take_gender_for_pitch():
    table = table_of(cohort())
    assert table["group"].to_dict() == {"jitter": "jitter", "shimmer": "jitter", "pitch": "pitch"}
    assert table["follows"].tolist() == [True, True, False]
    assert table.at["jitter", "share_low"] < 0.5 < table.at["jitter", "share_high"]


def test_the_intervals_cover_what_a_huge_cohort_gives():
    true, covered = table_of(cohort(50_000)).loc["jitter"], []
    for seed in range(1, 81):
        row = table_of(cohort(100, seed)).loc["jitter"]
        ends = {"r": ("low", "high"), "share": ("share_low", "share_high")}
        covered.append([row[low] < true[name] < row[high] for name, (low, high) in ends.items()])
    assert np.mean(covered, axis=0).min() >= 0.9


def test_more_rows_of_the_same_speakers_add_no_certainty():
    rows = cohort()
    more = pd.concat([rows, *[rows[:50]] * 4], ignore_index=True)
    pd.testing.assert_frame_equal(table_of(more), table_of(rows))


@OUTCOMES
def test_a_model_of_one_measure_owes_it_everything(numeric):
    rng = np.random.default_rng(0)
    people = synthetic_people(200, rng, numeric)
    first = heard(people, scores_by(people, "cpps", 0, rng), rng).iloc[0]
    assert (first["measure"], first["follows"]) == ("cpps", True)
    assert first[["r", "share", "all_share"]].tolist() == pytest.approx([-1, 1, 1], abs=0.05)


@OUTCOMES
def test_a_planted_cause_is_named_first_and_none_is_made_up(numeric):
    draw = partial(synthetic_people, numeric=numeric)
    assert named_first(draw, 60, 12, [*MEASURES], 0) >= 0.9
    assert false_alarms(draw, 100, 40) <= 0.05


def test_gaps_cost_only_their_own_rows():
    rows = cohort()
    holed = rows.assign(shimmer=rows["shimmer"][:120], pitch=rows["pitch"][:8])
    table = table_of(holed)
    assert table["n"].to_dict() == {"jitter": 200, "shimmer": 120}
    assert table.at["shimmer", "r"] == pytest.approx(table_of(rows[:120]).at["shimmer", "r"])


def test_a_model_that_does_not_work_has_no_shares():
    rows = cohort()
    table = table_of(rows.assign(score=rows["jitter"] - rows["truth"]))
    assert table.at["jitter", "follows"]
    assert table.filter(like="share").isna().all(axis=None)
    assert not table_of(rows.assign(score=0.5))["follows"].any()


def test_the_answer_names_only_what_was_held_equal():
    rows = cohort()
    known = rows.set_index("recording", drop=False)
    people = known[["gender"]].assign(age=pd.Series(50.0, known.index[:20]))
    answer = hears_answer(hears(rows, known[["pitch", "shimmer", "jitter"]], people))
    assert answer.verdict == "Its score follows jitter."
    assert answer.details[0].startswith("Among people of the same class and gender, its score ris")
    assert "also follows shimmer" in answer.details[1]
    assert "is not shown to follow" in hears_answer(hears(rows, known[["pitch"]], people)).verdict
    assert hears(rows, known[["jitter"]], people[[]])["alike_in"].item() == "class"
    with pytest.raises(Skipped, match="too few speakers"):
        hears(rows[:12], known[["jitter"]], people)
