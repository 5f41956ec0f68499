"""`voxaudit evaluate` and `voxaudit compare`."""

import html
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import recall_score, roc_auc_score

from reports import Page, check_pages, pages_in, source_of
from voxaudit.cli import main
from voxaudit.evaluation.parsing import attributes, outcomes
from voxaudit.evaluation.sources import read_source
from voxaudit.stats.adjusted import adjusted_table
from voxaudit.tables import read_table, write_table
from workflows import ROOT

ODD = "<b>$x_{1}$"
MANUAL = (ROOT / "docs" / "your-model.md").read_text(encoding="utf-8")


def cohort(label=0.0, age=2.0, seed=0):
    rng, noise = np.random.default_rng(0), np.random.default_rng(seed + 1).normal(size=300)
    years = rng.integers(20, 86, 300)
    truth = 1 * (rng.random(300) < expit((years - 52) / 13))
    score = expit(label * (truth - 0.5) + age * (years - 52) / 19 + (noise if label else 0))
    frame = pd.DataFrame({"speaker": [f"s{n}" for n in range(300)], "truth": truth, "score": score})
    return frame.assign(predicted=1 * (score > 0.5), age=years, gender=rng.choice(["F", "M"], 300))


def run(folder, frame, *options, succeeds=True):
    frame.to_csv(folder / "predictions.csv", index=False)
    arguments = ["evaluate", str(folder / "predictions.csv"), "--out", str(folder / "out")]
    assert main([*arguments, *options]) == (not succeeds)
    return folder / "out"


def test_the_manuals_examples_catch_a_model_of_age_alone_without_torch(tmp_path):
    frame = cohort()
    frame.to_csv(tmp_path / "predictions.csv", index=False)
    arguments = re.search(r"^voxaudit (evaluate .*?) +#", MANUAL, re.M)[1].split()
    script = f"import sys; from voxaudit.cli import main; main({arguments})\n"
    script += "import shutil; shutil.copytree('evaluation', 'first')\n"
    script += re.search(r"```python\n(.*?)```", MANUAL, re.S)[1]
    script += "sys.exit(' '.join({'torch', 'snakemake'} & set(sys.modules)) or 0)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Does it work? Not shown.")
    assert "\nNot shown.\n" in done.stdout
    expected = adjusted_table(frame, frame[["age", "gender"]])
    ours = read_table(tmp_path / "first/adjusted.tsv")
    assert list(ours["confound"]) == ["age", "gender", "all"]
    assert list(ours["adjusted_auc"]) == pytest.approx(list(expected["adjusted_auc"]))
    assert ours["auc"][0] == pytest.approx(roc_auc_score(frame["truth"], frame["score"]))


def test_it_writes_all_that_gaps_does_and_a_report_whose_links_work(tmp_path):
    frame = cohort(2, 0).assign(site=[ODD, "b"] * 150, mmse=np.arange(300) % 17)
    by = ["--by", "Site", "--by", "age"]
    words = ["--condition", "<i>dysphonia</i>", "--task", "a sustained vowel"]
    out = run(tmp_path, frame, *by, "--severity", "MMSE", "--prevalence", "0.02", *words)
    assert (
        main(["gaps", str(tmp_path / "predictions.csv"), *by, "--out", str(tmp_path / "gaps")]) == 0
    )
    for file in (tmp_path / "gaps").glob("[!.]*"):
        if file.name != "diagnosis.tsv":  # it allows for the severity
            assert (out / file.name).read_bytes() == file.read_bytes(), file.name
    bands = read_table(out / "groups.tsv").query("attribute == 'age' and metric == 'uar'")
    assert re.fullmatch(r"up to (\d+)\|over \1, up to (\d+)\|over \2", "|".join(bands["group"]))
    assert bands["n"].between(90, 110).all()

    check_pages(pages := pages_in(out))
    assert "Detecting <i>dysphonia</i> from a sustained vowel" in Page(pages["report.html"]).text
    page = source_of(out)
    assert re.findall('class="verdict">(.*?)<', page)[:2] == ["Holds.", "Not tested."]
    assert (html.escape(ODD) in page, ODD in page) == (True, False)
    assert "a prevalence of 2%" in page
    assert "Sensitivity by severity" in page
    assert not re.search(r"(?i)pitt|depress|the paper|\bs\d+\b", re.sub('src=".*?"', "", page))


def test_a_bare_table_gets_a_report_and_leaves_nothing_of_an_earlier_one(tmp_path, capsys):
    run(tmp_path, cohort(2, 0))
    capsys.readouterr()
    out = run(tmp_path, cohort(2, 0)[["truth", "predicted"]])
    printed = " ".join(capsys.readouterr().out.split())
    assert "Better than chance, with no confound checked." in printed
    assert "each recording counts as another person" in printed
    for name in ("adjusted", "gaps", "groups", "roc", "decision_curve"):
        assert list(read_table(out / f"{name}.tsv")) == ["skipped"], name
    assert not (out / "gaps.png").exists()
    check_pages(pages_in(out))


def test_models_and_sets_are_never_pooled(tmp_path, capsys):
    good, sets = cohort(2, 0).assign(model="good"), ["Train set", "TEST_set", "dev"] * 100
    both = pd.concat([good, cohort().assign(model="age")]).assign(partition=sets * 2)
    run(tmp_path, both, succeeds=False)
    assert "several models; choose one with --model: good, age." in capsys.readouterr().err
    source = read_source(tmp_path / "predictions.csv", "good")
    assert list(outcomes(source)["score"]) == pytest.approx(list(good["score"][1::3]))
    assert "and not 'Train set', 'dev'" in source.notes[0]


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (cohort().assign(split="train"), [], "marks no row as test"),
        (
            cohort().assign(recording="vowel", speaker=np.arange(300) // 2),
            [],
            "row 3: its recording is predicted twice",
        ),
        (
            cohort(),
            ["--adjust", "agee"],
            "--adjust: there is no column `agee`; did you mean `age`?",
        ),
        (cohort().assign(model_name=[*"ab"] * 150, fold=[0, 1] * 150), [], "several models"),
        (cohort(), ["--model", "a"], "it names no model"),
        (cohort(), ["--prevalence", "5"], "give a share such as 0.05"),
        (cohort().assign(age="65+"), [], "row 2"),
    ],
)
def test_what_cannot_be_used_is_named(tmp_path, capsys, frame, options, message):
    assert not run(tmp_path, frame, *options, succeeds=False).exists()
    assert message in capsys.readouterr().err


