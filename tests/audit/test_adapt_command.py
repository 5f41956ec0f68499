"""`voxaudit adapt`, with models of synthetic voices and of synthetic features."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.special import expit

from corpus_fixtures import tone, write_audio, write_voice
from saved_models import released_models, saver, store_model
from voxaudit import InputError, adapt_model, performance_table, score_recordings
from voxaudit.audio.perturb import telephone
from voxaudit.audit.design import Cell
from voxaudit.audit.procedure import fit_procedure
from voxaudit.cli import main
from voxaudit.saved.audit import as_shareable
from voxaudit.saved.folder import common_facts, files, load_model

FEATURES = ["a", "b", "c"]


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    """At the new site everyone is recorded by telephone, and for longer."""
    folder = tmp_path_factory.mktemp("adapting")
    saver(folder / "corpus")(folder / "model")
    for n in range(14):
        path = write_voice(folder / f"site/person{n}.wav", 100 + n, seconds=2 + n / 97)
        write_audio(path, telephone(soundfile.read(path, dtype="f4")[0]))
    return folder


@pytest.fixture
def site(kept, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("model", "site"):
        shutil.copytree(kept / name, name)
    table = pd.DataFrame({"path": [f"site/person{n}.wav" for n in range(14)], "label": 0})
    table[:10].to_csv("local.csv", index=False)
    return table


def adapt(*options, model="model", table="local.csv", out="adapted"):
    return main(["adapt", model, table, "--out", out, *options])


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_site_becomes_known_and_controls_alone_give_decisions_but_no_risk(site, capsys):
    before = contents("model")
    assert score_recordings("model", ["site"])["fault"].str.contains("telephone").all()
    assert adapt() == 0
    assert contents("model") == before
    found = score_recordings("adapted", site["path"])
    assert (found["warnings"] == "").all()
    assert not found["flagged"][:10].any()
    assert found[["risk", "risk_prevalence"]].isna().all(axis=None)
    threshold = load_model(Path("adapted")).facts["threshold"]
    assert list(found["predicted"]) == list(found["flagged"]) == list(found["score"] > threshold)
    card = Path("adapted/README.md").read_text("utf-8")
    for text in (card, capsys.readouterr().out):
        assert all(words in text for words in ("10 controls and no", "no risk", "a narrow band"))
    assert re.search(r"the AUC was.*", before["README.md"].decode())[0] in card

    (home,) = score_recordings("adapted", [write_voice("home.wav", 0)]).to_dict("records")
    assert "unlike the adapted site's" in home["warnings"]


def test_it_holds_nobodys_score_length_or_name(site):
    adapt()
    assert contents("adapted")["weights.safetensors"] == contents("model")["weights.safetensors"]
    text = "".join(contents("adapted")[name].decode() for name in ("model.json", "README.md"))
    assert not re.search(r"person\d|local\.csv", text)
    held = np.array(re.findall(r"\d+\.\d+", Path("adapted/model.json").read_text()), float)
    lengths = [soundfile.info(path).duration for path in site["path"][1:10]]
    own = [*score_recordings("adapted", site["path"][:10])["score"], *lengths]
    assert not np.isclose(held[:, None], own, rtol=1e-7, atol=0).any()


def test_too_few_people_are_refused_with_the_number_needed(site, capsys):
    assert adapt("--specificity", "0.95") == 1
    assert "needs at least 19 controls, and it has 10 that can be used; add 9" in (
        capsys.readouterr().err
    )
    site.assign(speaker=[f"s{n // 2}" for n in range(14)]).to_csv("local.csv", index=False)
    assert adapt() == adapt("--specificity", "90") == 1
    assert "at least 9 controls, and it has 7" in capsys.readouterr().err
    assert not Path("adapted").exists()


def test_copies_and_what_is_no_voice_are_named_and_do_not_count(site):
    rng, others = np.random.default_rng(0), ["copy.wav", "tone.wav", "hiss.wav", "fan.wav"]
    shutil.copy(site["path"][0], others[0])
    for name, sound in zip(others[1:], [tone(2), *rng.normal(0, 0.1, (2, 32_000))], strict=True):
        write_audio(name, sound)
    pd.DataFrame({"path": [*site["path"][:10], *others], "label": 0}).to_csv(
        "more.csv", index=False
    )
    found = adapt_model("model", "more.csv", "more")
    assert list(found.left_out["recording"]) == ["copy", "tone", "hiss", "fan"]
    adapt()
    assert load_model(Path("more")).facts["cut"] == load_model(Path("adapted")).facts["cut"]
    assert score_recordings("more", others[1:])["predicted"].isna().all()


@pytest.mark.parametrize(
    ("row", "words"), [("gone.wav,0", "missing"), ("site/person12.wav,maybe", "row 12")]
)
def test_a_bad_row_is_named_and_nothing_is_written(site, capsys, row, words):
    Path("local.csv").write_text(Path("local.csv").read_text() + row)
    assert adapt() == 1
    assert words in capsys.readouterr().err
    assert not Path("adapted").exists()


def test_it_overwrites_nothing(site):
    Path("mine").mkdir()
    Path("mine/README.md").write_text("mine")
    before = contents("model"), contents("mine"), Path("local.csv").read_bytes()
    assert [adapt(out=out) for out in ("model", "mine", "local.csv", "local.csv/x")] == [1] * 4
    assert (contents("model"), contents("mine"), Path("local.csv").read_bytes()) == before


@pytest.mark.parametrize("name", ["svm", "rf", "mlp", "logistic", "nusd"])
def test_a_released_model_keeps_its_scores_and_gets_the_sites_threshold(tmp_path, name):
    model = released_models(tmp_path / "released") / name
    voices = [write_voice(tmp_path / f"{n}.wav", n, ill=n > 3) for n in range(7)]
    pd.DataFrame({"path": voices[:4], "label": 0}).to_csv(tmp_path / "local.csv", index=False)
    adapt_model(model, tmp_path / "local.csv", tmp_path / "adapted", specificity=0.8)
    before, after = (score_recordings(each, voices) for each in (model, tmp_path / "adapted"))
    assert list(after["score"]) == list(before["score"])
    facts = load_model(tmp_path / "adapted").facts
    assert facts["trained_format"] == 1
    assert facts["threshold"] > before["score"][:4].max()
    assert list(after["flagged"]) == list(before["score"] > facts["threshold"])
    assert facts["adaptation"]["flags_nobody"] == (name != "svm" and facts["threshold"] >= 1)


def people(seed, controls, patients, shift=0):
    truth = np.r_[np.zeros(controls, int), np.ones(patients, int)]
    values = np.random.default_rng(seed).normal(truth[:, None] + shift, size=(len(truth), 3))
    names = [f"p{n}" for n in range(len(truth))]
    return pd.DataFrame(values, columns=FEATURES).assign(recording=names, label=truth)


@pytest.fixture
def of_features(tmp_path, monkeypatch):
    """At the new site every feature is 3 higher."""
    monkeypatch.chdir(tmp_path)
    table = people(0, 200, 200).set_index("recording", drop=False)
    rows, cell = (
        table.assign(speaker=table.index, truth=table["label"]),
        Cell("own", "all", "logistic"),
    )
    rows, features = rows.reset_index(drop=True), {cell[:2]: table[FEATURES]}
    fit = fit_procedure(cell, features, rows, {"logistic": {"C": [1]}}, 0.9, True)
    profile = pd.DataFrame({"seconds": [1], "bandwidth": [8000], "level_db": [-20]})
    facts = common_facts("ill", {}, {"audio": {}}, profile, True) | {"columns": FEATURES}
    facts |= {"study": "audit", "speakers": 400, "specificity": 0.9, "tested": "In training"}
    model = as_shareable(fit, facts, table[FEATURES], rows)
    store_model(files(model, performance_table(fit.predict(features, rows)), None), Path("model"))
    (new := people(1, 500, 500, shift=3)).to_csv("new.csv", index=False)
    people(2, 300, 100, shift=3).to_csv("local.csv", index=False)
    return new


def test_with_patients_too_the_risks_and_both_decisions_hold_at_the_site(of_features):
    truth, total = of_features["label"], of_features[FEATURES].sum(axis=1)
    before = score_recordings("model", ["new.csv"])
    assert before["flagged"][truth == 0].mean() > 0.99
    assert adapt() == 0
    after = score_recordings("adapted", ["new.csv"])
    assert after["flagged"][truth == 0].mean() == pytest.approx(0.1, abs=0.04)
    assert list(after["predicted"].groupby(truth).mean()) == pytest.approx([0.19, 0.81], abs=0.05)
    assert (after["risk"] - expit(total - 10.5 - np.log(3))).abs().mean() < 0.04
    assert set(after["risk_prevalence"]) == {0.25}
    assert (before["warnings"] != "").mean() > 0.4 > 10 * (after["warnings"] != "").mean()


def test_a_second_adaptation_replaces_the_first(of_features):
    people(3, 20, 0, shift=-1).to_csv("third.csv", index=False)
    assert adapt() == adapt(model="adapted", table="third.csv", out="again") == 0
    adapt(table="third.csv", out="direct")
    pd.testing.assert_frame_equal(*(score_recordings(m, ["new.csv"]) for m in ("again", "direct")))
    first, second = (json.loads(Path(m, "model.json").read_text()) for m in ("adapted", "again"))
    assert second["adaptation"]["from_sha256"] == first["sha256"]
    assert "In training, the AUC was" in Path("again/README.md").read_text("utf-8")


def test_labels_in_words_are_never_guessed(of_features):
    table = pd.read_csv("local.csv")
    words = table["label"].map({0: "healthy", 1: "ill"})
    table.assign(label=words).to_csv("words.csv", index=False, sep=";", decimal=",")
    with pytest.raises(InputError, match="--positive"):
        adapt_model("model", "words.csv", "words")
    assert adapt() == adapt("--positive", "ill", table="words.csv", out="words") == 0
    cuts = [load_model(Path(name)).facts["cut"] for name in ("adapted", "words")]
    assert cuts[0] == pytest.approx(cuts[1])


def test_a_feature_tables_speakers_count_once_and_a_useless_ranking_is_named(of_features):
    table = people(4, 40, 40).assign(label=[0, 0, 1, 1] * 20)
    table.assign(speaker=[f"s{n // 2}" for n in range(80)]).to_csv("local.csv", index=False)
    found = adapt_model("model", "local.csv", "adapted")
    assert [found.adaptation[key] for key in ("controls", "patients", "recordings")] == [20, 20, 80]
    assert "not shown to beat chance here" in found.summary
