import shutil

import numpy as np
import pytest
import soundfile

from corpus_fixtures import RATE, tone, write_audio
from voxaudit.corpora.inspection import read_corpus
from voxaudit.corpora.problems import exclusions, is_acceptable
from voxaudit.corpora.shards import plan_shards


def read(folder, text, label="ill"):
    (folder / "m.csv").write_text(text)
    corpus = {"format": "manifest", "path": str(folder / "m.csv"), "label": label}
    return read_corpus({"corpus": corpus})[0]


@pytest.fixture
def folder(tmp_path):
    for i, name in enumerate("abcd"):
        write_audio(tmp_path / "audio" / f"{name}.wav", tone(1 + i, 200))
    return tmp_path


def test_rows_keep_their_order_and_ids_stay_text(folder):
    corpus = read(
        folder,
        "Recording;Path;ILL;Gender;Age;Site\n"
        "007;audio\\d.wav;yes;F;65,5;NA\n7;audio/c.wav;no;Male;;x\n"
        "1e3;audio/b.wav;TRUE;;70;x\nNA;audio/a.wav;0;m;NA;x\n",
    )
    table = corpus.recordings
    assert [(p.severity, "no `speaker` column" in p.cause) for p in corpus.problems] == [
        ("warning", True)
    ]
    assert list(table) == ["recording", "speaker", "seconds", "gender", "age", "ill", "site"]
    assert list(table["recording"]) == list(table["speaker"]) == ["007", "7", "1e3", "NA"]
    assert list(table["seconds"]) == [4, 3, 2, 1]
    assert list(table["ill"]) == [1, 0, 1, 0]
    assert list(table["gender"].fillna("")) == ["female", "male", "", "male"]
    assert list(table["age"].fillna(0)) == [65.5, 0, 70, 0]


def test_a_recording_is_named_after_its_file(folder):
    assert list(read(folder, "path,ill\naudio/b.wav,1\n").recordings["recording"]) == ["b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,ill\naudio/a.wav,2\n", "row 2: recording a: bad ill: '2' is not a label"),
        ("path,ill\naudio/a.wav,\n", "row 2: recording a: bad ill: the label is missing"),
        (
            "path,ill,gender\naudio/a.wav,1,0\n",
            "recording a: bad gender: '0' is a code with no key",
        ),
        ("path,ill\naudio/a.wav,1\naudio/a.wav,0\n", "rows 2, 3: recording a: listed twice"),
        ("path,ill,speaker,split\naudio/a.wav,1,s,train\naudio/b.wav,1,s,dev\n", "in two splits"),
        ("path,sick\naudio/a.wav,1\n", "no header row has the column 'ill'"),
    ],
)
def test_contradictory_rows_are_errors(folder, text, cause):
    corpus = read(folder, text)
    assert corpus.recordings.empty
    assert any(p.severity == "error" and cause in str(p) for p in corpus.problems)


def tagged_wav(path, samples):
    with soundfile.SoundFile(path, "w", RATE, 1) as sound:
        for tag in ("title", "artist", "comment", "album"):
            setattr(sound, tag, "x" * 700)
        sound.write(samples)
    return path.read_bytes()


def test_every_bad_file_is_named_at_once_with_its_cause(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 8 * RATE)
    write_audio(tmp_path / "whole.mp3", noise)
    write_audio(tmp_path / "good.wav", tone())
    shutil.copy(tmp_path / "good.wav", tmp_path / "copy.wav")
    write_audio(tmp_path / "loud.wav", np.clip(tone(level=2), -1, 1))
    write_audio(tmp_path / "silent.wav", np.zeros(RATE))
    write_audio(tmp_path / "short.wav", tone(0.4))
    write_audio(tmp_path / "nan.wav", np.append(tone(), np.nan), subtype="FLOAT")
    write_audio(tmp_path / "header.wav", np.zeros(0))
    (tmp_path / "empty.wav").touch()
    (tmp_path / "page.mp3").write_text("<html>Please log in</html>")
    causes = {"silent.wav": "silent", "short.wav": "too short", "nan.wav": "not finite"}
    causes |= {"header.wav": "empty", "empty.wav": "empty", "page.mp3": "not audio"}
    causes |= {"gone.wav": "missing"}
    for suffix in ("wav", "flac", "mp3", "ogg"):
        path = write_audio(tmp_path / f"cut_{suffix}.{suffix}", noise)
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        causes[path.name] = "truncated"

    cut_short = {
        "rf64.wav": write_audio(tmp_path / "rf64.wav", noise, format="RF64").read_bytes(),
        "cover.mp3": b"ID3\3\0\0\0\5\0\0" + bytes(5 << 14) + (tmp_path / "whole.mp3").read_bytes(),
        "tagged.wav": tagged_wav(tmp_path / "tagged.wav", noise),
    }
    for name, content in cut_short.items():
        (tmp_path / name).write_bytes(content[:-9000])
        causes[name] = "truncated"
    causes[write_audio(tmp_path / "other.aiff", noise).name] = "unsupported"

    names = ["good.wav", "copy.wav", "loud.wav", *causes]
    corpus = read(tmp_path, "path,ill\n" + "".join(f"{name},1\n" for name in names))
    assert list(corpus.recordings["recording"]) == ["good", "loud"]
    found = {
        p.file.rpartition("/")[2]: (p.severity, p.cause) for p in corpus.problems if p.recording
    }
    expected = {name: ("error", cause) for name, cause in causes.items()}
    expected |= {"loud.wav": ("warning", "clipping"), "copy.wav": ("excluded", "another speaker")}
    assert {n: (s, c[: len(expected[n][1])]) for n, (s, c) in found.items()} == expected
    assert len(exclusions(corpus.problems)) == len(causes) + 1
    assert not is_acceptable(3, corpus.problems, exclude=False)
    assert is_acceptable(3, corpus.problems, exclude=True)


def test_one_sound_cannot_be_in_training_under_one_id_and_tested_under_another(tmp_path):
    samples = (tone() * 2**14).astype("int16")
    for name in ("a.wav", "again.wav", "b.flac"):
        write_audio(tmp_path / name, samples)
    corpus = read(tmp_path, "path,speaker,ill\na.wav,p,1\nagain.wav,p,1\nb.flac,q,0\n")
    assert list(corpus.recordings["recording"]) == ["a", "again"]
    assert {
        p.recording: p.severity for p in corpus.problems if "copy of recording a" in p.cause
    } == {
        "again": "warning",
        "b": "excluded",
    }


def test_a_new_recording_changes_one_shard():
    def entries(count):
        source = {"intervals": None, "interviewer": None}
        return {f"r{i}": {"source": source, "digest": i, "seconds": 1} for i in range(count)}

    before, after = plan_shards(entries(40), 4), plan_shards(entries(41), 4)
    assert sum(before[shard]["digest"] != after[shard]["digest"] for shard in before) == 1
