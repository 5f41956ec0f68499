"""Whose each recording in a user's table is, of which task, and which ones make one decision."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.assembly import read_cells, their_headers
from voxaudit.corpora.decisions import DECISION, TASK, VISITS
from voxaudit.corpora.listing import Listing, list_recordings
from voxaudit.corpora.model import Problem
from voxaudit.corpora.patterns import FIELD
from voxaudit.corpora.problems import describe
from voxaudit.corpora.values import held
from voxaudit.errors import InputError
from voxaudit.progress import log
from voxaudit.saved.tasks import as_trained, task_names
from voxaudit.tables.groups import as_groups
from voxaudit.tables.people import parse_speaker, speaker_doubts
from voxaudit.tables.users import column_name, place_of

CARRIED = ("path", "recording", "speaker", TASK, "visit")


def naming_facts(
    corpus: Mapping[str, Any], recordings: pd.DataFrame, everyone: pd.DataFrame
) -> dict[str, Any]:
    """How the training corpus named its columns, so that a table like it needs no renaming."""
    columns = {ours: name for ours, name in corpus.get("columns", {}).items() if ours in CARRIED}
    naming = {"columns": columns, "pattern": corpus.get("pattern")}
    if DECISION in everyone:
        listed = recordings.set_index("recording").loc[everyone["recording"]]
        kinds = listed[[*filter(VISITS.fullmatch, listed)]].groupby(everyone[DECISION].to_numpy())
        # Where each task was a session of its own, sessions are no visits.
        naming["no_visits"] = [name for name, most in kinds.nunique().max().items() if most > 1]
    return {"naming": naming}


def read_typed(facts: Mapping[str, Any], path: Path) -> pd.DataFrame:
    theirs = their_headers(facts.get("naming", {})).values()
    return read_cells(path, None, [*facts.get("columns", ["path"]), "speaker", TASK, *theirs])


def corpus_section(facts: Mapping[str, Any], cells: pd.DataFrame, path: Path) -> dict[str, Any]:
    """A config's section for this table, which may use our names or those of training."""
    naming, place = facts.get("naming", {}), place_of(cells, path)
    theirs = their_headers(naming)
    for ours, name in theirs.items():
        if {ours, name} <= {*cells} and not cells[ours].equals(cells[name]):
            raise InputError(
                f"{place}: it has `{ours}`, and also `{name}`, which stood for that in training; "
                "remove the one that is not meant."
            )

    def with_names(headers: Sequence[str]) -> dict[str, Any]:
        found = {a: b for a, b in theirs.items() if a not in cells and b in headers}
        section = {"format": "manifest", "path": str(path), "label": "", "columns": found}
        return section | {"audio": False} if "columns" in facts else section

    section = with_names([*cells])
    named, needed = {*cells, *section["columns"]}, {"speaker", *[TASK] * ("tasks" in facts)}
    if "columns" not in facts and "path" not in named:
        raise InputError(f"{place}: it has no column `path`; add one that names the audio files.")
    if (pattern := naming.get("pattern")) and not needed <= named:
        fields = [column_name(field[1]) for field in FIELD.finditer(pattern) if field[1]]
        by_name = with_names([*cells, *fields]) | {"pattern": pattern}
        with suppress(InputError):  # these files are named in another way
            list_recordings(by_name)
            return by_name
    return section


def read_listing(section: Mapping[str, Any]) -> Listing:
    """Every row has a `speaker`. The problems are those that bear on who is who."""
    listing = list_recordings(section)
    table, problems = listing.table, listing.problems
    if "speaker" not in table:
        cause = "the table has no `speaker` column, so each recording counts as another person"
        problems.append(Problem("warning", listing.place, "", cause))
    else:
        problems += [
            Problem("warning", listing.place, "", str(doubt))
            for doubt in speaker_doubts(table["speaker"])
        ]
    for row, speaker in table.get("speaker", {}).items():
        where = listing.at(row), table.at[row, "recording"]
        if not speaker:
            problems.append(Problem("warning", *where, "no speaker: it counts as a new person"))
        try:
            parse_speaker(speaker)
        except ValueError as error:
            problems.append(Problem("error", *where, f"bad speaker: {error}"))
    for row, recording in table["recording"][table["recording"].duplicated()].items():
        problems.append(Problem("error", listing.at(row), recording, "listed twice: keep one row"))
    return listing


def people_in(facts: Mapping[str, Any], table: pd.DataFrame, place: object) -> pd.DataFrame:
    """Each row's `recording` and `speaker`. For several tasks, its `task` and any `visit` too."""
    speakers = table.get("speaker", table["recording"])
    rows = table[["recording"]].assign(speaker=speakers.mask(speakers == "", table["recording"]))
    if "tasks" not in facts:
        return rows
    if lacking := [name for name in ("speaker", TASK) if name not in table]:
        raise InputError(f"{place}: it has no column `{lacking[0]}`, and {needs_people(facts)}.")
    rows[TASK], known = as_trained(table[TASK], facts), task_names(facts)
    if known and not rows[TASK].isin(known).any():
        raise InputError(
            f"{place}: its tasks are {held(table[TASK].fillna(''))}, and the model knows none of "
            f"them; name them as in training: {', '.join(known)}."
        )
    others = facts.get("naming", {}).get("no_visits", [])
    if names := [name for name in filter(VISITS.fullmatch, table) if name not in others]:
        visits = table[names].astype("str").apply(lambda cells: as_groups(cells).astype("str"))
        rows["visit"] = visits.fillna("").agg(", ".join, axis=1)
    return rows


def with_decision(rows: pd.DataFrame) -> pd.DataFrame:
    """A decision is one person's at one visit, and is named after its first recording."""
    keys = [*rows.filter(["speaker", "visit", "truth"])]
    return rows.assign(**{DECISION: rows.groupby(keys)["recording"].transform("first")})


def needs_people(facts: Mapping[str, Any]) -> str:
    first = "its features" if "columns" in facts else "`path`"
    return (
        "this model decides once a person, from several tasks; give it one table with a row for "
        f"each recording, which has {first}, `speaker`, `task` and any `visit`"
    )


def require_sound(command: str, problems: Sequence[Problem], path: Path) -> None:
    """A result from whoever happened to be readable would not be the one that was asked for."""
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InputError(
            f"{path}: it cannot be used as it is; mend or remove these rows.\n"
            + describe(command, errors)
        )
    if problems:
        log.warning("%s", describe(command, problems))
