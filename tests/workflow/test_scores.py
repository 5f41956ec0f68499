"""A score as the outcome, from several tasks, through to the report and the archive."""

import audmetric
import numpy as np
import pandas as pd
import pytest

from corpus_fixtures import write_voice
from marked_corpus import MARK, members_holding, read_members
from paper_checks import check_archived, check_numbers
from reports import check_pages, pages_in, text_of
from voxaudit import evaluate_predictions, score_recordings
from voxaudit.tables import read_table
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
MODEL = "def score(samples):\n    return 30 + 100 * float(abs(samples).mean())\n"


def write_corpus(folder, people, first=0):
    """Patients' voices are dull, and their scores higher. Everyone comes twice."""
    rng, rows = np.random.default_rng(first), []
    for n in range(first, first + people):
        person = {"speaker": f"{MARK}{n}", "ill": n % 2, "gender": "fm"[n // 2 % 2]}
        person |= {"age": 50 + n * 7 % 23, "site": "AB"[n // 4 % 2]}
        for visit in (1, 2):
            grade = round(20 + 40 * person["ill"] + rng.normal(0, 6))
            for task in ("vowel", "reading")[: 1 + (n % 5 > 0)]:
                path = folder / f"{MARK}{n}_{visit}_{task}.wav"
                voice = {"ill": bool(n % 2), "male": person["gender"] == "m", "seconds": 1}
                write_voice(path, 1000 * first + len(rows), **voice)
                rows.append(
                    {"path": path.name, **person, "visit": visit, "task": task, "Grade": grade}
                )
    pd.DataFrame(rows).to_csv(folder / "people.csv", index=False)
    return {"format": "manifest", "path": str(folder / "people.csv"), "target": "Grade"}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scores")
    (folder / "mine.py").write_text(MODEL)
    audit = {
        "corpus": write_corpus(folder / "main", 50) | {"label": "ill"},
        "external": {"other": write_corpus(folder / "other", 12, first=100)},
        "features": ["mfcc"],
        "models": {"mine": "mine.py:score"},
        "audited": [{"feature": "mfcc", "classifier": "ridge"}],
        "perturbations": ["telephone"],
        "cross_validation": {"repeats": 1},
        "pieces": {"count": 2, "seconds": 0.5},
    }
    run_snakemake(folder, {"shards": 1, "audit": audit}, "all", "paper", "publish", "model")
    return folder / "results"


def table(results, name):
    return read_table(results / "audit/tables" / f"{name}.tsv")


def test_the_agreement_is_that_of_one_estimate_a_person_and_visit(results):
    rows = read_table(results / "audit/headline.tsv")
    assert rows["speaker"].value_counts().eq(2).all() and len(rows) == 100
    assert set(rows["task"]) == {"vowel", "reading + vowel"}
    found = table(results, "agreement").set_index("metric")
    assert list(found.index) == ["ccc", "rmse", "mae", "spearman"]
    expected = audmetric.concordance_cc(rows["truth"], rows["predicted"])
    assert found.at["ccc", "value"] == pytest.approx(expected)
    assert set(table(results, "tasks")["task"]) == {"vowel", "reading"}


def test_a_model_that_hears_only_who_is_ill_is_said_to(results):
    adjusted = table(results, "adjusted").set_index("confound")
    assert {"age", "gender", "site", "task"} < set(adjusted.index)
    assert adjusted.at["all", "verdict"] == "holds"
    assert "holds" not in set(table(results, "patients")["verdict"])
    answers = (results / "answers.txt").read_text()
    assert "Holds, but it is not shown to rank patients among themselves" in answers
    assert "It is not shown to follow change over time" in answers
    check_pages(pages_in(results))
    assert not any(word in text_of(results) for word in ("its AUC", "threshold is"))


def test_other_corpora_changed_audio_and_a_supplied_model_are_measured(results):
    theirs = read_table(results / "audit/external/other/headline.tsv")
    external = table(results, "external").set_index("metric")["value"]
    assert external["mae"] == pytest.approx((theirs["predicted"] - theirs["truth"]).abs().mean())
    changed = read_table(results / "audit/perturbed.tsv")
    after = table(results, "perturbations").set_index("metric")["after"]
    assert after["bias"] == pytest.approx((changed["predicted"] - changed["truth"]).mean())
    mine, models = read_table(results / "audit/models.tsv"), table(results, "models")
    expected = audmetric.mean_squared_error(mine["truth"], mine["predicted"]) ** 0.5
    assert (len(mine), models["rmse"].iloc[-1]) == (100, pytest.approx(expected))


def test_the_saved_model_gives_another_corpus_the_runs_estimates(results):
    found = score_recordings(results, [results.parent / "other/people.csv"])
    theirs = read_table(results / "audit/external/other/headline.tsv")
    assert list(found["recording"]) == list(theirs["recording"])
    assert list(found["predicted"]) == pytest.approx(list(theirs["predicted"]), abs=0.01)


def test_the_command_gives_the_runs_figures(results, tmp_path, unrendered):
    found = evaluate_predictions(results, tmp_path).tables
    for name, column in [("agreement", "low"), ("adjusted", "adjusted_r"), ("patients", "r")]:
        expected = table(results, name)[column].tolist()
        assert found[name][column].tolist() == pytest.approx(expected, nan_ok=True)


def test_the_archive_has_the_tables_and_nobodys_own_point(results):
    members = read_members(results / "publication.zip")
    assert not members_holding(members, MARK)
    ours = {name.partition("/audit/")[2]: content for name, content in members.items()}
    for name in ("agreement", "adjusted", "baselines"):
        assert b"skipped" not in ours[f"tables/{name}.tsv"]
    assert ours["figures/agreement.png"] != (results / "audit/figures/agreement.png").read_bytes()


def test_the_paper_has_its_tables_numbers(results):
    check_numbers(results / "paper", results / "audit/tables", at_least=80)


def test_the_archives_paper_has_its_tables_numbers(results, tmp_path):
    text = check_archived(read_members(results / "publication.zip"), tmp_path, at_least=80)
    assert "Lin's concordance" in text["Methods"] and "Platt" not in text["Methods"]
    assert "so that no single person is shown" in text["Figures"]
