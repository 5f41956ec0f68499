"""Saved models of a score and of several tasks, on synthetic features and voices."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile

from corpus_fixtures import write_audio, write_voice
from saved_models import CLEANING, save_fit, voices
from voxaudit import InputError, adapt_model, score_recordings
from voxaudit.audio.perturb import telephone
from voxaudit.audio.profile import audio_profile
from voxaudit.audit.copies import stack_copies
from voxaudit.audit.design import Cell
from voxaudit.audit.tasks import with_decisions, with_tasks
from voxaudit.audit.validation import learner_for
from voxaudit.cli import main
from voxaudit.saved.folder import common_facts, load_model
from voxaudit.saved.listing import naming_facts
from voxaudit.saved.saving import sound_facts
from voxaudit.tables import read_table

FEATURES, KEY = ["a", "b", "c"], ("own", "all")
SETTINGS = {
    "ridge": {"alpha": [1]},
    "svm": {"C": [1], "gamma": [0.5]},
    "rf": {"n_estimators": 8, "random_state": 0},
    "mlp": {"hidden_layer_sizes": [4], "learning_rate_init": 0.05, "random_state": 0},
    "logistic": {"C": [1]},
}
LEVELS = {"vowel": 0, "Reading": 5, "cough": -5}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def people(seed, count=60, scored=False, tasks=(*LEVELS,), shift=0):
    """Some lack a task, few cough, and the vowel is said twice and tells most."""
    rng, rows = np.random.default_rng(seed), []
    for n in range(count):
        level = rng.uniform() if scored else n % 2
        done = {"vowel": 2 * (n % 7 > 0), "Reading": 1 * (n % 7 != 1), "cough": 1 * (n % 10 == 3)}
        for task in tasks:
            for take in range(done[task]):
                values = rng.normal(shift + LEVELS[task] + level * (1 + (task == "vowel")), 1, 3)
                rows.append([f"p{n}_{task}_{take}", f"p{n}", task, level, *values])
    table = pd.DataFrame(rows, columns=["recording", "speaker", "task", "truth", *FEATURES])
    return table.assign(truth=10 + 37 * table["truth"]) if scored else table


def stored(table):
    return table.set_index("recording")[FEATURES]


def cohort(table, fuse=with_tasks):
    table = table.set_index("recording", drop=False).rename_axis(None)
    return fuse(table[["recording", "speaker", "truth"]], table).reset_index(drop=True)


def train(table, name, exact=False, copies=False, corpus=None):
    """It saves `model`, and returns a function that gives the fit's own predictions."""
    rows, values = cohort(table), stored(table)
    features = {KEY: stack_copies(values, [values + 0.3] if copies else [])}
    fit = learner_for(rows, SETTINGS, 0.9, True).fit(Cell(*KEY, name), features, rows)
    facts = common_facts("outcome", {}, {"audio": {}}, {}, True)
    facts |= naming_facts(corpus or {}, table, rows)
    save_fit(Path("model"), fit, features, rows, facts, exact=exact)
    fuse = with_decisions if "decision" in rows else with_tasks
    return lambda new: fit.predict({KEY: stored(new)}, cohort(new, fuse))


def scored(table, model="model"):
    table.drop(columns="truth").to_csv("new.csv", index=False)
    return score_recordings(model, ["new.csv"])


def assert_same(found, expected, tolerance=1e-6):
    assert list(found["recording"]) == list(expected["recording"])
    names = [*expected.filter(["score", "predicted", "risk", "flagged"])]
    assert found[names].to_numpy(float) == pytest.approx(expected[names].to_numpy(), abs=tolerance)


@pytest.mark.parametrize(
    ("name", "exact"),
    [("ridge", False), ("rf", False), ("mlp", False), ("rf", True), ("svm", True)],
)
def test_a_score_is_estimated_as_by_the_fit(name, exact):
    training, new = (people(n, scored=True, tasks=["Reading"]) for n in (0, 1))
    new.loc[0, FEATURES] = 100
    own = train(training, name, exact)
    found = scored(new)
    assert_same(found, own(new))
    assert list(found) == ["recording", "path", "predicted", "warnings", "fault", "data"]
    assert "outside the training" in found["warnings"][0]
    held = np.concatenate([*map(np.ravel, load_model(Path("model")).arrays.values())])
    theirs = np.r_[stored(training).to_numpy().ravel(), (training["truth"] - 10) / 40]
    assert exact or not np.isclose(held[:, None], theirs, rtol=1e-8, atol=0).any()


