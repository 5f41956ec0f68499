import csv
import unicodedata

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voxaudit.errors import InputError
from voxaudit.tables import read_table, write_table
from voxaudit.tables.groups import as_groups
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.thousands import ungrouped
from voxaudit.tables.users import parse_gender, parse_label, parse_number, read_user_table

CLEAN = {"path": ["a.wav", "b, c.wav"], "id": ["007", "NA"]}


@pytest.mark.parametrize(
    "text",
    [
        'path,id\na.wav,007\n"b, c.wav",NA\n',
        "path;id\na.wav;007\nb, c.wav;NA",
        "\ufeffpath\tid\r\na.wav\t007\r\nb, c.wav\tNA\r\n",
        "Our study, 2026\n\n;;\n; Path ;ID;\n;a.wav ;007;\n;;;\n;b, c.wav;NA;\n\n",
    ],
)
def test_saved_forms_give_the_clean_table(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert read_user_table(tmp_path / "t.csv", ["path", "id"]).to_dict("list") == CLEAN


def test_a_workbook_gives_what_its_cells_show(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet("table")
    for row in (["A title"], [], ["Path", "ID"], ["a.wav", 7], ["b, c.wav", "NA"]):
        sheet.append(row)
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "t.xlsx")
    table = read_user_table(tmp_path / "t.xlsx", ["path", "id"])
    assert table.to_dict("list") == CLEAN
    assert list(table.index) == [4, 5]


def test_both_spellings_of_an_accent_are_one_name(tmp_path):
    names = [unicodedata.normalize(form, "José") for form in ("NFC", "NFD")]
    (tmp_path / "t.csv").write_text("\n".join(["id", *names]), encoding="utf-8")
    assert read_user_table(tmp_path / "t.csv", ["id"])["id"].nunique() == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"path,label\na,1\n", "no header row has the column 'id'"),
        ("t.csv", b"path,id,ID\na,1,2\n", "'id' appears twice"),
        ("t.csv", b"path,id\na,1\nb,6,5\n", "row 3: more cells"),
        ("t.csv", b'path,id\na,"1\nb,2\nc,3\n', "row 2: a quote is never closed"),
        ("t.csv", "path,id\né,1\n".encode("cp1252"), "not UTF-8"),
        ("t.xlsx", b"path,id\n", "not a readable table"),
    ],
)
def test_a_bad_table_is_refused_with_file_and_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_user_table(tmp_path / name, ["path", "id"])


def test_cells_parse_as_people_type_them():
    assert [parse_label(t) for t in ("1", "0", "Yes", "no", "TRUE", "1.0", "0,0")] == [
        *(1, 0, 1, 0, 1, 1, 0)
    ]
    assert [parse_gender(t) for t in ("F", "Female", "m", "")] == ["female", "female", "male", None]
    assert {parse_gender(t) for t in ("female.", "F*", "fe male", "Women")} == {"female"}
    assert [parse_label(t) for t in ("Yes.", "no;", "1.")] == [1, 0, 1]
    with pytest.raises(ValueError, match="slip for female"):
        parse_gender("femal")
    assert parse_number("65,5") == parse_number("65.5") == 65.5
    for parse, text in [(parse_label, "2"), (parse_gender, "1"), (parse_number, "inf")]:
        with pytest.raises(ValueError, match=text):
            parse(text)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("'=+-@0 1e.NA\t\"é", min_size=1), min_size=1, max_size=5))
def test_our_tables_give_back_any_id(tmp_path_factory, ids):
    path = tmp_path_factory.getbasetemp() / "ids.tsv"
    write_table(pd.DataFrame({"recording": ids, "n": -1}), path)
    assert read_table(path).to_dict("list") == {"recording": ids, "n": [-1] * len(ids)}