@pytest.mark.usefixtures("unrendered")
def test_a_users_own_file_is_never_replaced(tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/clinical.tsv").write_text("mine")
    out = run(tmp_path, cohort()[["truth", "predicted"]], succeeds=False)
    assert "clinical.tsv: a result would overwrite it" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("clinical.tsv", "mine")]


@pytest.mark.parametrize("values", [np.exp(np.linspace(-6, 7, 300)), 20240000 + np.arange(300)])
def test_any_number_is_cut_into_thirds(tmp_path, values):
    cohort().assign(x=values).to_csv(tmp_path / "a.csv", index=False)
    counts = attributes(read_source(tmp_path / "a.csv"), ["x"])["x"].value_counts()
    assert list(counts.between(88, 112)) == [True] * 3
    assert "e+" not in "".join(counts.index)


def test_compare_takes_the_speakers_from_the_side_that_has_them(tmp_path):
    a = cohort(2, 0).assign(recording=range(300), speaker=lambda f: f["truth"] + f.index // 8 * 2)
    a = a.drop(columns=["age", "gender"])
    a.to_csv(tmp_path / "a.csv", index=False)
    a.drop(columns="speaker").to_csv(tmp_path / "b.csv", index=False)
    assert (
        main(["compare", *(str(tmp_path / f"{n}.csv") for n in "ab"), "--out", str(tmp_path)]) == 0
    )
    assert read_table(tmp_path / "comparison.tsv")["n"].max() == a["speaker"].nunique()


def test_numbered_sites_are_not_binned(tmp_path):
    cohort().assign(site=np.arange(300) % 12).to_csv(tmp_path / "a.csv", index=False)
    assert attributes(read_source(tmp_path / "a.csv"), ["site"])["site"].nunique() == 12


def test_compare_pairs_the_speakers_that_both_have(tmp_path, capsys):
    a, b = cohort(2.5, 0)[:250], cohort(1, 0, seed=1)[50:].sample(frac=1, random_state=0)
    for name, frame in (("a", a), ("b", b), ("c", b.assign(speaker=b["speaker"] + "x"))):
        frame.to_csv(tmp_path / f"{name}.csv", index=False)

    def compare(first, second):
        paths = [str(tmp_path / f"{name}.csv") for name in (first, second)]
        return main(["compare", *paths, "--out", str(tmp_path)])

    assert compare("a", "b") == 0
    assert "on the 200 speakers that they share" in capsys.readouterr().out
    table = read_table(tmp_path / "comparison.tsv").set_index("metric")
    shared = a[50:], b[b.index < 250]
    for metric, measure, column in (
        ("auc", roc_auc_score, "score"),
        ("sensitivity", recall_score, "predicted"),
    ):
        first, second = (measure(rows["truth"], rows[column]) for rows in shared)
        assert table.at[metric, "difference"] == pytest.approx(first - second)
    assert table.at["auc", "low"] > 0
    assert compare("a", "a") == 0
    assert (read_table(tmp_path / "comparison.tsv")["p"] == 1).all()
    assert compare("a", "c") == 1
    assert "share no speaker" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["evaluate", "gaps"])
def test_a_score_that_runs_against_the_decisions_is_refused(tmp_path, capsys, command):
    frame = cohort(label=2)
    frame.assign(score=1 - frame["score"]).to_csv(tmp_path / "p.csv", index=False)
    assert main([command, f"{tmp_path}/p.csv", "--by", "gender", "--out", f"{tmp_path}/o"]) == 1
    assert "p.csv: `score` runs against `predicted`" in capsys.readouterr().err


@pytest.mark.usefixtures("unrendered")
def test_typed_cells_are_warned_of_and_the_report_names_nobody(tmp_path, capsys):
    frame = cohort(label=2).astype({"age": str}).replace({"gender": {"F": "H"}})
    frame.loc[:1, "age"], frame.loc[0, "speaker"] = ["65+", "999"], "S01"
    out = run(tmp_path, frame)
    printed, page = " ".join(capsys.readouterr().out.split()), (out / "report.html").read_text()
    assert read_table(out / "adjusted.tsv")["n_missing"].tolist() == [2, 0, 2]
    assert set(read_table(out / "gaps.tsv").query("attribute == 'gender'")["group_b"]) == {"m"}
    for cause in ("no number of years in 2", "M is ambiguous", "ook-alike speaker IDs"):
        assert (cause in printed, cause in page) == (True, True)
    assert ("'S01' and 's1'" in printed, "S01&#39;" in page or "S01'" in page) == (True, False)


def test_a_split_that_only_the_manifest_names_drops_none_of_a_runs_rows(tmp_path):
    names = [f"r{number}" for number in range(8)]
    people = pd.DataFrame({"recording": names, "speaker": names})
    write_table(people.assign(partition=["train", "test"] * 4), tmp_path / "recordings.tsv")
    write_table(people.assign(truth=[0, 0, 1, 1] * 2, predicted=1), tmp_path / "headline.tsv")
    assert read_source(tmp_path).table["recording"].tolist() == names
