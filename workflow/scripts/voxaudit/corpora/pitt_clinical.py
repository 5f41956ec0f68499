"""A Pitt visit's clinical facts, from the spreadsheet and the transcript's header."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.chat import Transcript
from voxaudit.errors import InputError
from voxaudit.tables.users import GENDERS, parse_number, read_user_table

# By the visit in a file's name: date, MMSE, Hamilton, diagnosis. The first three count visits
# from one, the diagnoses from zero.
VISIT_COLUMNS = {
    0: ("idate", "mms", "hamilton", "basedx"),
    1: ("visit2da", "mmse2", "hamilt2", "dx1"),
    **{v: (f"visit{v + 1}", f"mmse{v + 1}", f"hamilt{v + 1}", f"dx{v}") for v in range(2, 10)},
}
MAX_MMSE, MAX_HAMD, MAX_AGE = 30, 76, 120  # 76 tops the longest Hamilton scale, of 24 items
AD, CONTROL, OTHER = "AD", "control", "other"
DIAGNOSIS_CODES = {"1": AD, "2": AD, "8": CONTROL}
DIAGNOSIS_NAMES = {"probablead": AD, "possiblead": AD, "control": CONTROL}
SEXES = {"1": "male", "0": "female", **GENDERS}
AGE_SLACK_YEARS = 1.5  # both sources round, and transcripts only estimate later visits' ages


@dataclass
class Visit:
    age: float | None = None
    gender: str | None = None
    mmse: float | None = None
    hamd: float | None = None
    diagnosis: str | None = None
    warnings: list[str] = field(default_factory=list)


def read_spreadsheet(path: Path) -> dict[int, dict[str, str]]:
    """Participant → the cells of their row that voxaudit uses."""
    used = {"id", "entryage", "sex", *(name for names in VISIT_COLUMNS.values() for name in names)}
    # Only the sheet `data` counts: `readme` lists the same names, one to a row.
    table = read_user_table(path, ["id"], only=used, sheet="data")
    people: dict[int, dict[str, str]] = {}
    for row, cells in table[table["id"] != ""].iterrows():
        person = _number(cells["id"], 999)
        if person is None:
            raise InputError(f"{path}, row {row}: the id {cells['id']!r} is no participant number.")
        if people.setdefault(int(person), dict(cells)) != dict(cells):
            raise InputError(f"{path}, row {row}: id {person:.0f} has two rows; keep one.")
    return people


def visit_facts(transcript: Transcript, row: Mapping[str, str], number: int) -> Visit:
    """Scores and diagnosis from the spreadsheet, age and sex from the transcript, each with the
    other as its fallback. Disagreements become warnings."""
    _, mmse, hamd, diagnosis = (row.get(column, "") for column in VISIT_COLUMNS[number])
    visit = Visit()

    def score(name: str, text: str, top: float) -> float | None:
        value = _number(text, top)
        if text and value is None:
            visit.warnings.append(f"{name} of {text!r} is no valid score, and counts as missing")
        return value

    def disagree(name: str, sheet: Any, header: Any) -> None:
        visit.warnings.append(f"{name} is {sheet} in the spreadsheet, {header} in the transcript")

    def sheet_first(name: str, sheet: Any, header: Any) -> Any:
        if None not in (sheet, header) and sheet != header:
            disagree(name, sheet, header)
        return header if sheet is None else sheet

    header_mmse = score("the transcript's MMSE", transcript.education or "", MAX_MMSE)
    visit.mmse = sheet_first("MMSE", score("the spreadsheet's MMSE", mmse, MAX_MMSE), header_mmse)
    visit.hamd = score("the spreadsheet's HAM-D", hamd, MAX_HAMD)
    code, group = _number(diagnosis, 999), (transcript.group or "").lower()
    visit.diagnosis = sheet_first(
        "the diagnosis",
        DIAGNOSIS_CODES.get(str(int(code))[0], OTHER) if code else None,
        DIAGNOSIS_NAMES.get(group, OTHER) if group else None,
    )

    sheet_sex = SEXES.get(row.get("sex", "").lower().removesuffix(".0"))
    visit.gender = SEXES.get((transcript.sex or "").lower()) or sheet_sex
    if sheet_sex and sheet_sex != visit.gender:
        disagree("sex", sheet_sex, visit.gender)

    sheet_age, dated = _age_at_visit(row, number)
    visit.age = sheet_age if transcript.age is None else transcript.age
    if sheet_age is not None and transcript.age is None and not dated:
        visit.warnings.append("age is estimated as the entry age plus a year for each visit")
    elif dated and sheet_age and visit.age and abs(sheet_age - visit.age) > AGE_SLACK_YEARS:
        disagree("age", sheet_age, transcript.age)
    return visit


def _age_at_visit(row: Mapping[str, str], number: int) -> tuple[float | None, bool]:
    """The age in completed years, and whether it rests on dates."""
    entry = _number(row.get("entryage", ""), MAX_AGE)
    if entry is None or number == 0:
        return entry, True
    # Only real date cells count: in typed text, day and month cannot be told apart.
    first, this = (
        pd.to_datetime(row.get(VISIT_COLUMNS[n][0], ""), format="ISO8601", errors="coerce")
        for n in (0, number)
    )
    if not this > first:
        return entry + number, False
    return math.floor(entry + (this - first).days / 365.25), True


def _number(text: str, top: float) -> float | None:
    """None for anything blank, negative, non-numeric or out of range."""
    try:
        value = parse_number(text)
    except ValueError:
        return None
    if not 0 <= value <= top:
        return None
    return int(value) if value.is_integer() else value
