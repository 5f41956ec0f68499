"""Joining another table to a manifest's rows. A row takes at most one of the other's.

The keys are the recording if both tables name it, or else the person, with any visit, session or
task that both have. A plain `id` of numbers could count the rows, so it joins a column of another
name only if `keys` says so. IDs such as `007` and `7` join, unless either table has both.

A recording with several rows that differ is an error. Where both tables have a column, the
manifest's value stands and the other fills its gaps. A disagreement is a warning, and in the
outcome an error.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

import pandas as pd

from voxaudit.corpora.files import without_suffix
from voxaudit.corpora.model import Problem
from voxaudit.corpora.roles import PLACES
from voxaudit.corpora.values import meaning
from voxaudit.errors import InputError
from voxaudit.tables.headers import UNNAMED
from voxaudit.tables.identity import AGE, ANY_ID, FEWEST_SPEAKERS, GENDER, speaker_column
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.people import gist, some
from voxaudit.tables.users import GENDERS, LABELS, MISSING, column_name, is_number

# Headers of a column that names the recordings, the likeliest first.
NAMES = ("recording", "path", "recording_id", "file", "filename", "file_name", "file name", UNNAMED)
VISITS = re.compile(
    r"(.*[ _.-])?(visit|session|wave|time ?point|event)([ _.-]?(id|no|nr|num|number|name|code))?"
)
TIMES = re.compile(
    r"((test|visit|study|recording|session|assessment|elapsed)[ _.-]?)?"
    r"(time(stamp)?|date|days?|weeks?|months?|years?)([ _.-](since|from|after)[ _.-].*)?"
)
TASKS = re.compile(r"(.*[ _.-])?(task|prompt|stimulus)([ _.-]?(id|name|code|type))?")
IDS = re.compile(r"[a-z]?id|.*[ _.-](id|code)|code")
Keys = dict[str, str]  # the manifest's header: the other table's


class Joined(NamedTuple):
    table: pd.DataFrame
    faults: dict[int, str]  # by row
    unjoined: pd.Index  # the manifest's rows
    problems: list[Problem]


def name_column(table: pd.DataFrame, theirs: Mapping[str, str]) -> str | None:
    """The one that names each row's recording or file. `theirs` is the config's `columns`."""
    names = (theirs.get("recording"), theirs.get("path"), *NAMES)
    return next((name for name in names if name in table), None)


def person_column(table: pd.DataFrame, theirs: Mapping[str, str]) -> str | None:
    if theirs.get("speaker") in table:
        return theirs["speaker"]
    with suppress(InputError):  # of two such columns, the user names one
        return speaker_column(table, "") or next(filter(ANY_ID.fullmatch, table), None)
    return None


def repeating_ids(table: pd.DataFrame) -> list[str]:
    """Columns such as `sid`, which may well name people, though their headers do not say so."""
    return [
        name
        for name in filter(IDS.fullmatch, table)
        if FEWEST_SPEAKERS <= table[name].nunique() < len(table)
        and not any(other.fullmatch(name) for other in (VISITS, TASKS, PLACES))
    ]


def shared_keys(ours: pd.DataFrame, other: pd.DataFrame, theirs: Mapping[str, str]) -> Keys:
    """The recording, or else the person, with any visit and task that both tables have."""
    mine, its = (name_column(table, theirs) for table in (ours, other))
    if mine and its:
        return {mine: its}
    person, own = (person_column(table, theirs) for table in (ours, other))
    mine, its = person or mine, own or its
    if mine in other:
        its = mine
    if not (mine and its):
        return {}
    # A plain `id` of numbers can as well count the rows.
    unsure = [
        cells
        for cells in (ours[mine], other[its])
        if ANY_ID.fullmatch(str(cells.name)) and cells.name not in theirs.values()
    ]
    if mine != its and any(all(map(is_number, cells[cells != ""])) for cells in unsure):
        return {}
    keys = {mine: its}
    for role, pattern in (("visit", VISITS), ("task", TASKS)):
        left, right = (
            [name for name in table if name == theirs.get(role) or pattern.fullmatch(name)]
            for table in (ours, other)
        )
        # Bridge2AI-Voice calls a form's `session_id` such as `phq9_session_id`.
        pairs = [(a, b) for a in left for b in right if a == b] or [
            (a, b)
            for a in left
            for b in right
            if b.endswith(f"_{a}") or {a, b} == {role, theirs.get(role)}
        ]
        keys |= dict(pairs)
    if other.duplicated([*keys.values()]).any():
        keys |= {name: name for name in ours if name in other and TIMES.fullmatch(name)}
    return keys


def given_keys(
    given: Any, ours: pd.DataFrame, other: pd.DataFrame, theirs: Mapping[str, str], place: str
) -> Keys:
    """From the config's list of headers, or its mapping from the manifest's to the other's."""
    keys = {}
    for mine, its in (
        given.items() if isinstance(given, Mapping) else zip(given, given, strict=True)
    ):
        pair = []
        for name, table in ((column_name(mine), ours), (column_name(its), other)):
            options = (name, theirs.get(name), name.rstrip(":"))
            if not (found := next((each for each in options if each in table), None)):
                whose = "the manifest has" if table is ours else "it has"
                raise InputError(
                    f"{place}: {whose} no column {name!r} to join on (found: {some(table, 30)}); "
                    "correct `keys`."
                )
            if AGE.fullmatch(found) or GENDER.fullmatch(found):
                raise InputError(f"{place}: {name!r} does not say who is who; correct `keys`.")
            pair.append(found)
        keys[pair[0]] = pair[1]
    return keys


