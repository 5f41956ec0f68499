"""What is refused or skipped before any long work, and Table I."""

import numpy as np
import pandas as pd
import pytest

from voxaudit.audit import plan as planning
from voxaudit.audit.cohorts import draw_cohorts, why_too_small
from voxaudit.audit.design import Task
from voxaudit.audit.paper.composition import composition
from voxaudit.audit.paper.grid import task_sides
from voxaudit.errors import InputError, Skipped

NAMES = [f"r{i}" for i in range(14)]
TABLE = pd.DataFrame(
    {"recording": NAMES, "speaker": NAMES, "ill": ["0", "1"] * 7, "age": np.arange(60.0, 74)}, NAMES
).assign(gender=["male"] * 4 + ["female"] * 10)
STUDY = {
    "corpus": {"format": "manifest", "label": "ill"},
    "replication": True,
    "fuse_tasks": True,
    "folds": 5,
    "dataset_configs": ["imbalanced", "gender_balanced"],
    "subgroups": ["gender", "depression"],
    "age_cutoff": 65,
    "split_by": "speaker",
    "mitigation": {"methods": []},
}


def plan(table, lacking=None, **changes):
    return planning.plan_audit(
        table, draw_cohorts(table, "ill", {}, 0), STUDY | changes, lacking or {}
    )


def test_a_cohort_that_cannot_be_drawn_is_skipped_with_its_reason():
    for table, reason in [(TABLE, "too small"), (TABLE.assign(gender=None), "needs a `gender`")]:
        refusal, problems = plan(table)
        assert refusal is None
        assert any(reason in problem.cause for problem in problems)
        assert "error" not in {problem.severity for problem in problems}
        given = table, draw_cohorts(table, "ill", {}, 0), "ill", Task("ill")
        assert sum(map(len, task_sides(*given, "imbalanced", "speaker", 0))) == 14
        with pytest.raises(Skipped, match=reason):
            task_sides(*given, "gender_balanced", "speaker", 0)
    assert "one class only" in plan(TABLE.assign(ill="1"))[0]


def test_without_the_replication_only_the_full_cohort_is_judged():
    assert "too small" in plan(TABLE, dataset_configs=["gender_balanced"])[0]
    refusal, problems = plan(TABLE, dataset_configs=["gender_balanced"], replication=False)
    assert refusal is None
    assert not any("gender_balanced" in problem.cause for problem in problems)


def members(table, dataset_config="imbalanced", pairs=7, task="ill", **changes):
    matched = pd.DataFrame({"dataset_config": "matched", "recording": NAMES[: 2 * pairs]})
    cohorts = pd.concat([draw_cohorts(table, "ill", {}, 0), matched])
    return planning.tested_members(table, cohorts, task, dataset_config, STUDY | changes)


def test_those_with_a_label_are_tested_and_have_a_site_only_if_sites_are_left_out():
    table = TABLE.assign(ill=TABLE["ill"].mask(TABLE.index == "r13"), site=[*"aabbccddeeffgg"])
    rows = members(table)
    assert list(rows["recording"]) == NAMES[:13]
    assert list(rows["truth"]) == [0, 1] * 6 + [0]
    assert "left_out" not in rows
    assert "".join(members(table, hold_out="site")["left_out"]) == "aabbccddeeffg"


def test_too_few_in_the_main_cohort_are_refused_and_in_any_other_skipped():
    with pytest.raises(InputError, match="too small"):
        members(TABLE[:6])
    with pytest.raises(Skipped, match="too small"):
        members(TABLE, "gender_balanced")
    pitt = {"corpus": {"format": "pitt"}}
    table = TABLE.assign(ci=TABLE["ill"], depression=[*"0011"] * 3 + [None] * 2)
    assert len(members(table, task="ci", **pitt)) == 14
    with pytest.raises(Skipped, match="depression/imbalanced"):
        members(table, task="depression", **pitt)


def test_a_side_cohort_with_fewer_in_a_class_than_folds_is_skipped():
    assert len(members(TABLE, "balanced", folds=7)) == 14
    with pytest.raises(Skipped, match="has 7 speakers, which is fewer than the folds"):
        members(TABLE, "balanced", folds=8)


def test_a_matched_cohort_needs_a_pair_for_each_fold():
    assert list(members(TABLE, "matched", pairs=5)["recording"]) == NAMES[:10]
    with pytest.raises(Skipped, match="only 4 patients have a control"):
        members(TABLE, "matched", pairs=4, folds=2)
    with pytest.raises(Skipped, match="only 5 patients have a control"):
        members(TABLE, "matched", pairs=5, folds=6)


def test_a_site_that_cannot_be_left_out_refuses_the_main_cohort_and_skips_any_other():
    table = TABLE.assign(site=["a"] * 8 + ["b"] * 6)
    with pytest.raises(InputError, match="hold_out: without a, 3 positive"):
        members(table, hold_out="site")
    with pytest.raises(Skipped, match="among the matched speakers, without a, 3 positive"):
        members(table, "matched", hold_out="site")
    with pytest.raises(Skipped, match="among the task's speakers, without a, 3 positive"):
        members(table, "balanced", hold_out="site")


def test_a_primary_contrast_that_the_corpus_lacks_is_refused():
    with pytest.raises(InputError, match="`depression` gives no subgroups"):
        plan(TABLE, primary_contrast={"attribute": "depression", "metric": "uar"})


def test_an_encoder_says_which_layers_it_lacks():
    _, problems = plan(TABLE, {"whisper": ["latent", "9"]})
    assert [p.cause for p in problems if "whisper lacks" in p.cause][-1].endswith(": latent, 9")


def test_a_before_and_after_design_is_told_how_to_stratify():
    paired = pd.DataFrame({"speaker": np.arange(40) // 2, "truth": np.arange(40) % 2})
    assert "list the other label first" in why_too_small(paired, "all")


def test_table_i_counts_and_averages_everyone():
    cohorts = draw_cohorts(TABLE, "ill", {}, 0)
    table = composition(TABLE, cohorts, ["imbalanced"], Task("ill"), TABLE[[]], pitt=False)
    ages = table[table["attribute"] == "age"].set_index(["truth", "gender"])
    assert list(ages["n"]) == [5, 2, 5, 2]
    assert list(ages["mean"]) == [69, 62, 68, 61]
    assert ages.at[(1, "female"), "sd"] == pytest.approx(np.std([65, 67, 69, 71, 73], ddof=1))
