"""Any corpus, described by a table with a row for each recording."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from voxaudit.audio.source import Source
from voxaudit.corpora.cleaning import cleaned
from voxaudit.corpora.feature_columns import ROW
from voxaudit.corpora.formats import has_audio, is_scored, label_of
from voxaudit.corpora.listing import Listing, list_recordings
from voxaudit.corpora.manifest_labels import read_labels, read_target
from voxaudit.corpora.model import NO_SPEAKERS, Corpus, Problem
from voxaudit.corpora.own_features import named_columns, sort_columns
from voxaudit.corpora.table_rows import table_rows, tables_of
from voxaudit.errors import InputError
from voxaudit.tables import people
from voxaudit.tables.groups import single_spaced
from voxaudit.tables.identity import find_clashes
from voxaudit.tables.users import NO_GROUP, NUMBER, column_name, numbers, spelling

NOT_A_LABEL = ("path", "recording", "speaker", "seconds", "age", "split")
NOT_A_TARGET = ("path", "recording", "speaker", "seconds", "gender", "split")
SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "devel", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "testing"], "test"),
}


def read(settings: Mapping[str, Any]) -> Corpus:
    corpus = settings["corpus"]
    outcome, label = column_name(label_of(corpus)), column_name(corpus.get("label", ""))
    if label in NOT_A_LABEL:
        raise InputError(
            f"{corpus['path']}: {corpus['label']!r} cannot be the label; name a 0/1 column."
        )
    if is_scored(corpus) and outcome in NOT_A_TARGET:
        raise InputError(
            f"{corpus['path']}: {corpus['target']!r} cannot be the target; name a column of scores."
        )
    named, keep = named_columns(settings), settings.get("keep_columns", [])
    sort = partial(sort_columns, outcomes={outcome, label} - {""}, named=named, keep=keep)
    listing = list_recordings(corpus, tables_of(settings).values(), sort)
    tables = table_rows(listing, settings)
    counters = [name for name, what in listing.others.items() if what == ROW and name not in named]
    table = listing.table.drop(columns=counters, errors="ignore")
    problems = [*listing.problems, *_blank_speakers(listing)]
    for column in table.columns.difference(["recording", "speaker"]):
        table[column] = single_spaced(table[column])
    spared = {"recording", "speaker", "split", "visit", label, outcome} - {"gender"}
    if "visit" in table:  # day −7 and week 99 are no codes
        table["visit"] = table["visit"].mask(table["visit"].str.lower().isin(NO_GROUP), "")
    table, doubts = cleaned(table, spared, corpus, listing.place)
    listing.table = table
    if "sex" in table and label != "sex" and not any(map(NUMBER.fullmatch, table["sex"])):
        table["gender"] = table.get("gender", table["sex"])
    if "age" in table:
        if "age_group" in table:  # bands are no unreadable ages
            table["age"] = table["age"].mask(table["age"] == table["age_group"], "")
        doubts += people.age_doubts(table["age"])
    problems += [Problem("warning", listing.place, "", str(doubt)) for doubt in doubts]
    table["speaker"] = table.get("speaker", table["recording"]).replace("", None)
    table["speaker"] = table["speaker"].fillna(table["recording"])

    typed = table.copy()
    if label not in ("", "gender"):
        table[label], faults = read_labels(listing, corpus)
        problems += faults
    if is_scored(corpus):
        table[outcome], faults = read_target(listing, corpus)
        problems += faults
    problems += _parse_cells(listing, "speaker", people.parse_speaker)[1]
    # A score may change between a person's rows, and so says nothing of who is who.
    diagnoses = table[label] if label else pd.Series(0, table.index)
    problems += _clashes(listing, typed[table[outcome].notna()], diagnoses)
    parsers: dict[str, Callable[[str], Any]] = {"age": people.parse_age, "split": _parse_split}
    parsers.pop(outcome, None)
    if "gender" in table:
        parsers["gender"] = _gender_parser(table["gender"], is_label=outcome == "gender")
    for column in [name for name in parsers if name in table]:
        table[column], faults = _parse_cells(listing, column, parsers[column])
        problems += faults
    if has_audio(corpus):
        problems += _without_a_file(listing, corpus)
    problems += _repeats(listing) + _in_two_splits(listing)

    excluded = {problem.recording for problem in problems if problem.severity == "excluded"}
    files = {
        name: str(found[0]) if found else name
        for name, found in zip(table["recording"], listing.files, strict=True)
        if (len(found) == 1 or not has_audio(corpus)) and name not in excluded
    }
    # What the config leaves out need not be sound, unless a row that it keeps has the same ID.
    unused = excluded.difference(table["recording"][table[outcome].notna()])
    problems = [p for p in problems if p.severity == "excluded" or p.recording not in unused]
    first = list(dict.fromkeys(["recording", "speaker", "gender", "age", outcome]))
    rest = [name for name in table if name not in (*first, "seconds")]
    as_in_config = {label: corpus.get("label"), outcome: label_of(corpus)}
    as_in_config.pop("gender", None)
    recordings = table.reindex(columns=first + rest).rename(columns=as_in_config)
    if has_audio(corpus):
        sources = {name: Source(file) for name, file in files.items()}
        return Corpus(recordings, sources, problems, tables=tables)
    recordings.insert(2, "seconds", numbers(table.get("seconds", pd.Series("", table.index))))
    return Corpus(recordings, {}, problems, tables=tables, names=files)


def _clashes(listing: Listing, typed: pd.DataFrame, labels: pd.Series) -> list[Problem]:
    clashes = find_clashes(typed, labels)
    if clashes.systematic:  # leaving out those that show would keep those that happen not to
        return [Problem("error", listing.place, "", clashes.message)]
    remedy = "correct the cell, give each person their own ID, or add a `visit` or `date` column"
    causes = typed["speaker"].map(clashes.causes).dropna()
    return [
        *(Problem("note", listing.place, "", note) for note in clashes.notes),
        *(
            Problem(
                "error",
                listing.at(row),
                typed.at[row, "recording"],
                f"one ID for two people: the speaker has {cause}; {remedy}",
            )
            for row, cause in causes.items()
        ),
    ]


def _blank_speakers(listing: Listing) -> list[Problem]:
    if "speaker" not in listing.table:
        return [Problem("warning", listing.place, "", NO_SPEAKERS)]
    blank = listing.table[listing.table["speaker"] == ""]
    return [
        Problem("warning", listing.at(row), name, "no speaker: it counts as a new person")
        for row, name in blank["recording"].items()
    ]


def _parse_cells(
    listing: Listing, column: str, parse: Callable[[str], Any]
) -> tuple[pd.Series, list[Problem]]:
    table, values, problems = listing.table, {}, []
    for row, text in table[column].items():
        try:
            values[row] = parse(text)
        except ValueError as error:
            recording = table.at[row, "recording"]
            problems.append(Problem("error", listing.at(row), recording, f"bad {column}: {error}"))
    return pd.Series(values, index=table.index), problems


def _gender_parser(cells: pd.Series, *, is_label: bool) -> Callable[[str], Any]:
    parse = people.gender_parser(cells)

    def parse_as_label(text: str) -> str:
        if (gender := parse(text)) is None or gender not in ("female", "male"):
            raise ValueError(f"as the label it must be female or male, not {text!r}")
        return gender

    return parse_as_label if is_label else parse


def _parse_split(text: str) -> str:
    if spelling(text) not in SPLITS:
        raise ValueError(f"{text!r} is not train, dev or test")
    return SPLITS[spelling(text)]


def _without_a_file(listing: Listing, corpus: Mapping[str, Any]) -> list[Problem]:
    none = "bad path: it is empty"
    if "audio" in corpus:
        none = f"no audio: the row names no file in {corpus['audio']}"
    return [
        Problem(
            "error",
            listing.at(row),
            listing.table.at[row, "recording"],
            f"several files: {people.some(files)}; keep one, or add a `path` column"
            if files
            else none,
        )
        for row, files in listing.files.items()
        if len(files) != 1
    ]


def _repeats(listing: Listing) -> list[Problem]:
    repeated = listing.table[listing.table["recording"].duplicated(keep=False)]
    return [
        Problem(
            "error",
            f"{listing.place}, rows {', '.join(map(str, rows.index))}",
            str(name),
            "listed twice: keep one row, or give each its own ID in a `recording` column",
        )
        for name, rows in repeated.groupby("recording", sort=False)
    ]


def _in_two_splits(listing: Listing) -> list[Problem]:
    table = listing.table
    if "split" not in table:
        return []
    both = table["recording"][table.groupby("speaker")["split"].transform("nunique") > 1]
    return [
        Problem("error", listing.at(row), name, "speaker in two splits: put each speaker in one")
        for row, name in both.items()
    ]