def key_values(ours: pd.DataFrame, other: pd.DataFrame, keys: Keys) -> tuple[pd.Series, pd.Series]:
    """Each row's key in both tables, in the other's spelling. A row with an empty part has none."""

    def whole(parts: list[pd.Series]) -> pd.Series:
        rows = [row if all(row) else None for row in zip(*parts, strict=True)]
        return pd.Series(rows, parts[0].index, dtype=object)

    spelled = [_spelled_as(ours[mine], other[its]) for mine, its in keys.items()]
    return whole(spelled), whole([other[its] for its in keys.values()])


def _spelled_as(cells: pd.Series, others: pd.Series) -> pd.Series:
    """A spreadsheet turns 007 into 7. Look-alikes match only where neither table has a rival."""

    def alone(values: pd.Series) -> pd.Series:
        gists = {text: _gist(text) for text in values.unique() if text}
        return pd.Series(gists, dtype=object).drop_duplicates(keep=False)

    known, by_gist = set(others), {key: text for text, key in alone(others).items()}
    twins = {text: by_gist.get(key, text) for text, key in alone(cells).items()}
    return cells.map(lambda text: text if text in known else twins.get(text, text))


def _gist(text: str) -> tuple[str, ...]:
    if is_number(text):  # a time keeps its sign and its decimals
        return (meaning(text),)
    stem = without_suffix(text)
    return gist(text if stem == text else PureWindowsPath(stem).name)


def join(
    ours: pd.DataFrame, other: pd.DataFrame, keys: Keys, place: str, outcomes: Collection[str] = ()
) -> Joined:
    """The manifest with the other table's columns, less its keys."""
    name = PureWindowsPath(place.partition(", sheet")[0]).name
    on = " and ".join(f"`{key}`" for key in keys)
    mine, its = key_values(ours, other, keys)
    found, used = mine.isin(set(its.dropna())), its.isin(set(mine.dropna()))
    if not found.any():
        ours_like, its_like = (
            some(map(" ".join, each.dropna().unique())) or "none" for each in (mine, its)
        )
        raise InputError(
            f"{place}: no row joins on {on}. The manifest has {ours_like}, and this table "
            f"{its_like}; name the right columns in `keys`."
        )
    numbers = {key: number for number, key in enumerate(its[used].unique())}
    rest = other[used.to_numpy()].drop(columns=[*keys.values()])
    groups = rest.mask(rest.isin([""])).groupby([numbers[key] for key in its[used]])
    taken = [numbers.get(key, -1) for key in mine]
    unsure = (groups.nunique() > 1).reindex(taken, fill_value=False).set_axis(ours.index)
    added = groups.first().reindex(taken).set_axis(ours.index).mask(unsure).fillna("").astype(str)
    faults = {
        row: f"several rows in {name}: they share {on}, and differ in `{cells.idxmax()}`; keep "
        "one, or add the visit or task to `keys`"
        for row, cells in unsure[unsure.any(axis=1)].iterrows()
    }
    table, clashes, problems = merged(ours, added, f"the table {name}", place, outcomes)

    cause = f"the table {name} is joined on {on}"
    if found.all() and used.all():
        problems.append(Problem("note", place, "", f"{cause}, and every row of both joins"))
    else:
        cause += (
            f". It has no row for {(~found).sum()} of the {len(found)} recordings, and "
            f"{(~used).sum()} of its {len(used)} rows are for no recording"
        )
        cause += ". To join on fewer columns, name them in `keys`" * (len(keys) > 1)
        problems.append(Problem("warning", place, "", cause))
    problems += [
        Problem("note", f"{place}, row {row}", " ".join(key or ["with no key"]), "it joins no row")
        for row, key in its[~used.to_numpy()].items()
    ]
    return Joined(table, clashes | faults, ours.index[~found], problems)


def merged(
    ours: pd.DataFrame, added: pd.DataFrame, name: str, place: str, outcomes: Collection[str]
) -> tuple[pd.DataFrame, dict[int, str], list[Problem]]:
    """Both tables' columns. Where both have a value ours stands, but two outcomes are a fault."""
    table = pd.concat([ours, added.drop(columns=ours.columns, errors="ignore")], axis=1)
    faults, problems = dict[int, str](), []
    for column in added.columns.intersection(ours.columns):
        mine, its = ours[column], added[column]
        known, told = (
            ~(cells.str.lower().isin(MISSING) | is_missing_code(cells)) for cells in (mine, its)
        )
        table[column] = mine.mask(~known & told, its)
        differ = known & told & (mine.map(_value) != its.map(_value))
        if column in outcomes:
            faults |= {
                row: f"two values of {column}: {mine[row]!r} here, and {its[row]!r} in {name}"
                for row in ours.index[differ]
            }
        elif differ.any():
            cause = (
                f"{name} disagrees with the manifest on `{column}` in {differ.sum()} rows, where "
                "the manifest's value stands"
            )
            where = f"{place}, against the manifest's rows {some(ours.index[differ], 10)}"
            problems.append(Problem("warning", where, "", cause))
    return table, faults, problems


def _value(text: str) -> str:
    word = meaning(text)
    return GENDERS.get(word) or str(LABELS.get(word, word))
