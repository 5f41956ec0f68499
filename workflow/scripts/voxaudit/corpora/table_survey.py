"""What `voxaudit init` proposes for a table: its keys, the tables to join to it, and a pattern."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from voxaudit.corpora import joins
from voxaudit.corpora.files import AUDIO_SUFFIXES, files_under
from voxaudit.corpora.own_features import LENGTH, sort_columns
from voxaudit.corpora.values import MAX_LISTED
from voxaudit.errors import InputError
from voxaudit.tables.headers import read_any_table
from voxaudit.tables.people import gist
from voxaudit.tables.users import WORKBOOKS, numbers

SUFFIXES = (".csv", ".tsv", ".data", *WORKBOOKS)
TASK_WORDS = re.compile(
    r"speech|vowel|read|sentence|passage|phonation|monolog|ddk|pataka|picture|count|fluency|cough",
    re.IGNORECASE,
)
USUAL_SECONDS = (0.5, 600)
# Of more tables than this, as of a study's many questionnaires, the user chooses.
MOST_JOINED, MOST_TRIED = 3, 100


class Neighbour(NamedTuple):
    path: Path
    keys: joins.Keys
    rows: int  # of the manifest's, which it has a row for
    joined: bool  # or else only offered


def tables_under(folder: Path) -> list[Path]:
    """Less Excel's lock files."""
    return [path for path in files_under(folder, SUFFIXES) if not path.name.startswith("~$")]


def roles_of(table: pd.DataFrame) -> dict[str, str]:
    """The columns of the speaker, the task and the visit, as `columns` gives them."""
    speaker = joins.person_column(table, {})
    if speaker is None and len(repeating := joins.repeating_ids(table)) == 1:
        speaker = repeating[0]
    found = {"speaker": speaker} if speaker else {}
    return found | occasions_of(table, found)


def occasions_of(table: pd.DataFrame, columns: Mapping[str, str]) -> dict[str, str]:
    """A column of tasks and one of visits or times, if they differ between a person's rows."""
    speaker = columns.get("speaker", "speaker")
    if speaker not in table:
        return {}

    def varies(name: str) -> bool:
        return bool((table.groupby(speaker)[name].nunique() > 1).any())

    def holds_tasks(name: str) -> bool:
        cells = table[name]
        return cells.nunique() <= MAX_LISTED and cells.str.contains(TASK_WORDS).mean() > 0.5

    free = [name for name in table if name not in columns.values()]
    tests: dict[str, tuple[Callable[[str], object], ...]] = {
        "task": (joins.TASKS.fullmatch, holds_tasks),
        "visit": (joins.VISITS.fullmatch, joins.TIMES.fullmatch),
    }
    found = {}
    for role in (role for role in tests if role not in table and role not in columns):
        # The first test that any column meets decides.
        fitting = ([n for n in free if test(n) and varies(n)] for test in tests[role])
        if len(names := next(filter(None, fitting), [])) == 1:
            found[role] = names[0]
    return found


def length_column(table: pd.DataFrame, others: Mapping[str, str]) -> dict[str, str]:
    names = [name for name, what in others.items() if what == LENGTH]
    low, high = USUAL_SECONDS
    if len(names) == 1 and low <= numbers(table[names[0]]).median() <= high:
        return {"seconds": names[0]}
    return {}


def with_neighbours(
    table: pd.DataFrame, path: Path, columns: Mapping[str, str]
) -> tuple[pd.DataFrame, list[Neighbour]]:
    """The table with those beside it, or in a folder `phenotype`, that describe its people."""
    beside = [each for each in path.parent.iterdir() if each.suffix.lower() in SUFFIXES]
    above = Path(os.path.normpath(path.parent / os.pardir))
    near = sorted(beside) + [p for f in (path.parent, above) for p in tables_under(f / "phenotype")]
    found = []
    for other in [each for each in near if each.resolve() != path.resolve()][:MOST_TRIED]:
        with suppress(InputError):  # most tables of a download are about something else
            cells = read_any_table(other, hints=[*table]).rename(columns=lambda n: n.rstrip(":"))
            keys = joins.shared_keys(table, cells, columns)
            shares = {*sort_columns(table, table.columns.intersection(cells.columns))[0]}
            if keys and not shares:  # with the same features, it is another cut of this table
                joined = joins.join(table, cells, keys, str(other))
                rows = len(table) - len(joined.unjoined)
                sound = 2 * rows > len(table) and not joined.faults
                found.append((Neighbour(other, keys, rows, sound), cells))
    if sum(each.joined for each, _ in found) > MOST_JOINED:
        return table, [each._replace(joined=False) for each, _ in found]
    for each, cells in found:
        if each.joined:
            table = joins.join(table, cells, each.keys, str(each.path)).table
    return table, [each for each, _ in found]


def pattern_for(table: pd.DataFrame, folder: Path) -> tuple[str, str, Path, int] | None:
    """If one part of the files' names is a column of people: the pattern, that column, the
    files' folder, and how many of the people have a file."""
    files = files_under(folder, AUDIO_SUFFIXES)
    for mark in "_-" * bool(files):
        parts = pd.DataFrame([file.stem.split(mark) for file in files])
        if parts.shape[1] < 2 or parts.isna().any(axis=None):
            continue
        gists = {place: {*map(gist, cells)} for place, cells in parts.items()}
        fits = [
            (count, name, place)
            for name, cells in table.items()
            if cells.is_unique
            for place in parts
            if (count := sum(gist(cell) in gists[place] for cell in cells)) > len(table) / 2
        ]
        if not fits:
            continue
        count, name, place = max(fits, key=lambda fit: fit[0])
        rest = parts.drop(columns=place)
        # Only a part that is a word, and differs between one person's files, can be a task.
        tasks = [
            other
            for other, cells in rest.items()
            if cells.str.isalpha().all() and cells.groupby(parts[place]).nunique().max() > 1
        ]
        fields = dict.fromkeys(tasks if len(tasks) == 1 else [], "{task}") | {place: "{speaker}"}
        pattern = mark.join(fields.get(each, "*") for each in parts) + files[0].suffix
        return pattern, str(name), Path(os.path.commonpath([f.parent for f in files])), count
    return None
