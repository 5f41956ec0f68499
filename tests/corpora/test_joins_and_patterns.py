from pathlib import Path

import pandas as pd
import pytest
import yaml

from corpus_fixtures import tone, write_audio
from voxaudit.corpora.inspection import read_corpus
from voxaudit.corpora.listing import corpus_files, list_recordings
from voxaudit.corpora.patterns import NO_FIT, TWO_WAYS, from_names
from voxaudit.errors import InputError
from voxaudit.workflow.new_project import init

# As Bridge2AI-Voice lays them out, with invented values.
FEATURES = """participant_id,session_id,task_name,f0
007,01,vowel,1.5
007,01,reading,2.5
007,02,vowel,3.5
008,01,vowel,4.5
009,01,vowel,5.5
"""


@pytest.fixture(autouse=True)
def _here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def joined(other, manifest=FEATURES, label="phq", **entry):
    Path("m.csv").write_text(manifest)
    Path("o.tsv").write_text(other.replace(",", "\t"))
    corpus = {"format": "manifest", "path": "m.csv", "audio": False, "label": label}
    return list_recordings(corpus | {"join": [{"path": "o.tsv", **entry}]})


def causes(listing, severity):
    return [problem.cause for problem in listing.problems if problem.severity == severity]


@pytest.mark.parametrize("session", ["session_id", "phq9_session_id"])
def test_a_form_joins_on_person_and_session_and_both_sides_rest_is_reported(session):
    listing = joined(f"participant_id,{session},phq\n007,02,9\n007,01,4\n8,01,0\n010,01,7\n")
    assert list(listing.table["phq"]) == ["4", "4", "9", "0", ""]
    (said,) = causes(listing, "warning")
    assert "no row for 1 of the 5 recordings, and 1 of its 4 rows are for no recording" in said
    assert {(p.file, p.recording) for p in listing.problems if "joins no row" in p.cause} == {
        ("m.csv, row 6", "009_1"),
        ("o.tsv, row 5", "010 01"),
    }


def test_rows_are_never_multiplied():
    listing = joined("participant_id,phq\n007,4\n007,9\n008,1\n008,1\n009,2\n")
    assert list(listing.table["phq"]) == ["", "", "", "1", "2"]
    assert [cause.partition(":")[0] for cause in causes(listing, "error")] == [
        "several rows in o.tsv"
    ] * 3


def test_a_shared_column_is_no_key_and_a_disagreement_is_said():
    manifest = "speaker,age,sex,ill\na,60,F,1\nb,,M,0\nc,70,M,1\nd,50,F,1\n"
    other = "speaker,age,sex,ill\na,61,female,yes\nb,55,male,no\nc,-1,male,no\nd,50.0,female,yes\n"
    listing = joined(other, manifest, "ill")
    assert list(listing.table["age"]) == ["60", "55", "70", "50"]
    assert causes(listing, "warning") == [
        "the table o.tsv disagrees with the manifest on `age` in 1 rows, where the manifest's "
        "value stands"
    ]
    assert causes(listing, "error") == ["two values of ill: '1' here, and 'no' in the table o.tsv"]


def test_a_cell_that_equals_a_header_of_the_manifest_is_no_header():
    listing = joined("id,dx\na,PD\nb,PD\nc,HC\n", "speaker,pd\na,1\nb,1\nc,0\n", "pd")
    assert list(listing.table["dx"]) == ["PD", "PD", "HC"]


def test_look_alike_ids_that_have_a_rival_do_not_join():
    listing = joined("speaker,phq\n7,1\nx,2\n", "speaker,f0\n07,1\n007,2\nx,3\n")
    assert list(listing.table["phq"]) == ["", "", "2"]


def test_a_plain_id_of_numbers_is_a_key_only_if_the_config_says_so():
    other = "id,phq\n7,1\n8,2\n9,3\n"
    with pytest.raises(InputError, match="shares no column"):
        joined(other)
    assert list(joined(other, keys={"Participant_ID": "ID"}).table["phq"]) == [*"11123"]
    with pytest.raises(InputError, match="does not say who is who"):
        joined("age,phq\n60,1\n", "speaker,age\na,60\n", keys=["age"])
    with pytest.raises(InputError, match="no row joins"):
        joined("participant_id,phq\nx,1\n")


