"""A table with its own headers and labels, and a folder of audio, need only config."""

import unicodedata

import pytest

from corpus_fixtures import tone, write_audio
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.inspection import read_corpus
from voxaudit.corpora.listing import corpus_files
from voxaudit.corpora.model import Problem
from voxaudit.corpora.problems import describe, exclusions, is_acceptable
from voxaudit.publish.settings import public_config
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")
BY_ID = {"audio": "audio", "columns": {"recording": "Sample_ID"}}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add_audio(folder, *names):
    for i, name in enumerate(names):
        write_audio(folder / name, tone(0.6 + i / 10, 200))


def settings(**keys):
    corpus = {"format": "manifest", "path": "m.csv", "label": "Label", **keys}
    return resolve_config({"audit": {"corpus": corpus}}, SCHEMA)["audit"]


def read(tmp_path, text, **keys):
    (tmp_path / "m.csv").write_text(text, encoding="utf-8")
    return read_corpus(settings(**keys))[0]


def with_columns(tmp_path, keys=None, **columns):
    names = [f"r{i}.wav" for i in range(len(next(iter(columns.values()))))]
    add_audio(tmp_path, *names)
    columns = {"path": names, "speaker": names, "Label": "1" * len(names), **columns}
    rows = [columns, *zip(*columns.values(), strict=True)]
    return read(tmp_path, "".join(",".join(row) + "\n" for row in rows), **(keys or {}))


def said(corpus, severity):
    return [str(problem) for problem in corpus.problems if problem.severity == severity]


def by_recording(corpus, column):
    return corpus.recordings.set_index("recording")[column].to_dict()


def test_their_headers_and_a_folder_of_audio(tmp_path):
    add_audio(tmp_path / "audio", "HC/a.1.wav", "PD/b.flac", "PD/007.wav", "PD/c.wav", "x.wav")
    corpus = read(
        tmp_path,
        "Sample_ID,Patient,Age,Sex,Label,Task\n"
        "a.1,p,61,F,HC,vowel\nb,q,70,M,PwPD,Vowel\n7,q,71,M,pwpd,vowel\nc,q,70,M,PwPD,text\n",
        audio="audio",
        columns={"recording": "Sample_ID", "speaker": "Patient"},
        positive=["PwPD"],
        where={"Task": "vowel"},
    )
    table = corpus.recordings[["recording", "speaker", "seconds", "gender", "age", "Label"]]
    assert table.to_numpy().tolist() == [
        ["a.1", "p", 0.6, "female", 61, 0],
        ["b", "q", 0.7, "male", 70, 1],
        ["7", "q", 0.8, "male", 71, 1],
    ]
    (unlisted,) = said(corpus, "warning")
    assert "audio/x.wav: 1 of the audio files have no row" in unlisted
    groups, _ = attribute_table(corpus.recordings, ["sex"], "Label", 65)
    assert list(groups["sex"]) == ["female", "male", "male"]


def test_an_id_gets_one_file_and_never_another_ids(tmp_path):
    add_audio(tmp_path / "audio", "x/a.wav", "y/a.wav", "007.wav")
    corpus = read(tmp_path, "Sample_ID,Label\na,1\n007,0\n7,1\ny/a,1\n,1\n", **BY_ID)
    assert by_recording(corpus, "seconds") == {"007": 0.8, "y/a": 0.7}
    reasons = exclusions(corpus.problems).set_index("recording")["reason"].str[:8].to_dict()
    assert reasons == {"a": "several ", "7": "no audio", "row 6": "no audio"}
    assert {file.name for file in corpus_files(settings(**BY_ID)["corpus"])} == {
        *("m.csv", "a.wav", "007.wav")
    }


