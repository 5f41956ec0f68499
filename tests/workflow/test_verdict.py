"""A corpus whose voices hold only age, through Snakemake to its report."""

import re

import numpy as np
import pandas as pd
import pytest

from corpus_fixtures import small_audit, write_manifest
from reports import Page, pages_in, text_of
from voxaudit.cli import main
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
COUNT = 120


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Odd rows sound dull. They are the older, and more often `ill`."""
    folder, rng = tmp_path_factory.mktemp("verdict"), np.random.default_rng(3)
    manifest = write_manifest(folder / "corpus", COUNT)
    table = pd.read_csv(manifest)
    old = table["ill"]
    table["age"] = 40 + 30 * old + rng.integers(10, size=COUNT)
    table["ill"] = np.where(np.arange(COUNT) // 4 % 5 == 0, 1 - old, old)
    table["MMSE"] = np.where(table["ill"], rng.integers(10, 24, COUNT), np.nan)
    table.to_csv(manifest, index=False)
    config = small_audit(
        manifest, features=["mfcc", "egemaps"], classifiers=["logistic"], seeds=[0]
    )
    config["audit"] |= {"severity": "MMSE", "prevalence": 0.05, "cross_validation": {"repeats": 1}}
    config["audit"]["mitigation"] = {"methods": ["reweighting"]}
    run_snakemake(folder, config)
    return folder, config


def table(folder, name):
    return read_table(folder / f"results/audit/tables/{name}.tsv")


def text(folder):
    return text_of(folder / "results")


def test_a_model_that_hears_only_age_beats_chance_and_does_not_hold(project):
    folder, _ = project
    overall = table(folder, "overall").query("headline").set_index("metric")
    assert overall.at["auc", "above_chance"]
    adjusted = table(folder, "adjusted").set_index("confound")
    assert list(adjusted.index) == ["age", "gender", "recording", "all"]
    assert list(adjusted["verdict"][["age", "gender", "all"]]) == [
        "not shown",
        "holds",
        "not shown",
    ]
    assert adjusted.at["all", "auc"] == pytest.approx(overall.at["auc", "value"])
    sentence = "Not shown. It is not shown to work beyond age, gender and recording conditions"
    assert f"Does it work? {sentence}" in text(folder)


def test_the_audio_is_measured_and_the_scale_is_a_symptom(project):
    folder, _ = project
    conditions = read_table(folder / "results/audit/conditions.tsv")
    assert (len(conditions), set(conditions["sample_rate"])) == (COUNT, {16_000})
    assert table(folder, "quality")["n"].sum() == COUNT
    assert table(folder, "other_columns")["not_tried"].tolist() == ["it is named as a symptom"]
    assert "With length, level and pausing alike too" in text(folder)
    assert "Recording conditions were not tested" not in text(folder)


def test_the_page_says_a_finding_once_and_speaks_of_no_other_study(project):
    page, main = text(project[0]), Page(pages_in(project[0] / "results")["report.html"]).text
    assert len(re.findall(r"Patients average \d\d years and controls \d\d", main)) == 1
    assert "Confounds that were not measured remain." in main
    assert "a prevalence of 5%" in main
    assert not re.findall(
        r"(?i)pitt|depress|imbalanced|the paper|beforehand|Table (?:III|V)\b", page
    )


def test_every_answer_and_table_describes_the_one_headline(project):
    folder, _ = project
    rows = read_table(folder / "results/audit/headline.tsv")
    found = rows["predicted"][rows["truth"] == 1].mean()
    assert table(folder, "clinical")["value"][0] == pytest.approx(found)
    assert table(folder, "confusion")["right"][1] == pytest.approx(found)
    severity = table(folder, "severity")
    assert np.average(severity["value"], weights=severity["n"]) == pytest.approx(found)
    uar = table(folder, "overall").query("headline and metric == 'uar'")["value"].item()
    assert table(folder, "shortcuts")["model_uar"].dropna().to_numpy() == pytest.approx(uar)
    assert table(folder, "headline_mitigation")["before"][0] == pytest.approx(uar)
    assert set(table(folder, "gaps").query("headline")["classifier"]) == {"nested"}
    picked = table(folder, "choices").query("picked")["feature"].item()
    assert picked in set(table(folder, "privacy")["feature"])
    assert set(table(folder, "table4_subgroups")["classifier"]) == {"logistic"}


def test_latex_tables_have_their_own_labels_and_no_number(project):
    source = "".join(p.read_text() for p in (project[0] / "results/audit/tables").glob("*.tex"))
    labels = re.findall(r"\\label\{(.*?)\}", source)
    assert (
        len(labels) == len(set(labels)) == source.count("\\caption") - source.count("(continued)")
    )
    assert "tab:audit-table2_performance" in labels
    assert not re.search(r"\\caption\{[^}]*Table [IV\d]", source)


def test_the_commands_take_the_results_folder(project, tmp_path):
    results = project[0] / "results"
    assert main(["evaluate", str(results), "--out", str(tmp_path)]) == 0
    pd.testing.assert_frame_equal(
        read_table(tmp_path / "adjusted.tsv"), table(project[0], "adjusted")
    )
    for name in ("severity", "clinical", "quality", "delivery"):  # by the run's own settings
        ours, theirs = read_table(tmp_path / f"{name}.tsv"), table(project[0], name)
        if name == "clinical":  # the other threshold is fitted on the training folds
            theirs = theirs[theirs["threshold"] == "own"]
        pd.testing.assert_frame_equal(ours, theirs[list(ours)])
    cell = "/".join(table(project[0], "cross_validation").iloc[0, :3])
    assert (
        main(["compare", str(results), str(results), "--model-b", cell, "--out", str(tmp_path)])
        == 0
    )
    compared, overall = read_table(tmp_path / "comparison.tsv"), table(project[0], "overall")
    adjusted = table(project[0], "adjusted")["adjusted_auc"].iloc[-1]
    assert compared["value_a"].iloc[-1] == pytest.approx(adjusted)
    compared = compared[:-1]
    assert [*compared["value_b"], *compared["value_a"]] == pytest.approx(list(overall["value"]))
    assert main(["evaluate", str(results), "--out", str(results)]) == 1


def test_matching_fits_only_the_new_cohort_and_takes_the_accuracy_away(project):
    folder, config = project
    config["audit"]["dataset_configs"] = ["imbalanced", "matched"]
    targets = [f"results/audit/tables/{name}.tsv" for name in ("matched", "table2_performance")]
    jobs = run_snakemake(folder, config, *targets).jobs
    assert (jobs["extract_baseline"], jobs["audit_trials"], jobs["cross_validate"]) == (0, 2, 1)
    smd = table(folder, "balance").query("attribute == 'age'").set_index("dataset_config")["smd"]
    assert abs(smd["matched"]) <= 0.1 < 1 < smd["imbalanced"]
    aucs = table(folder, "matched").query("metric == 'auc'")
    assert list(aucs["above_chance"]) == [True, False]


def test_an_unknown_confound_is_refused_by_check(project):
    folder, config = project
    wrong = config | {"audit": config["audit"] | {"confounds": ["agee"]}}
    output = run_snakemake(folder, wrong, "check", succeeds=False).output
    assert "confounds: there is no column `agee`; did you mean `age`?" in output
    assert "Traceback" not in output
