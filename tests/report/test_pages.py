"""The main page stays short and agrees with the linked ones. All data are synthetic."""

import numpy as np
import pandas as pd
import pytest

from reports import MAIN, Page, check_pages, pages_in, text_of
from voxaudit import evaluate_predictions
from voxaudit.report import about, layout
from voxaudit.report.figures.gaps import draw_gaps
from voxaudit.report.guesses import unless_guessing
from voxaudit.report.results import Results
from voxaudit.tables import write_table

pytestmark = pytest.mark.usefixtures("unrendered")
COUNT = 400


def people():
    rows = pd.DataFrame({"speaker": range(COUNT)})
    return rows.assign(truth=rows.index % 2, gender=np.where(rows.index // 2 % 2, "f", "m"))


def evaluated(rows, folder, **options):
    rows.to_csv(folder / "mine.csv", index=False)
    return evaluate_predictions(folder / "mine.csv", folder / "out", **options)


def test_a_model_that_only_hears_gender_has_no_found_gap_on_any_page(tmp_path):
    found = evaluated(people().assign(predicted=lambda t: 1 * (t["gender"] == "f")), tmp_path)
    gaps, overall = found.tables["gaps"], found.tables["overall"]
    assert "gap found" in set(gaps["verdict"])
    assert found.answers[2].verdict == "Cannot be said."
    text = text_of(tmp_path / "out")
    assert ("gap found" in text, "cannot be said" in text) == (False, True)
    legend = draw_gaps(unless_guessing(gaps, overall)).legends[0]
    assert legend.get_texts()[0].get_text() == "cannot be said"


def test_each_model_and_corpus_is_judged_by_its_own_accuracy():
    for key in ("classifier", "corpus"):
        gaps = pd.DataFrame({key: ["a", "b"], "verdict": "gap found"})
        accuracy = gaps[[key]].assign(metric="uar", value=0.6, above_chance=[False, True])
        assert [*unless_guessing(gaps, accuracy)["verdict"]] == ["cannot be said", "gap found"]


def test_findings_that_do_not_fit_the_main_page_are_all_on_a_linked_one(tmp_path):
    rows = people().assign(predicted=lambda t: t["truth"] * ((t["gender"] == "m") | (t.index < 80)))
    copies = {f"trait {letter}": rows["gender"] + letter for letter in "abcdefgh"}
    found = evaluated(rows.assign(**copies), tmp_path, by=["gender", *copies], adjust=["gender"])
    check_pages(sources := pages_in(tmp_path / "out"))
    main, linked = (Page(sources[path]).text for path in (MAIN, "report/subgroups.html"))
    details = found.answers[2].details
    assert all(detail in linked for detail in details)
    left_out = sum(detail not in main for detail in details)
    assert f"{left_out} more findings" in main
    card = Page(sources["report/methods.html"]).text
    assert f"For whom does it fail? {found.answers[2].verdict}" in card


def test_tables_give_way_once_the_words_run_out(tmp_path, monkeypatch):
    rows = people().assign(predicted=lambda t: t["truth"])
    evaluated(rows, tmp_path)
    whole = Page(pages_in(tmp_path / "out")[MAIN])
    monkeypatch.setattr(layout, "MOST_WORDS", len(whole.words) - 1)
    evaluated(rows, tmp_path)
    assert len(Page(pages_in(tmp_path / "out")[MAIN]).words) < len(whole.words)


def audit(folder, folds=(25, 0), label="ill", **settings):
    choices = pd.DataFrame({"feature": "mfcc", "layer": "all", "classifier": ["rf", "svm"]})
    write_table(choices.assign(folds=folds, picked=[True, False]), folder / "choices.tsv")
    write_table(pd.DataFrame({"confound": ["recording", "all"]}), folder / "adjusted.tsv")
    return Results("audit", settings, label, True, [*folder.glob("*.tsv")], [])


@pytest.mark.parametrize(("folds", "said"), [(0, "none"), (12, "only 12"), (13, None)])
def test_a_saved_model_that_few_folds_chose_is_among_the_limits(tmp_path, folds, said):
    limits = [
        text for text in about.limits(audit(tmp_path, (folds, 25 - folds))) if "folds" in text
    ]
    start = (
        f"The model to be saved, a random forest on MFCC features, was chosen in {said} of the 25"
    )
    assert [text.startswith(start) for text in limits] == [True] * bool(said)


@pytest.mark.parametrize(
    ("settings", "heading"),
    [
        ({}, "Detecting “ill” from speech"),
        ({"condition": "ataxia", "task": "a vowel"}, "Detecting ataxia from a vowel"),
        (
            {"label": "ci", "corpus": {"format": "pitt"}},
            "Detecting cognitive impairment from picture description",
        ),
    ],
)
def test_the_heading_names_the_condition_and_the_task(tmp_path, settings, heading):
    assert about.heading(audit(tmp_path, **settings)) == heading