def test_a_scores_card_has_its_agreement_and_it_is_not_adapted(capsys):
    table = people(0, scored=True, tasks=["Reading"])
    rmse = np.sqrt(np.mean((train(table, "ridge")(table)["predicted"] - table["truth"]) ** 2))
    card = Path("model/README.md").read_text("utf-8")
    assert f"(RMSE) {rmse:.1f} (95%" in card and "10 to 50" in card and "AUC" not in card
    table.assign(label=0).to_csv("new.csv", index=False)
    assert [main(["score", "model", "new.csv", "--out", "out.tsv"]) for _ in "12"] == [0, 0]
    assert main(["adapt", "model", "new.csv", "--out", "adapted"]) == 1
    assert "no threshold" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "words"), [("svm", "own features"), ("rf", "own score")])
def test_a_model_that_would_hold_someones_own_values_is_refused(name, words):
    once = people(0, scored=True, tasks=["Reading"])
    often = pd.concat([once.assign(recording=once["recording"] + str(n)) for n in range(12)])
    with pytest.raises(InputError, match=f"{words}.*exact_model"):
        train(often, name)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("logistic", {}),
        ("logistic", {"copies": True}),
        ("rf", {}),
        ("svm", {}),
        ("svm", {"exact": True}),
        ("ridge", {}),
        ("ridge", {"copies": True}),
    ],
)
def test_several_tasks_give_the_fits_one_decision_a_person(name, options):
    training, new = (people(n, scored=name == "ridge") for n in (0, 1))
    own, new = train(training, name, **options), new.sample(frac=1, random_state=0)
    found, expected = scored(new), own(new)
    assert len(found) == 60
    assert_same(found, expected, 0.02 if (name, options) == ("svm", {}) else 1e-6)
    assert found[["speaker", "task"]].to_numpy().tolist() == [
        [*row] for row in expected[["speaker", "task"]].to_numpy()
    ]
    warnings = found.set_index("speaker")["warnings"]
    assert "tasks are missing: vowel" in warnings["p7"]
    assert "none of its own: cough" in warnings["p3"]
    assert "- `Reading`: " in Path("model/README.md").read_text("utf-8")


def test_visits_are_decided_apart_unless_they_were_tasks_in_training():
    training = people(0)
    own = train(training.assign(session=training["task"]), "logistic")
    new = people(1, 4, tasks=["vowel"])
    new = new.assign(visit=new["recording"].str[-1], session=new["recording"])
    found = scored(new)
    assert_same(found, own(new.assign(speaker=new["recording"])))
    assert list(found["visit"]) == list(new["visit"])
    assert_same(scored(new.drop(columns="visit")), own(new.drop(columns=["visit", "session"])))


def test_the_names_of_training_carry_over_and_tasks_are_spelled_freely():
    corpus = {"columns": {"speaker": "Code", "task": "token"}, "pattern": "{code}_{token}_*"}
    own, new = train(people(0), "logistic", corpus=corpus), people(1, 8)
    theirs = new.rename(columns={"speaker": "CODE", "task": "Token"})
    for table in (theirs, new.drop(columns=["speaker", "task"]), new.replace("Reading", "reading")):
        assert_same(scored(table), own(new))
    with pytest.raises(InputError, match="also `token`"):
        scored(theirs.assign(task="other"))


def test_a_table_that_cannot_be_decided_on_is_refused():
    train(people(0), "logistic")
    new = people(1, 8)
    for words, table in {
        "no column `task`": new.drop(columns="task"),
        "no column `speaker`": new.drop(columns="speaker"),
        "knows none.*Reading, vowel": new.assign(task="song"),
        "listed twice": pd.concat([new, new[:1]]),
        "called 'b'": new.drop(columns="b"),
    }.items():
        with pytest.raises(InputError, match=words):
            scored(table)


