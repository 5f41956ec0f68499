"""ADReSS and ADReSSo, on invented downloads."""

import pytest

from corpus_fixtures import tone, write_audio
from voxaudit.audit.cohorts import draw_cohorts, members, why_too_small
from voxaudit.audit.design import Task, seeds
from voxaudit.audit.paper.grid import split_cohort
from voxaudit.corpora.challenge import read_segmentation
from voxaudit.corpora.chat import BadTranscript
from voxaudit.corpora.inspection import read_corpus, with_split
from voxaudit.demo.pitt import write_transcript
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT

TURNS = [("INV", 0, 0.5), ("PAR", 0.5, 1.5), ("INV", 1.5, 2), ("PAR", 2, 3)]
SEGMENTS = '"","speaker","begin","end"\n' + "".join(
    f'"{i}","{who}",{a * 1000:.0f},{b * 1000:.0f}\n' for i, (who, a, b) in enumerate(TURNS)
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@pytest.fixture
def adress(tmp_path):
    root = tmp_path / "ADReSS-IS2020-data"
    groups = {"cc": range(901, 907), "cd": range(911, 917), "": range(921, 925)}
    for group, numbers in groups.items():
        side = root / ("train" if group else "test")
        for n in numbers:
            write_audio(side / "Full_wave_enhanced_audio" / group / f"S{n}.wav", tone(3, n))
            write_audio(side / "Normalised_audio-chunks" / group / f"S{n}-1-0-900.wav", tone())
            header = "70;|female|||Participant|"
            write_transcript(side / "transcription" / group / f"S{n}.cha", header, TURNS)
        if group:
            rows = [f"S{n} ;{n - 840} ;  male ;{'NA' if n == 901 else 20}" for n in numbers]
            write(side / f"{group}_meta_data.txt", "\r\n".join(["ID   ;age ;gender ;mmse", *rows]))
    write(root / "test/meta_data.txt", "ID ;age ;gender\nS921 ;55 ;1\n")
    write(tmp_path / "labels.txt", "ID;Label\nS921 ;1\nS922 ;0\nS923 ;1\nS924 ;0\n")
    return {"format": "adress", "path": str(root), "test_labels": str(tmp_path / "labels.txt")}


@pytest.fixture
def adresso(tmp_path):
    root = tmp_path / "ADReSSo21"
    places = [
        *(("diagnosis/train", group, f"adrso90{n}") for n, group in enumerate(["ad", "cn", "cn"])),
        ("diagnosis/test-dist", "", "adrsdt1"),
        ("progression/train", "decline", "adrsp901"),
    ]
    for n, (side, group, stem) in enumerate(places):
        write_audio(root / side / "audio" / group / f"{stem}.wav", tone(3, 200 + n))
        segments = SEGMENTS.replace("PAR", "INV") if stem == "adrso902" else SEGMENTS
        write(root / side / "segmentation" / group / f"{stem}.csv", segments)
    scores = '"","adressfname","mmse","dx"\n"1","adrso900",18,"ad"\n"2","adrso901",29,"cn"\n'
    write(root / "diagnosis/train/adresso-train-mmse-scores.csv", scores)
    write(tmp_path / "labels.csv", "ID,Dx\nadrsdt1,ProbableAD\n")
    return {"format": "adresso", "path": str(root), "test_labels": str(tmp_path / "labels.csv")}


def read(corpus):
    found, _ = read_corpus({"corpus": corpus})
    table = found.recordings.set_index("recording", drop=False).rename_axis(None)
    return found, table, {p.recording: p.cause for p in found.problems if p.severity != "warning"}


def test_adress_as_distributed(adress):
    corpus, table, left_out = read(adress)
    assert left_out == {}
    assert list(table["ad"]) == [0] * 6 + [1] * 6 + [1, 0, 1, 0]
    assert list(table["split"]) == ["train"] * 12 + ["test"] * 4
    assert list(table.loc[["S902", "S921", "S922"], "age"]) == [62, 55, 70]
    assert list(table.loc[["S902", "S921"], "gender"]) == ["male", "female"]
    assert list(table["mmse"][:2].fillna(-1)) == [-1, 20]
    assert corpus.sources["S901"].intervals == [(0.5, 1.5), (2, 3)]
    assert any("drawn from Pitt" in problem.cause for problem in corpus.problems)


def test_adresso_as_distributed(adresso):
    corpus, table, left_out = read(adresso)
    assert left_out == {"adrso902": "no participant speech with times"}
    assert table[["ad", "split"]].T.to_dict("list") == {
        "adrsdt1": [1, "test"],
        "adrso900": [1, "train"],
        "adrso901": [0, "train"],
    }
    assert corpus.sources["adrsdt1"].intervals == [(0.5, 1.5), (2, 3)]


def test_both_studies_honour_the_official_split(adress):
    schema = load_schema(ROOT / "workflow" / "schemas")
    study = resolve_config({"audit": {"corpus": adress}}, schema)["audit"]
    assert (study["split_by"], len(seeds(study))) == ("official", 1)
    corpus, table, _ = read(adress)
    cohort = members(table, draw_cohorts(table, "ad", {}, 0), "imbalanced", Task("ad"))
    training, unseen = split_cohort(cohort, cohort, "official", 7)
    assert (len(training), list(unseen["recording"])) == (12, ["S921", "S922", "S923", "S924"])
    uneven = table.drop(["S901", "S922"])
    balanced = members(
        uneven, draw_cohorts(uneven, "ad", {}, 0, "official"), "balanced", Task("ad")
    )
    assert balanced.value_counts(["split", "truth"]).sort_index().tolist() == [1, 2, 5, 5]
    splits = with_split(corpus, "ad").recordings["split"]
    assert (set(splits[:12]), set(splits[12:])) == ({"train", "dev"}, {"test"})


def test_without_test_labels_the_test_set_is_left_out_and_the_audit_says_what_to_do(adress):
    del adress["test_labels"]
    _, table, left_out = read(adress)
    assert list(left_out) == ["S921", "S922", "S923", "S924"]
    assert "`test_labels`" in why_too_small(table.assign(truth=table["ad"]), "ad", "official")


def test_contradictions_and_missing_files_are_errors(adresso, tmp_path):
    write(tmp_path / "labels.csv", "ID,Dx\nadrsdt1,ProbableAD\nadrso901,ProbableAD\n")
    next(tmp_path.rglob("adrso900.wav")).unlink()
    write(next(tmp_path.rglob("adrsdt1.csv")), "speaker,begin,end\nPAR,0,soon\n")
    _, table, left_out = read(adresso)
    assert table.empty
    assert left_out["adrso901"].startswith("two labels")
    assert left_out["adrso900"].endswith("lacks its audio")
    assert left_out["adrsdt1"] == "row 2, column 'end': 'soon' is not a number"


@pytest.mark.parametrize(
    ("row", "cause"), [("PAR;0;1.500", "thousands separator"), ("Total;0;9", "no speaker's code")]
)
def test_an_ambiguous_segmentation_is_refused(tmp_path, row, cause):
    write(tmp_path / "s.csv", f"speaker;begin;end\n{row}\n")
    with pytest.raises(BadTranscript, match=f"row 2.*{cause}"):
        read_segmentation(tmp_path / "s.csv")