@pytest.mark.parametrize(
    ("pattern", "name", "fields"),
    [
        ("{speaker}_{task}.wav", "all/008_a.WAV", ["008", "a"]),
        ("{speaker}_{task}.wav", "008_a", ["008", "a"]),
        ("{group}/{speaker}/*", "C:\\data\\PD\\p.1\\a.flac", ["PD", "p.1"]),
        ("{speaker}_{take}_*", "A1_2_quick_brown_fox.mp4", ["A1", "2"]),
        ("{speaker}/{speaker}-{task}", "p1/p1-a.wav", ["p1", "a"]),
        ("{speaker}/{speaker}-{task}", "p1/p2-a.wav", NO_FIT),
        ("{speaker}_{task}.wav", "008.wav", NO_FIT),
        ("{speaker}_{task}.wav", "PD_01_a.wav", TWO_WAYS),
        ("{group}{speaker}.wav", "PD01.wav", TWO_WAYS),
        (r"{speaker,[A-Z]+_\d{2}}_{task}.wav", "PD_01_a.wav", ["PD_01", "a"]),
        ("{speaker}_vowel.wav", "PD_01_vowel.wav", ["PD_01"]),
    ],
)
def test_a_name_is_read_in_one_way_or_not_at_all(pattern, name, fields):
    table, faults = from_names(pd.Series([name]), pattern)
    assert faults.get(0, list(table.iloc[0])) == fields


@pytest.fixture
def _files():
    for n, name in enumerate(["HC/007_a", "HC/007_i", "PD/008_a", "PD/009_a", "PD/notes"]):
        write_audio(Path(f"data/audio/{name}.wav"), tone(0.6, 200 + n))
    Path("data/people.csv").write_text("ID,Age,ill\n7,60,0\n8,70,1\n10,50,1\n")


def read(**keys):
    corpus = read_corpus({"corpus": {"format": "manifest", **keys}})[0]
    return corpus.recordings.set_index("recording"), corpus.problems


@pytest.mark.usefixtures("_files")
def test_files_alone_give_speaker_task_and_label():
    keys = {"pattern": "{group}/{speaker}_{task}.wav", "label": "group", "positive": "PD"}
    table, problems = read(path="data/audio", **keys)
    assert table[["speaker", "task", "group"]].to_numpy().tolist() == [
        *(["007", "a", 0], ["007", "i", 0], ["008", "a", 1], ["009", "a", 1])
    ]
    assert ("error", "notes", NO_FIT) in [(p.severity, p.recording, p.cause) for p in problems]


@pytest.mark.usefixtures("_files")
@pytest.mark.parametrize(
    "keys",
    [
        {"path": "data/audio", "join": [{"path": "data/people.csv", "keys": {"speaker": "ID"}}]},
        {"path": "data/people.csv", "audio": "data/audio", "columns": {"speaker": "ID"}},
    ],
)
def test_files_join_a_table_of_people(keys):
    keys = keys | {"format": "manifest", "pattern": "{speaker}_{task}.wav", "label": "ill"}
    assert read(**keys)[0][["speaker", "age", "ill"]].T.to_dict("list") == {
        "007_a": ["007", 60, 0],
        "007_i": ["007", 60, 0],
        "008_a": ["008", 70, 1],
    }
    assert {"people.csv", "008_a.wav"} <= {file.name for file in corpus_files(keys)}


@pytest.mark.usefixtures("_files")
def test_init_finds_the_pattern():
    Path("data/audio/PD/notes.wav").unlink()
    assert "made as '{speaker}_{task}.wav' says" in " ".join(init(Path("data")))
    corpus = yaml.safe_load(Path("config/config.yaml").read_text())["audit"]["corpus"]
    assert read(**corpus)[0]["task"].to_dict() == {"007_a": "a", "007_i": "i", "008_a": "a"}