@pytest.mark.parametrize(
    ("cells", "keys", "labels"),
    [
        ("1 2 2.0", {"positive": [2]}, [0, 1, 1]),
        ("1 0", {"positive": 0}, [0, 1]),
        ("Yes no", {"positive": [True]}, [1, 0]),
        ("PD MSA HC", {"positive": ["PD", "MSA"]}, [1, 1, 0]),
        ("PD MSA None", {"positive": ["PD"], "negative": ["None"]}, [1, None, 0]),
        ("9.5 10 27", {"positive": {"at_least": "10"}}, [0, 1, 1]),
        ("23 24 27", {"positive": {"under": 24}, "negative": {"at_least": 27}}, [1, None, 0]),
        ("HC HC", {"positive": ["PD"], "negative": ["HC"]}, [0, 0]),
    ],
)
def test_the_config_says_who_is_a_patient(tmp_path, cells, keys, labels):
    corpus = with_columns(tmp_path, keys, Label=cells.split())
    assert [by_recording(corpus, "Label").get(f"r{i}") for i in range(len(labels))] == labels
    assert (said(corpus, "error"), len(said(corpus, "excluded"))) == ([], labels.count(None))


@pytest.mark.parametrize(
    ("cells", "keys", "cause"),
    [
        ("PD HC HC", {}, "holds 'HC' (2), 'PD' (1). Say in the config who is a patient"),
        ("1 1 1 2 2", {}, "Say in the config who is a patient"),
        ("0 1 5 12 20", {}, "Say in the config who is a patient"),
        ("PD HC", {"positive": ["PwPD"]}, "`positive` fits no row"),
        ("PD HC", {"positive": ["PD"], "negative": ["CN"]}, "`negative` fits no row"),
        ("3 12", {"positive": {"at_least": 10}, "negative": {"under": 13}}, "both take '12'"),
        ("PD MCI HC", {"positive": ["PD"]}, "'MCI' (1), 'HC' (1). Say with `negative` which"),
        ("1 0", {"where": {"label": 3}}, "`where` keeps no row"),
    ],
)
def test_a_label_is_never_guessed(tmp_path, cells, keys, cause):
    corpus = with_columns(tmp_path, keys, Label=cells.split())
    (error,) = said(corpus, "error")
    assert cause in error
    assert not is_acceptable(len(corpus.recordings), corpus.problems, exclude=True)


@pytest.mark.parametrize("positive", [{"at_least": 10}, [12]])
def test_a_missing_label_is_no_control(tmp_path, positive):
    corpus = with_columns(tmp_path, {"positive": positive}, Label=["12", "3", "", "NA"])
    assert by_recording(corpus, "Label") == {"r0": 1, "r1": 0}
    assert len(said(corpus, "error")) == 2


def test_a_patient_with_stray_stops_is_a_patient(tmp_path):
    corpus = with_columns(tmp_path, {"positive": ["PD", "MSA"]}, Label=["PD", "P.D.", "HC", "hc."])
    assert list(by_recording(corpus, "Label").values()) == [1, 1, 0, 0]
    (absent,) = said(corpus, "warning")
    assert "no row has ('MSA')" in absent


def test_a_row_that_the_label_leaves_out_need_not_be_sound(tmp_path):
    add_audio(tmp_path, "a.wav", "b.wav")
    text = "path,Label,gender\na.wav,PD,f\nb.wav,HC,f\ngone.wav,MSA,3\n"
    corpus = read(tmp_path, text, positive="PD", negative="HC")
    assert is_acceptable(len(corpus.recordings), corpus.problems, exclude=False)


def test_a_folder_for_each_class(tmp_path):
    add_audio(tmp_path / "data", "PD/01/a.wav", "PD/01/b.wav", "HC/01/a.wav", "HC/.hidden.wav")
    keys = {"path": "data", "label": "folder", "positive": "PD"}
    corpus = read(tmp_path, "", columns={"speaker": "both_folders"}, **keys)
    assert corpus.recordings[["recording", "speaker", "folder"]].to_numpy().tolist() == [
        ["HC/01/a", "HC/01", 0],
        ["PD/01/a", "PD/01", 1],
        ["b", "PD/01", 1],
    ]


def test_only_colliding_ids_get_longer(tmp_path):
    names = ["x/spk01/a.wav", "x/spk02/a.wav", "x/spk02/b.wav", "c.wav", "c.flac", "y/b.wav"]
    add_audio(tmp_path, *names)
    rows = "".join(f"{name},1,{'own' * (name == 'y/b.wav')}\n" for name in names)
    corpus = read(tmp_path, f"path,Label,recording\n{rows}")
    assert list(corpus.sources) == ["spk01/a", "spk02/a", "b", "c.wav", "c.flac", "own"]
    twice = read(tmp_path, f"path,Label\nc.wav,1\n{tmp_path}/x/../c.wav,0\n")
    assert "listed twice" in said(twice, "error")[0]


