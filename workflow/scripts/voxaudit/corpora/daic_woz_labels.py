"""DAIC-WOZ's split files: who is in which split, with which label and gender."""

import math
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from voxaudit.corpora.model import Problem
from voxaudit.errors import InputError
from voxaudit.tables.users import (
    MISSING,
    NUMBER,
    parse_column,
    parse_gender,
    parse_label,
    parse_number,
    read_user_table,
)

# The labelled test file comes first, so that its rows stand where both list a participant.
SPLIT_FILES = {
    "train_split_Depression_AVEC2017.csv": "train",
    "dev_split_Depression_AVEC2017.csv": "dev",
    "full_test_split.csv": "test",
    "test_split_Depression_AVEC2017.csv": "test",
}
MISLABELLED = "409"
PHQ_THRESHOLD, PHQ_MAXIMUM = 10, 24
TRAIN_SIZE, TRAIN_WOMEN = 107, 44


def read_splits(folder: Path, files: Sequence[Path]) -> tuple[pd.DataFrame, list[Problem]]:
    """A row for each participant, in order of their numbers. Test labels may be missing."""
    parts = []
    for name, split in SPLIT_FILES.items():
        found = [path for path in files if path.name.lower() == name.lower()]
        if len({path.read_bytes() for path in found}) > 1:
            raise InputError(f"{found[0]}: {found[1]} has the same name but other rows; keep one.")
        if found:
            parts.append(_read_split(found[0], split))
        elif split != "test":
            raise InputError(f"{folder}: {name} is missing; download it into this folder.")
    rows = pd.concat(parts, ignore_index=True)
    problems = _contradictions(rows)
    table = rows.groupby("recording", as_index=False).first()
    problems += _correct_labels(table) + _gender_key_warning(table)

    table = table.sort_values("recording", key=lambda numbers: numbers.astype(int))
    table = table.assign(speaker=table["recording"], age=math.nan)
    columns = ["recording", "speaker", "gender", "age", "depression", "phq8", "split"]
    return table[columns].astype({"depression": "Int64"}), problems


def _read_split(path: Path, split: str) -> pd.DataFrame:
    table = read_user_table(path, ["participant_id"])
    table = table.rename(columns={"phq_binary": "phq8_binary", "phq_score": "phq8_score"})
    if split != "test" and not {"phq8_binary", "phq8_score"} & set(table):
        raise InputError(f"{path}: the column 'PHQ8_Binary' is missing; restore it.")
    table = table.reindex(
        columns=["participant_id", "phq8_binary", "phq8_score", "gender"], fill_value=""
    )
    return pd.DataFrame(
        {
            "recording": parse_column(table, "participant_id", _parse_id, path).astype(str),
            "depression": parse_column(table, "phq8_binary", _parse_binary, path).astype(float),
            "phq8": parse_column(table, "phq8_score", _parse_score, path).astype(float),
            "gender": parse_column(table, "gender", _parse_gender_code, path).astype(object),
            "split": split,
            "place": [f"{path}, row {row}" for row in table.index],
        }
    )


def _parse_id(text: str) -> str:
    if not (NUMBER.fullmatch(text) and parse_number(text).is_integer()):
        raise ValueError(f"{text!r} is no participant's number; correct or remove the row")
    return str(int(parse_number(text)))


def _parse_binary(text: str) -> float:
    return math.nan if text.lower() in MISSING else parse_label(text)


def _parse_score(text: str) -> float:
    score = parse_number(text)
    if score < 0 or score > PHQ_MAXIMUM:
        raise ValueError(f"{text!r} is no PHQ-8 score (0–24); leave an unknown one empty")
    return score


def _parse_gender_code(text: str) -> str | None:
    if not NUMBER.fullmatch(text):
        return parse_gender(text)
    if parse_number(text) not in (0, 1):
        raise ValueError(f"{text!r} is neither 0 (female) nor 1 (male)")
    return "male" if parse_number(text) else "female"


def _contradictions(rows: pd.DataFrame) -> list[Problem]:
    return [
        Problem("error", row.place, row.recording, f"listed again with another {column}: keep one")
        for column in ("split", "depression", "phq8", "gender")
        for row in rows[rows.groupby("recording")[column].transform("nunique") > 1].itertuples()
    ]


def _correct_labels(table: pd.DataFrame) -> list[Problem]:
    """Repair the one known label and fill empty ones from the score, in place."""
    problems = []
    for row in table.itertuples():
        label = row.depression
        by_score = math.nan if math.isnan(row.phq8) else float(row.phq8 >= PHQ_THRESHOLD)
        where = row.place, row.recording
        if row.recording == MISLABELLED and label == 0 and by_score != 0:
            label = 1
            problems.append(Problem("note", *where, "corrected: label 0 set to 1, as PHQ-8 is 10"))
        elif math.isnan(label) and not math.isnan(by_score):
            label = by_score
            problems.append(Problem("note", *where, "corrected: no label, so the score gives it"))
        elif math.isnan(label) and row.split != "test":
            problems.append(Problem("error", *where, "no label and no PHQ-8 score: fill one in"))
        elif abs(label - by_score) == 1:
            cause = "the label contradicts the PHQ-8 score (10 or more is 1); the label stands"
            problems.append(Problem("warning", *where, cause))
        table.at[row.Index, "depression"] = label
    return problems


def _gender_key_warning(table: pd.DataFrame) -> list[Problem]:
    """The distributor gives no key for the gender codes, so a whole training split checks ours."""
    genders = table.loc[table["split"] == "train", "gender"].dropna()
    women = (genders == "female").sum()
    if len(genders) != TRAIN_SIZE or women == TRAIN_WOMEN:
        return []
    cause = f"train has {women} women, not {TRAIN_WOMEN}: check that gender 0 is female and 1 male"
    return [Problem("warning", "", "", cause)]
