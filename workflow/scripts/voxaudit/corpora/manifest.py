"""Any corpus, described by a table with a row for each recording."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.audio.source import Source
from voxaudit.corpora.files import manifest_audio
from voxaudit.corpora.model import Corpus, Problem
from voxaudit.errors import InputError
from voxaudit.tables.users import (
    MISSING,
    column_name,
    parse_gender,
    parse_label,
    parse_number,
    read_user_table,
)

NOT_A_LABEL = ("path", "recording", "speaker", "seconds", "age", "split")
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}
MAX_AGE = 120


def read(settings: Mapping[str, Any]) -> Corpus:
    manifest, task = Path(settings["corpus"]["path"]), settings["corpus"]["label"]
    label = column_name(task)
    if label in NOT_A_LABEL:
        raise InputError(f"{manifest}: {task!r} cannot be the label; name a 0/1 column.")
    table = read_user_table(manifest, ["path", label])
    if table.empty:
        raise InputError(f"{manifest}: no rows follow the header; add one for each recording.")
    audio = table["path"].map(lambda cell: manifest_audio(manifest, cell))
    stems = audio.map(lambda path: path.stem).where(table["path"] != "", "")
    table["recording"] = _or_else(table, "recording", stems)
    problems = _blank_speakers(table, manifest)
    table["speaker"] = _or_else(table, "speaker", table["recording"])

    parsers: dict[str, Callable[[str], Any]] = {
        "path": _parse_path,
        "gender": parse_gender,
        "age": _parse_age,
        "split": _parse_split,
        label: _parse_gender_label if label == "gender" else _parse_task_label,
    }
    for column in [name for name in parsers if name in table]:
        table[column], faults = _parse_cells(table, column, parsers[column], manifest)
        problems += faults
    problems += _repeated_recordings(table, manifest) + _contradictions(table, manifest)

    sources = {
        name: Source(str(path))
        for name, path, cell in zip(table["recording"], audio, table["path"], strict=True)
        if pd.notna(cell)
    }
    first = list(dict.fromkeys(["recording", "speaker", "gender", "age", label]))
    rest = [name for name in table if name not in (*first, "path", "seconds")]
    recordings = table.reindex(columns=first + rest)
    if label != "gender":
        recordings = recordings.astype({label: "Int64"}).rename(columns={label: task})
    return Corpus(recordings, sources, problems)


def _or_else(table: pd.DataFrame, column: str, default: pd.Series) -> pd.Series:
    return table[column].where(table[column] != "", default) if column in table else default


def _blank_speakers(table: pd.DataFrame, manifest: Path) -> list[Problem]:
    if "speaker" not in table:
        cause = "the manifest has no `speaker` column, so each recording counts as another person"
        return [Problem("warning", str(manifest), "", cause)]
    blank = table[table["speaker"] == ""]
    return [
        Problem("warning", f"{manifest}, row {row}", name, "no speaker: it counts as a new person")
        for row, name in blank["recording"].items()
    ]


def _parse_cells(
    table: pd.DataFrame, column: str, parse: Callable[[str], Any], manifest: Path
) -> tuple[pd.Series, list[Problem]]:
    values, problems = {}, []
    for row, text in table[column].items():
        try:
            values[row] = parse(text)
        except ValueError as error:
            recording = table.at[row, "recording"]
            problems.append(
                Problem("error", f"{manifest}, row {row}", recording, f"bad {column}: {error}")
            )
    return pd.Series(values, index=table.index), problems


def _parse_path(text: str) -> str:
    if not text:
        raise ValueError("it is empty")
    return text


def _parse_task_label(text: str) -> int:
    if text.lower() in MISSING:
        raise ValueError("the label is missing")
    return parse_label(text)


def _parse_gender_label(text: str) -> str:
    gender = parse_gender(text)
    if gender not in ("female", "male"):
        raise ValueError(f"as the label it must be female or male, not {text!r}")
    return gender


def _parse_age(text: str) -> float:
    age = parse_number(text)
    if not (math.isnan(age) or 0 <= age <= MAX_AGE):
        raise ValueError(f"{text!r} is no age in years; leave an unknown one empty")
    return age


def _parse_split(text: str) -> str:
    if text.lower() not in SPLITS:
        raise ValueError(f"{text!r} is not train, dev or test")
    return SPLITS[text.lower()]


def _repeated_recordings(table: pd.DataFrame, manifest: Path) -> list[Problem]:
    repeated = table[table["recording"].duplicated(keep=False)]
    return [
        Problem(
            "error",
            f"{manifest}, rows {', '.join(map(str, rows.index))}",
            str(name),
            "listed twice: keep one row, or give each its own ID in a `recording` column",
        )
        for name, rows in repeated.groupby("recording", sort=False)
    ]


def _contradictions(table: pd.DataFrame, manifest: Path) -> list[Problem]:
    def varies_within_speaker(column: str) -> pd.Series:
        if column not in table:
            return table["recording"][:0]
        return table["recording"][table.groupby("speaker")[column].transform("nunique") > 1]

    def at(row: Any) -> str:
        return f"{manifest}, row {row}"

    return [
        *(
            Problem("error", at(row), name, "speaker in two splits: put each speaker in one")
            for row, name in varies_within_speaker("split").items()
        ),
        *(
            Problem("warning", at(row), name, "the speaker's rows give different genders")
            for row, name in varies_within_speaker("gender").items()
        ),
    ]
