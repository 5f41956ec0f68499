"""`voxaudit init` on a download: the config that it writes reads the corpus after one edit."""

from pathlib import Path

import openpyxl
import pytest
import yaml

from corpus_fixtures import tone, write_audio
from voxaudit.cli import main
from voxaudit.corpora.inspection import read_corpus
from voxaudit.errors import InputError
from voxaudit.workflow.config import load_schema, resolve_config
from voxaudit.workflow.new_project import init
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")
LABELS = ["HC", "PD"] * 6


@pytest.fixture(autouse=True)
def download(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for i, label in enumerate(LABELS):
        write_audio(tmp_path / f"data/audio/{label}/s{i}/v{i}.wav", tone(0.6, 200 + i))


def read(uncomment="", config="config/config.yaml"):
    text = Path(config).read_text(encoding="utf-8")
    assert f"# {uncomment}" in text
    text = text.replace(f"# {uncomment}", uncomment) if uncomment else text
    return read_corpus(resolve_config(yaml.safe_load(text), SCHEMA)["audit"])[0]


@pytest.mark.parametrize("source", ["data", "data/sheets/People.xlsx"])
def test_a_workbook_with_its_own_headers(source, capsys):
    book = openpyxl.Workbook()
    book.active.append(["Key", "Meaning"])
    book.active.append(["PD", "Parkinson's"])
    sheet = book.create_sheet("no")
    sheet.append(["Our study"])
    sheet.append(["Sample_ID", "Patient no", "Age (years)", "Sex", "Smoker", "Label"])
    for i, label in enumerate(LABELS):
        sheet.append([f"v{i}", f"p{i}", 60 + i, "FM"[i // 6], "yn"[i // 6], label])
    Path("data/sheets").mkdir()
    book.save("data/sheets/People.xlsx")
    assert main(["init", source]) == 0
    assert "'label' holds 'HC' (6), 'PD' (6)" in capsys.readouterr().out
    assert "Say in the config who is a patient" in read().problems[0].cause
    corpus = read("positive: [PD]")
    assert corpus.problems == []
    columns = ["recording", "speaker", "gender", "age", "label"]
    assert corpus.recordings[columns].to_numpy().tolist() == [
        [f"v{i}", f"p{i}", ["female", "male"][i // 6], 60 + i, i % 2] for i in range(12)
    ]


def test_a_folder_for_each_class_needs_no_table():
    list(init(Path("data/audio")))
    table = read("positive: [PD]").recordings.set_index("recording")
    assert table.loc[["v2", "v3"], ["speaker", "folder"]].to_numpy().tolist() == [
        ["HC/s2", 0],
        ["PD/s3", 1],
    ]


@pytest.mark.parametrize("ill", ["a: b #c", "null", "010", "x\nnusd: {}"])
def test_the_users_text_stays_text(ill):
    rows = [
        f'audio/{label}/s{i}/v{i}.wav;"{ill if i % 2 else "well"}";6{i},5'
        for i, label in enumerate(LABELS)
    ]
    Path("data/m.csv").write_text("\n".join(["File;Dx: main;Weight", *rows]))
    Path("config").mkdir()
    Path("config/config.yaml").write_text("mine")
    assert "--configfile config/m.yaml" in "".join(init(Path("data/m.csv")))
    assert Path("config/config.yaml").read_text() == "mine"
    text = Path("config/m.yaml").read_text()
    assert list(yaml.safe_load(text)) == ["audit"]
    corpus = yaml.safe_load(text)["audit"]["corpus"]
    assert (corpus["label"], corpus["columns"]) == ("dx: main", {"path": "file"})
    offered = [line.strip("# ") for line in text.splitlines() if "# positive" in line]
    values = {yaml.safe_load(line)["positive"][0] for line in offered}
    assert values == {"well", ill} - {"null"}


def test_a_redcap_export_with_coded_sex_and_three_diagnoses():
    rows = ["record_id,redcap_repeat_instrument,redcap_repeat_instance,sex,dx,sample"]
    for i, label in enumerate(["HC", "PD", "MSA"] * 4):
        rows += [f"p{i},,,{1 + i % 2},{label},", f"p{i},voice,1,,,v{i}"]
    Path("data/export.csv").write_text("\n".join(rows))
    said = "".join(init(Path("data")))
    assert "with `negative` who is a control" in said and "the codes of 'sex'" in said
    config = Path("config/config.yaml")
    text = config.read_text().replace("# female: CODE", "female: 2")
    text = text.replace("# male: CODE", "male: 1").replace("# negative: [HC]", "negative: [HC]")
    config.write_text(text)
    table = read("positive: [PD]").recordings
    assert table[["recording", "speaker", "gender", "dx"]].to_numpy().tolist() == [
        [f"v{i}", f"p{i}", ["male", "female"][i % 2], i % 3] for i in range(12) if i % 3 < 2
    ]


def test_what_cannot_be_found_is_left_to_the_user():
    Path("m.csv").write_text("id,smoker,ill\na,1,0\nb,0,1\nc,0,1\n")
    assert "name the `label`" in (said := "".join(init(Path("m.csv"))))
    assert "say where the audio is" in said
    with pytest.raises(InputError, match="no folder for each class"):
        list(init(Path("data")))
