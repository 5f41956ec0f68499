"""Single rules, on the cases in which one table gives back what another withholds."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from voxaudit.audit import checks
from voxaudit.audit.cohorts import draw_cohorts, matched_cohort
from voxaudit.audit.design import Task
from voxaudit.audit.paper.composition import composition
from voxaudit.audit.paper.published import beside, published_composition
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.confounds import confound_values, demographics, named_column, site_values
from voxaudit.evaluation import verdict
from voxaudit.evaluation.evaluate import evaluate
from voxaudit.publish.audit_rules import audit_rules, coarse_densities
from voxaudit.publish.curves import wide_bins
from voxaudit.publish.people import people_of, share_people
from voxaudit.publish.withholding import nusd_rules, shared_rules, without_groups
from voxaudit.report.answers import Answer, for_whom
from voxaudit.report.answers.elsewhere import with_other_sites
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import crosstab, quality_table
from voxaudit.stats.adjusted import adjusted_table
from voxaudit.stats.clinical import reliability_table
from voxaudit.tables import read_table, write_table


def corpus(count=80):
    number = np.arange(count)
    columns = {
        "speaker": [f"s{n}" for n in number],
        "ill": number % 2,
        "age": 55.0 + number // 4 % 20,
    }
    columns["gender"] = np.where(number // 2 % 2, "male", "female")
    return pd.DataFrame(columns, [f"r{n}" for n in number]).assign(recording=lambda t: t.index)


def conditions(listed):
    """Only the recording of one patient, r1, is clipped."""
    odd = listed["recording"] == "r1"
    measures = {"clipping": odd * 0.1, "snr_db": 30.0, "bandwidth": 8000}
    return listed[["recording"]].assign(**measures, stands_out=odd.map({True: "clipped"}))


class Study:
    """An SVM's results on `listed`, with the audit's rules for them."""

    def __init__(self, listed, subgroups=("gender",), severity=None, seed=0, pitt=False):
        self.listed, self.label = listed, "ill"
        self.labelled = labelled = listed.dropna(subset="ill").assign(truth=lambda t: t["ill"] * 1)
        rows = labelled[["recording", "speaker", "truth"]].astype({"truth": int})
        score = np.random.default_rng(seed).normal(rows["truth"] - 0.5)
        self.rows = rows = rows.reset_index(drop=True).assign(
            score=score, predicted=1 * (score > 0), risk=1 / (1 + np.exp(-score)), feature="f"
        )
        predictions = rows.assign(headline=True, probability=False)
        self.attributes = groups = attribute_table(listed, subgroups, "ill", 65)[0]
        self.confounds = confounds = confound_values(listed, None, "ill")
        self.suspects = suspects = labelled[["age"]].join(groups)
        graded = named_column(listed, severity, "ill", "") if severity else None
        self.tables = evaluate(predictions, groups, None, severity=graded)
        drawn = draw_cohorts(listed, "ill", {}, 0)
        self.cohorts = pd.concat([drawn, matched_cohort(listed, "ill", confounds)])
        self.sites = sites = site_values(listed, "ill")
        people = people_of(labelled, groups, suspects, confounds, rows, graded, sites, 5)
        self.people, self.conditions = people, conditions(listed)
        columns = confounds, confounds, demographics(listed, "ill"), self.conditions, suspects
        shared = shared_rules(people, predictions, rows, rows, *columns, graded, None, lambda t: t)
        grid = rows.assign(task="ill", dataset_config="imbalanced", seed=0, set="test")
        given = listed, self.cohorts, groups, confounds, grid, "ill", "ill", pitt
        self.rules = audit_rules(shared, people, *given)

    def shown(self, name, table=None):
        return self.rules[name](self.tables[name] if table is None else table)

    def table1(self, cohorts=("imbalanced",), pitt=False):
        given = self.listed, self.cohorts, cohorts, Task("ill"), self.attributes
        table = beside(composition(*given, pitt=pitt), published_composition() if pitt else None)
        return self.shown("table1_cohorts", table)


@pytest.mark.parametrize("seed", range(8))
def test_bins_of_risk_less_fifths_of_risk_leave_nobody_or_five(seed):
    study = Study(corpus(200), seed=seed)
    fifths = study.shown("reliability", reliability_table(study.rows)).query("band != 'all'")
    bins = study.shown("calibration_curves").groupby("bin")["n"].agg(["sum", "size"])
    assert len(fifths) == 5
    assert len(bins)
    whole = (bins["size"].reindex(range(5)) == 2).cummin()
    below = bins["sum"].reindex(range(5))[whole].cumsum().to_numpy()
    left = np.abs(below[:, None] - fifths["n"].cumsum().to_numpy())
    assert not ((left > 0) & (left < 5)).any()


def test_a_gap_at_equal_severity_goes_if_one_person_has_no_severity():
    listed = corpus().assign(cdr=lambda t: (t["ill"] * (1 + np.arange(80) // 4 % 2)).astype(str))
    assert "specificity" in set(Study(listed, severity="cdr").shown("gaps_by_severity")["metric"])
    listed.loc["r2", "cdr"] = None
    assert set(Study(listed, severity="cdr").shown("gaps_by_severity")["metric"]) == {"sensitivity"}


def test_the_number_with_an_age_does_not_give_back_a_small_age_group():
    listed = corpus()
    listed.loc[listed["ill"] == 1, "age"] = 60.0
    listed.loc["r3", "age"] = 83
    listed.loc[["r1", "r5", "r7", "r9", "r11", "r13"], "age"] = np.nan
    study = Study(listed, ["age_group"])
    counts = study.shown("confound_counts", crosstab(study.labelled, study.suspects))
    assert counts["attribute"].tolist() == ["age"]
    assert set(study.shown("subgroups")["metric"]) == {"specificity"}


def test_one_missing_age_takes_the_raw_auc_of_the_others_and_leaves_the_verdict():
    listed = corpus()
    listed.loc["r3", "age"] = np.nan
    study = Study(listed)
    table = adjusted_table(study.rows, study.confounds.reset_index(drop=True), shuffles=10)
    shown = study.shown("adjusted", table).set_index("confound")
    assert shown["auc"].isna().to_dict() == {"age": True, "gender": False, "all": True}
    assert shown["verdict"].tolist() == table["verdict"].tolist()


def test_a_small_site_is_not_named_and_cannot_be_solved_for():
    study = Study(corpus(100).assign(site=np.repeat(["large", "middling", "tiny"], [60, 34, 6])))
    table = verdict.sites(study.rows, study.sites)
    shown = study.shown("sites", table)
    assert table["p_differ"].notna().all()
    assert (list(shown["site"]), shown["p_differ"].count()) == (["large"], 0)
    assert shown["differ"].item() == table["differ"][0]


def test_the_class_of_the_one_clipped_recording_is_withheld():
    study = Study(corpus())
    table = quality_table(study.conditions, study.labelled[["truth"]].astype(int))
    assert list(table["n_clipped"]) == [0, 1]
    shown = study.shown("quality", table)
    assert list(shown["n"]) == [40, 40]
    assert shown[["n_clipped", "n_stand_out"]].isna().all(axis=None)


def test_a_balanced_cohort_that_leaves_one_person_out_is_withheld():
    table = Study(corpus(81)).table1(["imbalanced", "balanced"]).query("attribute == 'age'")
    known = table.groupby(["dataset_config", "truth"])["mean"].count()
    assert known.to_dict() == {
        ("imbalanced", 0): 2, ("imbalanced", 1): 2, ("balanced", 0): 0, ("balanced", 1): 2
    }  # fmt: skip


def test_table_i_names_no_rare_group_of_someone_without_a_label():
    listed = corpus().assign(site=np.where(np.arange(80) // 4 % 2, "a", "b"))
    listed.loc["r3", ["site", "gender", "ill"]] = ["rare", "nonbinary", np.nan]
    table = Study(listed, ["site"]).table1()
    assert {*table["group"].dropna(), *table["gender"]} == {"a", "b", "female", "male"}


def test_the_published_rows_of_table_i_stay_whatever_the_subgroups():
    listed = corpus().assign(mmse=np.arange(80) % 30, hamd=np.arange(80) % 15)
    listed = listed.assign(ci=listed["ill"], depression=1 * (listed["hamd"] > 7))
    published = Study(listed, pitt=True).table1(pitt=True).query("source == 'published'")
    assert "depression" in set(published["attribute"])
    assert published["n"].notna().all()


def test_matching_that_finds_no_pair_still_has_its_balance():
    study = Study(corpus().assign(site=lambda t: np.where(t["ill"], "a", "b")))
    table = checks.balance_table(study.listed, study.cohorts, "ill", study.confounds)
    assert study.shown("balance", table).equals(table)


def test_each_bar_of_a_histogram_holds_five_speakers_and_marks_no_extreme():
    rows = Study(corpus(120)).rows
    inside, finest = (rows["truth"] == 1).to_numpy(), np.linspace(-6, 6, 25)
    edges = wide_bins(5, rows, [inside], finest)(inside)
    assert len(edges) > 5
    assert np.histogram(rows["score"][inside], edges)[0].min() >= 5


def results(folder, tables, **withheld):
    for name, table in tables.items():
        write_table(table, Path(folder, f"{name}.tsv"))
    return Results("audit", {}, "ill", True, [*folder.glob("*.tsv")], [], **withheld)


def test_the_answers_say_what_they_do_not_cover(tmp_path):
    skipped = pd.DataFrame({"skipped": ["no"]})
    tables = Study(corpus()).tables | {"gaps_by_severity": skipped, "retest": skipped}
    model = tables["overall"].iloc[0]
    whole = for_whom(results(tmp_path, tables), model)
    assert whole.verdict.startswith("No gap was detected")
    less = results(tmp_path, tables, withheld=["gaps"], withheld_gaps=1, withheld_corpora=["b"])
    assert for_whom(less, model).verdict == "A gap was found, which this copy withholds."
    assert with_other_sites(Answer("Holds.", [""]), less).verdict == "Holds. Withheld on b."
    assert less.tested_elsewhere() == ["b"]


@pytest.mark.parametrize("attacked", [3, 20])
def test_an_attack_on_too_few_goes_from_every_table_that_repeats_it(attacked):
    study = Study(corpus().assign(split=np.where(np.arange(80) < 40, "train", "dev")))
    privacy = study.shown("privacy", pd.DataFrame({"speakers": [attacked], "value": 0.5}))
    encoders = pd.DataFrame({"aspect": ["accuracy", "leakage"], "attribute": None})
    table2 = pd.DataFrame({"source": ["ours", "published"], "f1_avg": 0.7, "sid_paper": 0.5})
    table2 = nusd_rules({}, study.people)["table2"](table2.assign(sid_skipped=None))
    kept = attacked >= 5
    assert len(privacy) == kept
    assert ("leakage" in set(study.shown("encoders", encoders)["aspect"])) == kept
    assert table2["sid_paper"].notna().tolist() == [kept, True]
    assert table2["f1_avg"].notna().all()


@pytest.mark.parametrize(("speakers", "drawn"), [(24, False), (400, True)])
def test_figure_4_has_no_bars_where_they_would_hide_that_the_classes_are_apart(speakers, drawn):
    study = Study(corpus(speakers))
    keys = dict.fromkeys(["dataset_config", "feature", "layer"], "x") | {"classifier": "svm"}
    rows = study.rows.assign(score=lambda t: t["score"] + 4 * t["truth"], **keys)
    rates = pd.DataFrame({"group": ["female", "male"], "attribute": "gender", "value": 1.0})
    rates = rates.assign(statistic="auc", **keys)
    ((_, figure),) = coarse_densities(rows, study.attributes, rates, "ill", 5)
    assert [bool(panel.patches) for panel in figure.axes] == [drawn] * 2
    assert [bool(panel.texts) for panel in figure.axes] == [not drawn] * 2


def test_a_second_study_of_the_same_people_gives_no_mean_to_subtract():
    first, second = Study(corpus()), Study(corpus()[:-1])

    def years(study, rules):
        if "confound_counts" not in rules:
            return np.nan
        table = rules["confound_counts"](crosstab(study.labelled, study.suspects))
        ages = table[table["attribute"] == "age"].iloc[0]
        return sum(ages[f"n_{side}"] * ages[f"mean_{side}"] for side in ("negative", "positive"))

    everyone = years(first, first.rules)
    assert everyone - years(second, second.rules) == pytest.approx(corpus()["age"].iloc[-1])
    rules = without_groups(second.rules)
    assert np.isnan(everyone - years(second, rules))
    assert {"subgroups", "gaps", "overlap", "severity"}.isdisjoint(rules)
    assert rules["overall"](second.tables["overall"]).equals(second.tables["overall"])


@pytest.mark.parametrize(
    ("speaker", "age", "audio", "shared"),
    [("303", 70, "new", True), ("other", None, "old", True), ("303", None, "new", False)],
)
def test_people_are_known_again_by_their_audio_or_by_more_than_an_id(speaker, age, audio, shared):
    def read(speaker, age, audio):
        people = {"speaker": [speaker], "gender": ["male"], "age": [age]}
        return {"recordings": people, "audio": {"r": {"digest": audio}}}

    assert share_people(read(speaker, age, audio), [read("303", 70.0, "old")]) == shared


def test_a_tiny_negative_number_is_still_a_number_once_its_table_is_copied_as_text(tmp_path):
    numbers = pd.DataFrame({"share": [-1.9e-05, -0.5, -np.inf], "name": ["-1e5+A1", "-x", "=1"]})
    write_table(numbers, tmp_path / "whole.tsv")
    write_table(read_table(tmp_path / "whole.tsv", text=True), tmp_path / "copy.tsv")
    assert read_table(tmp_path / "copy.tsv").to_dict() == numbers.to_dict()
    assert "\t'-1e5+A1" in (tmp_path / "copy.tsv").read_text(encoding="utf-8")