def test_a_site_gets_its_specificity_for_whole_people():
    train(people(0), "logistic")
    local, new = people(1, 300, shift=1), people(2, 400, shift=1)
    local.drop(columns="recording").rename(columns={"truth": "label"}).to_csv(
        "local.csv", index=False
    )
    done = adapt_model("model", "local.csv", "adapted").adaptation
    assert [done[key] for key in ("controls", "patients", "recordings")] == [150, 150, len(local)]
    before, after = scored(new), scored(new, "adapted")
    assert list(after["score"]) == list(before["score"])
    assert before["flagged"][::2].mean() > 0.4
    assert after["flagged"][::2].mean() == pytest.approx(0.1, abs=0.05)
    assert scored(local, "adapted")["flagged"][::2].sum() == 14  # above the 136th of 150


@pytest.mark.parametrize("index", [False, True])
def test_a_table_needs_no_ids(index):
    own, new = train(people(0, tasks=["vowel"]), "logistic"), people(1, tasks=["vowel"])
    new.drop(columns="recording").rename(columns={"truth": "label"}).to_csv("new.csv", index=index)
    found = score_recordings("model", ["new.csv"])
    assert list(found["score"]) == pytest.approx(list(own(new)["score"]))
    done = adapt_model("model", "new.csv", "adapted").adaptation
    assert done["controls"] + done["patients"] == new["speaker"].nunique()


def test_audio_is_judged_by_its_task_and_what_is_withheld_counts_as_missing(capsys):
    """The task `call` alone is recorded by telephone."""
    rows = [(f"p{n}_{task}", f"p{n}", task, n % 2) for n in range(20) for task in ("call", "room")]
    table = pd.DataFrame(rows, columns=["recording", "speaker", "task", "truth"])
    files = {name: Path(f"{name}.wav").resolve() for name in table["recording"]}
    for n, (name, _, task, ill) in enumerate(rows):
        write_voice(files[name], n, ill=ill)
        if task == "call":
            write_audio(files[name], telephone(soundfile.read(files[name], dtype="f4")[0]))
    values, audio, index, corpus = voices(files)
    everyone, cell = cohort(table), Cell("mfcc", "all", "logistic")
    features = {cell[:2]: values}
    fit = learner_for(everyone, SETTINGS, 0.9, True).fit(cell, features, everyone)
    facts = common_facts("ill", CLEANING, corpus, audio_profile(audio, index), True)
    facts |= sound_facts(audio, index, everyone, [])
    save_fit(Path("model"), fit, features, everyone, facts, corpus)

    listed = table.assign(path=table["recording"] + ".wav", label=table["truth"])
    new = listed[:6].replace({"p1_room.wav": "p9_call.wav", "p2_call.wav": "gone.wav"})
    new.replace("p2_room.wav", "lost.wav").to_csv("new.csv", index=False)
    assert [main(["score", "model", "new.csv", "--out", "out.tsv"]) for _ in "12"] == [1, 1]
    assert "p9_call.wav: not scored: a telephone band" in capsys.readouterr().out
    found = read_table("out.tsv")
    assert_same(found[:2], fit.predict(features, everyone[:3]), 1e-4)
    assert "not scored: p1_room: a telephone band" in found["warnings"][1]
    assert list(found["fault"].notna()) == list(found["score"].isna()) == [False, False, True]
    for bare in ("p0_room.wav", "."):
        with pytest.raises(InputError, match=r"once a person.*`path`, `speaker`, `task`"):
            score_recordings("model", [bare])

    listed[listed["label"] == 0].to_csv("local.csv", index=False)
    assert adapt_model("model", "local.csv", "adapted").adaptation["controls"] == 10
    after, cut = score_recordings("adapted", ["new.csv"]), load_model(Path("adapted")).facts
    assert list(after["flagged"][:2]) == list(found["score"][:2] > cut["threshold"]) == [0, 1]
    assert "a telephone band" in after["warnings"][1]


def test_a_feature_of_a_few_speakers_is_refused_but_not_one_that_a_task_lacks():
    table = people(0)
    table["c"] = table["c"].mask((table["task"] == "vowel") & (table["speaker"] != "p1"))
    own = train(table, "logistic")
    assert_same(scored(people(1)), own(people(1)))
    table["c"] = table["c"].where(table["speaker"].isin(["p1", "p2"]))
    with pytest.raises(InputError, match="feature 'c' has values for only 2"):
        train(table, "logistic")
