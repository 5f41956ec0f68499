"""`voxaudit score`, with models of synthetic voices."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from corpus_fixtures import tone, write_audio, write_voice
from saved_models import RELEASED, released_models, saver
from voxaudit.audio.source import Source
from voxaudit.cli import main
from voxaudit.corpora.inspection import inspect
from voxaudit.corpora.model import Problem
from voxaudit.errors import InputError
from voxaudit.features import mfcc
from voxaudit.saved import reference
from voxaudit.saved.command import score_recordings
from voxaudit.saved.extraction import load_measure
from voxaudit.saved.folder import Saved, load_model
from voxaudit.tables import read_table


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    return saver(tmp_path_factory.mktemp("corpus"))


@pytest.fixture(scope="module")
def kept(save, tmp_path_factory):
    save(folder := tmp_path_factory.mktemp("kept") / "model")
    return folder


@pytest.fixture
def model(kept, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for n, name in enumerate("ab"):
        write_voice(f"{name}.wav", 50 + n)
    return shutil.copytree(kept, tmp_path / "model")


@pytest.fixture
def released(tmp_path):
    return released_models(tmp_path / "released")


def edit(model, change):
    facts = json.loads((model / "model.json").read_bytes())
    change(facts)
    (model / "model.json").write_text(json.dumps(facts))


def score(*audio, out="scores.tsv"):
    return main(["score", "model", *audio, "--out", out])


@pytest.mark.parametrize("name", ["svm", "rf", "mlp", "logistic", "nusd"])
def test_a_released_model_gives_the_scores_that_it_gave(released, tmp_path, name, caplog):
    new = [write_voice(tmp_path / f"{n}.wav", n, ill=n % 2, seconds=2) for n in range(100, 104)]
    theirs = read_table(RELEASED / "scores.tsv").query("model == @name").dropna(axis=1)
    theirs = theirs.drop(columns=["model", "recording"])
    ours = score_recordings(released / name, new)[theirs.columns]
    assert ours.to_numpy(float) == pytest.approx(theirs.to_numpy(), abs=1e-4)
    assert ("participants' own features" in caplog.text) == (name == "svm")


def test_the_card_says_what_the_model_holds(save, kept, tmp_path):
    card = (kept / "README.md").read_text(encoding="utf-8")
    assert "holds no participant's features" in card
    assert f"{load_model(kept).facts['closeness']['mean_risk']:.3f} on average" in card
    tested = save(tmp_path / "exact", exact=True)
    assert "can hold participants' own" in (tmp_path / "exact/README.md").read_text("utf-8")
    ours = score_recordings(tmp_path / "exact", tested["path"])
    assert list(ours["score"]) == pytest.approx(list(tested["score"]), abs=1e-6)


@pytest.mark.parametrize("out", ["scores.tsv", "scores.csv"])
def test_earlier_scores_are_replaced_only_if_none_is_lost(model, out, capsys):
    assert score("a.wav", "typo.wav", out=out) == 1
    assert score("a.wav", out=out) == score("a.wav", "b.wav", out=out) == 0
    before = Path(out).read_text()
    assert len(before.splitlines()) == 3
    assert "typo" not in before
    capsys.readouterr()
    assert score("typo.wav", out=out) == score("a.wav", out=out) == 1
    assert "typo.wav: not scored: missing" in capsys.readouterr().err
    write_voice("b.wav", 99, ill=True)
    assert score("a.wav", "b.wav", out=out) == 1
    assert Path(out).read_text() == before
    assert {path.name for path in Path().iterdir()} == {"a.wav", "b.wav", "model", out}


@pytest.mark.parametrize("column", ["notes", "recording", "predicted", "warnings", "fault"])
def test_what_a_user_wrote_among_the_scores_is_kept(model, column):
    score("a.wav", "typo.wav")
    table = read_table("scores.tsv", text=True)
    table.loc[0, column] = "seen by Dr Ng"
    table.to_csv("scores.tsv", sep="\t", index=False)
    assert score("a.wav") == 1
    assert "seen by Dr Ng" in Path("scores.tsv").read_text()


def test_a_note_beside_a_recording_that_failed_is_kept(model):
    score("a.wav", "typo.wav")
    table = read_table("scores.tsv", text=True)
    table.loc[1, "warnings"] = "record again"
    table.to_csv("scores.tsv", sep="\t", index=False)
    assert score("a.wav") == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda facts: facts.update(threshold=0.9),
        lambda facts: facts["cleaning"].update(normalise=False),
        lambda facts: facts.pop("scale"),
        lambda facts: facts.pop("sha256"),
        lambda facts: facts.update(format=1),
    ],
)
def test_changed_settings_are_refused(model, change):
    edit(model, change)
    with pytest.raises(InputError, match=r"model\.json: it was changed"):
        score_recordings(model, ["a.wav"])


def test_settings_that_are_only_laid_out_otherwise_are_read(model):
    facts = json.loads((model / "model.json").read_bytes())
    text = json.dumps(facts, indent=4, sort_keys=True)
    (model / "model.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert score("a.wav") == 0


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("svm", lambda facts: facts.pop("cut")),
        ("svm", lambda facts: facts["cleaning"].pop("denoise_strength")),
        ("svm", lambda facts: facts.update(classifier="mlp")),
        ("svm", lambda facts: facts.update(layers=["7"])),
        ("rf", lambda facts: facts.update(threshold=0.9)),
        ("rf", lambda facts: facts.update(feature="egemaps")),
        ("nusd", lambda facts: facts.update(seeds=[7])),
        ("nusd", lambda facts: facts.update(model="ecapa")),
    ],
)
def test_a_released_models_settings_must_fit_together(released, name, change):
    edit(released / name, change)
    with pytest.raises(InputError, match=r"model\.json"):
        score_recordings(released / name, [write_voice(released / "a.wav", 0)])


def test_noise_gets_the_reason_and_no_decision(model, save):
    write_audio("noise.wav", np.random.default_rng(0).normal(0, 0.05, 19_200))
    assert score("noise.wav", "a.wav") == 1
    noise, voice = read_table("scores.tsv").to_dict("records")
    assert noise["fault"].startswith("no voice")
    assert np.isnan([noise[name] for name in ("score", "predicted", "risk", "flagged")]).all()
    assert voice["predicted"] in (0, 1)


def test_a_model_of_format_2_withholds_only_what_has_no_pitch(model, save):
    write_audio("noise.wav", np.random.default_rng(0).normal(0, 0.05, 19_200))
    write_audio("tone.wav", tone(1.2))
    tested = save(Path("older"), exact=True, older=True)
    assert load_model(Path("older")).facts["format"] == 2
    found = score_recordings("older", ["noise.wav", "tone.wav", *tested["path"]])
    assert list(found["score"][2:]) == pytest.approx(list(tested["score"]), abs=1e-6)
    assert found["fault"][:2].notna().tolist() == [True, False]
    assert "music" in score_recordings(model, ["tone.wav"])["fault"][0]

    whispers = [Problem("warning", "", f"r{n}", found["fault"][0]) for n in range(6)]
    save(Path("whispered"), problems=whispers, older=True)
    (row,) = score_recordings("whispered", ["noise.wav"]).to_dict("records")
    assert row["predicted"] in (0, 1)
    assert "no voice" in row["warnings"]


def test_the_warnings_of_check_are_given(model, capsys):
    voice = 20 * soundfile.read("b.wav")[0]
    write_audio("loud.wav", np.c_[voice, -voice].clip(-1, 1))
    shutil.copy("a.wav", "again.wav")
    assert score("loud.wav", "a.wav", "again.wav") == 0
    loud, _, again = read_table("scores.tsv")["warnings"]
    assert len(checked := inspect(Source("loud.wav")).warnings) == 2
    assert loud.startswith("; ".join(checked))
    assert "copy of recording a's" in again
    assert "for 1 of 3 recordings: clipping." in capsys.readouterr().out


def test_each_file_of_a_folder_is_accounted_for_under_its_own_id(model, caplog):
    for n, name in enumerate(["x/a.wav", "y/a.wav", "y/a.flac", "y/b.wav", "c.aiff"]):
        write_voice(f"new/{name}", n)
    Path("new/notes.txt").write_text("")
    table = score_recordings(model, ["new", Path("new/y/b.wav").absolute()])
    assert list(table["recording"]) == ["c", "x/a.wav", "y/a.flac", "y/a.wav", "b"]
    assert table["fault"][0].startswith("unsupported")
    assert table["score"][1:].notna().all()
    assert "notes.txt" in caplog.text


def test_features_that_have_drifted_are_refused_with_the_versions(model, monkeypatch):
    then = reference.versions()
    assert load_model(model).facts["libraries"] == then
    assert {"librosa", "opensmile", "noisereduce"} <= {*then}
    monkeypatch.setattr(reference, "versions", lambda: then | {"librosa": "99"})
    assert score("a.wav") == 0
    monkeypatch.setattr(mfcc, "WINDOW", 1024)
    with pytest.raises(InputError, match=rf"other features.*\(librosa=={then['librosa']}\)"):
        score_recordings(model, ["a.wav"])


def test_features_that_drifted_before_the_saving_are_refused(save, tmp_path):
    with pytest.raises(InputError, match="other features than when they were measured"):
        save(tmp_path / "stale", change=1)


def test_rounding_is_no_drift_even_where_egemaps_jumps():
    measure = load_measure({"feature": "egemaps", "layers": ["all"]}, "fp32")
    model = reference.with_reference(Saved({"cleaning": {}, "voxaudit": ""}, {}), measure, 0)
    for step in (1e-7, -1e-7):
        reference.require_same_features(model, lambda samples, by=step: measure(samples + by))
    with pytest.raises(InputError, match="other features"):
        reference.require_same_features(model, lambda samples: measure(samples * 1.05))
