"""The target `paper` on a synthetic table of features, whose names are hostile to every format."""

import re
import xml.etree.ElementTree as ET

import docx
import numpy as np
import pandas as pd
import pytest

from marked_corpus import read_members
from paper_checks import (
    NUMBER,
    check_archived,
    check_numbers,
    compiled,
    result_sentences,
    sections,
    unsupported,
)
from reports import text_of
from workflows import run_snakemake

pytestmark = pytest.mark.workflow
LABEL, COLUMN, FEATURES = "ill_%$&#", r"a_b & <c> {50%} \input{x}", "my_voice"
LEVELS = [r"[x]^~\end{document}", "</w:t>--Łódź ą 日本"]
PEOPLE = 120


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Patients of the second level sound like controls. Some come twice, and two lack a label."""
    folder, rng = tmp_path_factory.mktemp("paper"), np.random.default_rng(0)
    who = np.r_[np.arange(PEOPLE), np.arange(12)]
    ill, level = who % 2, who // 2 % 2
    voice = rng.normal(size=(PEOPLE, 4))[who] + 0.2 * rng.normal(size=(len(who), 4))
    voice[:, 0] += 6 * ill * (1 - 0.9 * level)
    people = {"participant_id": [f"p{n}" for n in who], LABEL: ill, COLUMN: np.take(LEVELS, level)}
    people |= {"age": rng.integers(40, 80, PEOPLE)[who] + 3 * (np.arange(len(who)) >= PEOPLE)}
    people |= {"gender": np.take(["female", "male"], who // 4 % 2)}
    table = pd.DataFrame(people).join(pd.DataFrame(voice.round(5)).add_prefix("mfcc"))
    table.loc[[20, 21], LABEL] = np.nan
    table.astype({LABEL: "Int64"}).to_csv(folder / "people.csv", index=False)
    audit = {
        "corpus": {"format": "manifest", "path": "people.csv", "label": LABEL, "synthetic": True},
        "feature_tables": {FEATURES: "people.csv"},
        "subgroups": ["gender", COLUMN],
        "cross_validation": {"repeats": 1},
    }
    (folder / "results/paper").mkdir(parents=True)
    (folder / "results/paper/mine.docx").write_text("an author's own")
    run_snakemake(folder, {"audit": audit, "on_bad_recording": "exclude"}, "paper", "publish")
    return folder / "results", table.dropna(subset=LABEL)


@pytest.fixture(scope="module")
def paper(study):
    return study[0] / "paper"


def test_every_number_in_the_results_is_its_tables(study, paper, tmp_path):
    check_numbers(paper, study[0] / "audit/tables", at_least=60)
    check_archived(read_members(study[0] / "publication.zip"), tmp_path, at_least=60)


def test_that_check_notices_any_wrong_number(study, paper):
    wrong = [
        f"{sentence[: found.end() - 1]}{(int(found[0][-1]) + 3) % 10}{sentence[found.end() :]}"
        for sentence in result_sentences(paper)
        for found in re.finditer(rf"(?<!Table )(?<!Figure ){NUMBER}", sentence)
    ]
    assert unsupported(wrong, study[0] / "audit/tables")[0] == wrong


def test_table_1_is_of_the_people_at_their_first_recordings(study, paper):
    first = study[1].drop_duplicates("participant_id")
    rows = docx.Document(paper / "paper.docx").tables[0].rows
    cells = {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in rows}
    assert cells["Characteristic"] == ["Patients", "Controls"]
    for column, ill in enumerate((1, 0)):
        own, found = first[first[LABEL] == ill], {name: row[column] for name, row in cells.items()}
        assert found["Speakers"] == str(len(own))
        assert found["Recordings"] == str((study[1][LABEL] == ill).sum())
        assert found["Age, years"] == f"{own['age'].mean():.1f} ({own['age'].std():.1f})"
        for level in LEVELS:
            (cell,) = (text for name, text in found.items() if name.endswith(f": {level}"))
            inside = own[COLUMN] == level
            assert cell == f"{inside.sum()} ({inside.mean():.0%})"


def test_the_latex_compiles_and_fits_its_pages(paper, tmp_path):
    log = compiled(paper, tmp_path / "paper")
    assert "too large" not in log
    assert all(float(pt) < 5 for pt in re.findall(r"Overfull \\hbox \(([\d.]+)pt", log))


def test_the_figures_are_as_wide_as_one_column_or_two_and_say_who_was_left_out(paper):
    figures = [ET.parse(path).getroot() for path in sorted(paper.glob("figures/*.svg"))]
    assert {round(float(each.get("width")[:-2]) / 72 * 25.4) for each in figures} == {89, 183}
    assert len(figures) == len(docx.Document(paper / "paper.docx").inline_shapes) > 4
    texts = [" ".join(" ".join(each.itertext()).split()) for each in figures]
    assert all("Synthetic data" in text for text in texts)
    assert re.search("132 recordings.* 2 left out.* 130 recordings.* 59 patients", texts[0])


def test_the_bibliography_is_of_what_is_cited_and_nothing_else(paper):
    cited = re.findall(r"\\cite\{(.*?)\}", (paper / "paper.tex").read_text(encoding="utf-8"))
    keys = re.findall(r"^@\w+\{(\w+),", (paper / "references.bib").read_text(), re.MULTILINE)
    assert set(keys) == set(",".join(cited).split(",")) > {"shah2020", "platt1999"}
    assert not {"lin1989", "boersma2001", "eyben2016"} & set(keys)
    assert len(sections(paper / "paper.docx")["References"]) == len(keys)


def test_the_report_has_the_papers_methods(study, paper):
    page = text_of(study[0])
    methods = " ".join(sections(paper / "paper.docx")["Methods"])
    pieces = re.split(r"\xa0\[[\d, ]+\]|\[For the authors.*?\]|(?<=\.) ", methods)
    assert [piece for piece in pieces if piece.strip() not in page] == []
    assert "pooled by rank" in methods and "multiplied by 2.5" in methods
    assert "Praat" not in methods


def test_the_limitations_and_the_checklist_follow_the_run(paper):
    text = sections(paper / "paper.docx")
    limitations = " ".join(text["Limitations"])
    assert all(each in limitations for each in ("With no audio", "one corpus only", "synthetic"))
    rows = docx.Document(paper / "paper.docx").tables[-1].rows
    items = {row.cells[0].text: [cell.text for cell in row.cells[2:]] for row in rows[1:]}
    assert {int(re.match(r"\d+", number)[0]) for number in items} == set(range(1, 28))
    assert items["20a"] == ["Results: Participants; Figure 1", ""]
    assert items["17"] == ["", "All of it."]
    assert all(any(cells) for cells in items.values())


def test_an_authors_own_file_stays(paper):
    assert (paper / "mine.docx").read_text() == "an author's own"
