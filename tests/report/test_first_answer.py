"""The first answer's sentences, and the findings under it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from voxaudit.report.answers import Answer
from voxaudit.report.answers.cautions import cautions
from voxaudit.report.answers.elsewhere import with_other_sites
from voxaudit.report.answers.limits import untested
from voxaudit.report.answers.verdict import beyond_confounds
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import confound_table, crosstab
from voxaudit.shortcuts.models import shortcut_table
from voxaudit.stats.adjusted import adjusted_table
from voxaudit.stats.performance import performance_table


def people(count=200):
    rng, truth = np.random.default_rng(0), np.arange(count) % 2
    score = 2 * truth + rng.normal(size=count)
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": 1 * (score > 1)})
    return frame.assign(
        age=30.0 + np.arange(count) // 2 % 40, speaker=frame.index, recording=frame.index
    )


def results(**tables):
    class InMemory(Results):
        table = staticmethod(tables.get)

    return InMemory("audit", {}, "ill", True, [Path(f"{name}.tsv") for name in tables], [])


def said(frame):
    adjusted = adjusted_table(frame, frame[["age"]]) if "age" in frame else pd.DataFrame()
    overall = performance_table(frame).set_index("metric")
    answer = beyond_confounds(results(adjusted=adjusted), overall, [])
    return " ".join([answer.verdict, *answer.details, *untested(results(adjusted=adjusted))])


@pytest.mark.parametrize(
    ("frame", "start", "has", "lacks"),
    [
        (people(), "Holds. It works beyond age", "were not measured remain", "leaves out"),
        (people(30), "Cannot be separated.", "about 40 speakers would be enough", "the reason"),
        (people().drop(columns="age"), "Better than chance, with no confound", "remains", "Holds"),
        (
            people().assign(age=lambda f: f["age"].where(f["truth"] == 1)),
            "Cannot be separated.",
            "100 speakers, for gaps in age",
            "Recruiting",
        ),
    ],
)
def test_the_first_answer_gives_the_true_reason(frame, start, has, lacks):
    text = said(frame)
    assert (text.startswith(start), has in text, lacks in text) == (True, True, False), text


def test_a_threshold_that_fails_elsewhere_is_on_the_first_screen():
    corpora = {"alike": people(), "shifted": people().assign(predicted=1)}
    external = pd.concat(
        performance_table(frame).assign(corpus=name, not_tested=None)
        for name, frame in corpora.items()
    )
    found = results(external=external, external_adjusted=pd.DataFrame(), retest=pd.DataFrame())
    answer = with_other_sites(Answer("Does it work?", "Holds.", [""]), found)
    assert answer.details[0].endswith("Its threshold does not carry over to shifted.")


def test_means_in_the_thousands_are_told_apart():
    frame = people()
    years = pd.DataFrame({"year": 2001.0 + 2 * frame["truth"]})
    found = results(
        confounds=confound_table(frame, years),
        confound_counts=crosstab(frame, years),
        adjusted=pd.DataFrame(),
        flow=pd.DataFrame({"stage": ["found", "analysed"], "n": 0}),
    )
    (fact,) = cautions(found, pd.DataFrame())
    assert fact.text == "Year averages 2003 in patients and 2001 in controls."


def test_each_fact_is_said_once_and_plainly():
    frame = people()
    ill = frame["truth"] == 1
    columns = pd.DataFrame(
        {"age": 48.0 + 19 * ill, "age_group": ill, "Site": ill & (frame.index < 100)}
    )
    columns = columns.astype({"age_group": "category", "Site": str}).astype({"Site": "category"})
    pauses = pd.DataFrame({"band": np.where(ill, 1.0, np.nan)})
    probes = {
        "demographics": columns[["age"]],
        "non_speech_raw": pauses,
        "non_speech_denoised": pauses,
    }
    stages = ["found", "analysed", "recordings whose audio equals another's"]
    stages += ["of those, under another speaker's ID", "recordings kept with a warning"]
    found = cautions(
        results(
            confounds=confound_table(frame, columns),
            confound_counts=crosstab(frame, columns),
            adjusted=pd.DataFrame({"confound": ["age", "site", "all"]}),
            shortcuts=shortcut_table(probes, [(frame[:100], frame[100:])]),
            flow=pd.DataFrame({"stage": stages, "n": 0}),
        ),
        pd.DataFrame(),
    )
    assert [(caution.text[:44], caution.adjusted) for caution in found] == [
        ("Patients average 67 years and controls 48.", True),
        ("Site is True in 50% of the recordings of pat", True),
        ("Only the recordings of patients hold silence", False),
    ]