def test_a_spreadsheet_runs_no_text_of_ours(tmp_path):
    write_table(pd.DataFrame({"group": ["=1+1"], "gap": [-0.5]}), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text() == "group\tgap\n'=1+1\t-0.5\n"


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        ("F Female m male NA", ["female", "male"]),
        ("yes 1 No 0 TRUE", ["No", "yes"]),
        ("10 1,5 1.5 2.0 2", ["1,5", "2", "10"]),
        ("007 7 None north North", ["007", "7", "None", "north"]),
        ("S M L", ["L", "M", "S"]),
        ("female. F \uff26 male, 'M' M\x00", ["female", "male"]),
        ("north. North North St.Mary st_mary St-Mary;", ["North", "St.Mary"]),
        ("A A- A+ <65 >65 65+", ["65+", "<65", ">65", "A", "A+", "A-"]),
        ("snr-5 snr5 snr_5 1-11 11-1 .5 5 5.", [".5", "5", "1-11", "11-1", "snr-5", "snr5"]),
    ],
)
def test_spellings_of_one_value_are_one_group(cells, groups):
    assert list(as_groups(pd.Series(cells.split())).cat.categories) == groups


WEIGHTS = " ".join(map(str, range(45, 130)))


@pytest.mark.parametrize(
    ("name", "honest", "codes"),
    [
        ("weight", "45 77 88 99", "-99 999 -1 999.0 999,9 #NULL! #DIV/0! . .a refused UNK"),
        ("weight", WEIGHTS, "-9 -8 9999"),
        ("weight", "40 99", ""),
        ("age", "18 22 25 77 99", "-1"),
        ("mmse", "0 9 22 30", "-1 −99 77 88 99"),
        ("mmse_change", "-1 0 1 2 9", ""),
        ("change", "-9 -3 -1 0 4", "-99"),
        ("level", "-99 -60 -30", "-999"),
        ("spo2", "97 98 99", ""),
        ("spo2", "90 91 92 93 94 95 96 97 98 89 88" + " 99" * 40, ""),
        ("f1", "450 666 777 999 1200", "-999 99999"),
        ("x", WEIGHTS.replace("99", ""), "99 " * 20),
        ("smoker", "0 1", "9 8"),
        ("side", "-1 1", ""),
        ("visit", "1 2 3 7 9", ""),
        ("smoker", "yes no unknown none", "-99 999 #NULL! missing ?"),
        ("empty", "", "-99 999"),
    ],
)
def test_codes_are_told_from_honest_values(name, honest, codes):
    cells = pd.Series([*honest.split(), *codes.split()], name=name, dtype=str)
    assert list(cells[is_missing_code(cells)]) == codes.split()


def test_one_persons_many_rows_are_no_pile():
    cells = pd.Series([*WEIGHTS.split(), *["99"] * 30], name="weight")
    assert not is_missing_code(cells, speakers=cells).any()


@pytest.mark.parametrize(
    ("cells", "beside", "values"),
    [
        (["1,377", "12,000"], "0.5", [1377, 12000]),
        (["1.377", "12.000"], "0,5", [1377, 12000]),
        (["1,377", "950"], "", [1377, 950]),
        (["1\u00a0377,5", "1 200 000"], "", [1377.5, 1200000]),
        (["1,377.5", "2,000"], "", [1377.5, 2000]),
        (["1,377", "12,000"], "0,5", [1.377, 12]),
        (["1.377", "12.000"], "", [1.377, 12]),
        (["1.377", "950"], "0.5", [1.377, 950]),
        (["1,377", "0,950"], "0.5", [1.377, 0.95]),
    ],
)
def test_a_mark_between_thousands_is_no_decimal_mark(cells, beside, values):
    table, _ = ungrouped(pd.DataFrame({"x": cells, "y": beside, "id": "1,001"}), ["id"])
    assert (list(map(parse_number, table["x"])), table["id"][0]) == (values, "1,001")


CELL = st.text("07eNA ,;\t\"'=é$", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    rows=st.lists(st.lists(CELL, min_size=2, max_size=2), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    above=st.lists(st.sampled_from([[], ["A title, 2026"], ["", ""]]), max_size=3),
    margin=st.integers(0, 2),
    header=st.sampled_from([["path", "id"], [" Path", "ID "]]),
)
def test_any_saved_form_gives_back_any_cells(
    tmp_path_factory, rows, delimiter, ending, encoding, above, margin, header
):
    path, blank = tmp_path_factory.getbasetemp() / "saved.csv", [""] * margin
    with path.open("w", encoding=encoding, newline="") as stream:
        table = [[*blank, *row, *blank] for row in (header, *rows, [])]
        csv.writer(stream, delimiter=delimiter, lineterminator=ending).writerows(above + table)
    assert read_user_table(path, ["path", "id"]).to_numpy().tolist() == rows