@pytest.mark.parametrize(("disk", "table"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_either_spelling_of_an_accent_finds_the_file(tmp_path, disk, table):
    add_audio(tmp_path / "audio", unicodedata.normalize(disk, "Zoë/José.wav"))
    for text, keys in [
        ("path,Label\naudio/Zoë/José.wav,1", {}),
        ("Sample_ID,Label\nJosé,1", BY_ID),
    ]:
        assert list(read(tmp_path, unicodedata.normalize(table, text), **keys).sources) == ["José"]


def test_a_row_with_no_path_can_be_excluded(tmp_path):
    add_audio(tmp_path, "a.wav")
    corpus = read(tmp_path, "path,Label\na.wav,1\n,0\n,1\n")
    assert is_acceptable(1, corpus.problems, exclude=True)
    assert list(exclusions(corpus.problems)["recording"]) == ["row 3", "row 4"]


def test_a_table_as_people_type_it(tmp_path):
    corpus = with_columns(
        tmp_path,
        speaker=["P01", "p01", "7", "7.0", "NA", "999"],
        gender=["M", "H"] * 3,
        age=["65+", ">89", "999", "-1", "50", ""],
        site=["St Mary", "St  Mary", "St\u00a0Mary"] * 2,
    )
    table = corpus.recordings
    assert list(table["speaker"]) == ["P01", "p01", "7", "7.0", "NA", "999"]
    assert list(table["age"].fillna(0)) == [0, 0, 0, 0, 50, 0]
    assert (set(table["gender"]), set(table["site"])) == ({"m", "h"}, {"St Mary"})
    wanted = ["2 in `age` (-1, 999)", "M is ambiguous beside H", "'P01' and 'p01'"]
    wanted += ["'7' and '7.0'", "no number of years in 2 of the rows"]
    warnings = said(corpus, "warning")
    assert list(map(str.__contains__, warnings, wanted)) == [True] * 5, warnings


@pytest.mark.parametrize(
    ("columns", "warning"),
    [
        ({"speaker": "aaaabcd"}, "one speaker has 4 of the 7 recordings"),
        ({"site": ["site 1", "site 01", "north"]}, "'site 1' and 'site 01'"),
        ({"Sex": "12"}, "`sex` holds codes with no key"),
        ({"speaker": ["1-11", "11-1", "P1", "P10"], "Sex": "MFMF"}, None),
    ],
)
def test_what_is_doubtful_is_warned_of(tmp_path, columns, warning):
    found = said(with_columns(tmp_path, **columns), "warning")
    assert [warning in each for each in found] == [True] * bool(warning)


def test_a_coded_score_makes_no_patient_and_no_control(tmp_path):
    cells = ["12", "28", "-99", "99", "#NULL!", "-1"]
    corpus = with_columns(tmp_path, {"positive": {"under": 24}}, Label=cells)
    assert by_recording(corpus, "Label") == {"r0": 1, "r1": 0}
    assert [error.partition("the label is missing ")[2] for error in said(corpus, "error")] == [
        f"({cell!r})" for cell in cells[2:]
    ]


def test_codes_are_missing_in_every_column_and_fit_no_range(tmp_path):
    corpus = with_columns(
        tmp_path,
        {"where": {"mmse": {"under": 24}}},
        mmse=["-99", "20", "21", "22"],
        weight=["70", "99", "999", "61"],
        gender=["f", "female.", "-99", "M"],
    )
    assert corpus.recordings[["weight", "gender"]].fillna("").to_numpy().tolist() == [
        *(["99", "female"], ["", ""], ["61", "male"])
    ]
    assert "1 in `weight` (999), 1 in `gender` (-99)" in said(corpus, "warning")[0]


@pytest.mark.parametrize("name", ["Sex", "gender"])
def test_coded_genders_take_a_key(tmp_path, name):
    corpus = with_columns(tmp_path, {"female": 2, "male": [1]}, **{name: ["1", "2.0", "3", "99"]})
    assert list(corpus.recordings["gender"].fillna("")) == ["male", "female", "code 3", ""]


def test_a_failed_formula_is_no_speaker(tmp_path):
    corpus = with_columns(tmp_path, speaker=["a", "#N/A", "#N/A", "-99"])
    assert list(corpus.sources) == ["r0"]
    assert "'#N/A' is a code for a missing value" in said(corpus, "error")[0]


def test_a_participant_id_is_the_speaker(tmp_path):
    add_audio(tmp_path, "a.wav", "b.wav", "c.wav")
    text = "path,Participant ID,Label\na.wav,p,1\nb.wav,p,1\nc.wav,q,0\n"
    corpus = read(tmp_path, text, where={"participant id": ["p", "q"]})
    assert list(corpus.recordings["speaker"]) == ["p", "p", "q"]
    assert (said(corpus, "warning"), "participant id" in corpus.recordings) == ([], False)
    public, _ = public_config({"audit": settings(where={"Participant ID": ["p17"]})}, {})
    assert "p17" not in str(public)


def test_one_clash_can_be_left_out_but_ids_that_restart_at_each_site_cannot(tmp_path):
    speakers, sites = list("aabbccdd"), ["north", "south"] * 4
    one = with_columns(tmp_path, speaker=speakers, site=sites, age=["30", "70", *["50"] * 6])
    assert list(one.recordings["speaker"]) == speakers[2:]
    assert is_acceptable(6, one.problems, exclude=True)
    many = with_columns(tmp_path, speaker=speakers, site=sites, age=[*["30", "70"] * 3, "50", "50"])
    assert not is_acceptable(8, many.problems, exclude=True)
    assert "by joining `site` to it" in said(many, "error")[0]


REDCAP = """\
record_id,redcap_event_name,redcap_repeat_instrument,redcap_repeat_instance,age,sex,Label,mmse,file,snr
1,base,,,61,2,1,22,,
1,base,voice,1,,,,,a.wav,30
1,base,voice,2,,,,,b.wav,
1,later,,,,,,19,,
1,later,voice,1,,,,,c.wav,25
2,base,,,70,1,0,29,,
2,later,,,,,,,,
2,later,voice,1,,,,,d.wav,20
3,base,,,55,1,0,30,,
"""


def test_a_redcap_export_gives_each_recording_its_persons_and_its_events_fields(tmp_path):
    add_audio(tmp_path, "a.wav", "b.wav", "c.wav", "d.wav")
    corpus = read(tmp_path, REDCAP, columns={"path": "file"}, female=2, male=1)
    columns = ["recording", "speaker", "age", "gender", "Label", "mmse", "snr"]
    assert corpus.recordings[columns].to_numpy().tolist() == [
        ["a", "1", 61, "female", 1, "22", "30"],
        ["b", "1", 61, "female", 1, "22", ""],
        ["c", "1", 61, "female", 1, "19", "25"],
        ["d", "2", 70, "male", 0, "", "20"],
    ]
    assert said(corpus, "error") + said(corpus, "warning") == []


def test_one_cause_is_one_message():
    problems = [Problem("error", f"row {i}", f"r{i}", "bad split: 'x'") for i in range(80)]
    problems += [Problem("error", "row 80", "r80", "bad split: 'y'")]
    problems += [Problem("error", "z.wav", "z", "missing")]
    assert describe("audit", problems).splitlines() == [
        "audit: error: 81 recordings: bad split: 'x'. For example:",
        "    row 0: recording r0",
        "    row 80: recording r80: bad split: 'y'",
        "    row 1: recording r1",
        "audit: error: z.wav: recording z: missing",
    ]


def test_the_archives_config_keeps_headers_and_loses_paths_and_people():
    columns = {"path": "File", "speaker": "Patient"}
    where = {"Patient": ["p17", 18], "task": "vowel", "audio": "good"}
    study = settings(audio="/data/audio", columns=columns, where=where)
    public, _ = public_config({"audit": study | {"external": {"b": dict(study["corpus"])}}}, {})
    for corpus in (public["audit"]["corpus"], public["audit"]["external"]["b"]):
        assert corpus["columns"] == columns
        assert (corpus["where"]["task"], corpus["where"]["audio"]) == ("vowel", "good")
        assert [secret in str(corpus) for secret in ("/data", "p17", "m.csv")] == [False] * 3
