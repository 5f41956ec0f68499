"""Who is who in a table: the headers that say so, and whether one ID's rows are one person's."""

import re
from typing import NamedTuple

import pandas as pd

from voxaudit.errors import InputError
from voxaudit.tables.groups import as_groups
from voxaudit.tables.people import parse_age, some
from voxaudit.tables.redcap import record_column

PERSON = r"speaker|spkr?|subject|subj|participant|patient|person|talker"
NUMBERED = r"[ _.-]?(id|identifier|code|no\.?|nr\.?|num|number|#)"
SPEAKER = re.compile(
    rf"({PERSON})({NUMBERED}|[ _.-]?name)?:?|"
    rf"(sub|pat|pt|p|client|user)[ _.-]?id|id[ _.-]?({PERSON})"
)
# These can as well number the recordings, so they are the speaker only where they repeat.
ANY_ID = re.compile(r"(record[ _.-]?)?id:?")
GENDER = re.compile(r"(gender|sex)([ _(:].*)?")
AGE = re.compile(r"age([ _(]+(in[ _])?(years|yrs|y|at[ _](recording|visit|test))\)?)?:?")
# With fewer values, a `patient` column says who is ill, and subfolders are tasks.
FEWEST_SPEAKERS = 10
OCCASION = re.compile(
    r"(.*[^a-z])?(visit|session|wave|time ?point|follow.?up|event|instance|date|year)([^a-z].*)?"
)
BIRTH = re.compile(r"dob|yob|(date|year).?of.?birth|birth.?(date|year|day)")
SOURCE = re.compile(
    r"(.*[^a-z])?(site|clinic|cent(re|er)|hospital|dataset|corpus|cohort)([^a-z].*)?"
)
# The years by which one person's ages can differ: from rounding; when no column tells their
# visits apart; and when one does, without dates.
SLACK, UNMARKED_YEARS, UNDATED_YEARS = 2, 10, 30
# This many clashes, and this share of the IDs that repeat, come from numbering and not from slips.
MANY, MANY_SHARE = 3, 0.2
MOST = 0.8


def can_name_people(header: str) -> bool:
    return bool(SPEAKER.fullmatch(header) or ANY_ID.fullmatch(header))


def speaker_column(table: pd.DataFrame, place: object) -> str | None:
    """The column that says whose recording a row is, in a manifest or a table of predictions."""
    if "speaker" in table:
        return "speaker"
    named = [name for name in table if SPEAKER.fullmatch(name) and _holds_people(table[name])]
    if len({tuple(pd.factorize(table[name])[0]) for name in named}) > 1:
        raise InputError(
            f"{place}: the columns {' and '.join(map(repr, named))} divide the rows differently, "
            "and either could be the speaker; name the right one `speaker`."
        )
    if named or (record := record_column(table)):
        return named[0] if named else record
    ids = (name for name in table if ANY_ID.fullmatch(name) and (table[name] != "").all())
    return next((n for n in ids if FEWEST_SPEAKERS <= table[n].nunique() < len(table)), None)


def _holds_people(cells: pd.Series) -> bool:
    values = cells[cells != ""].drop_duplicates()
    if cells.name in ("patient", "subject") and len(values) < FEWEST_SPEAKERS:
        return len(values) > 2 and bool(values.str.contains(r"\d").all())
    # A column that only the patients fill does not name everyone.
    return len(values) > 0 and 2 * (cells != "").sum() > len(cells)


class Clashes(NamedTuple):
    causes: pd.Series  # by speaker
    systematic: bool  # if so, the other IDs that repeat cannot be trusted either
    message: str
    notes: list[str]  # on the IDs that are taken as repeat visits


def find_clashes(table: pd.DataFrame, labels: pd.Series) -> Clashes:
    """`table` is text with empty cells for missing values, and has `speaker`."""
    table = table[table["speaker"].duplicated(keep=False) & (table["speaker"] != "")]
    speaker = table["speaker"]

    def named(pattern: re.Pattern[str]) -> list[str]:
        return [name for name in table if pattern.fullmatch(name)]

    def varies(values: pd.Series) -> pd.Series:
        return values.groupby(speaker).nunique() > 1

    def any_varies(names: list[str]) -> pd.Series:
        found = [varies(as_groups(table[name])) for name in names]
        return pd.concat([varies(speaker), *found], axis=1).any(axis=1)

    occasions = [name for name in named(OCCASION) if name not in (*named(BIRTH), *named(AGE))]
    revisited, relabelled = any_varies(occasions), varies(labels[table.index])
    ages = pd.Series(float("nan"), table.index)
    for name in named(AGE)[:1]:
        ages = table[name].map(parse_age).astype(float)
    aged = _spread(ages, speaker)
    allowed = revisited.map({True: UNDATED_YEARS, False: UNMARKED_YEARS})
    for name in (name for name in occasions if "date" in name or "year" in name):
        years = table[name].str.extract(r"(?<!\d)((?:19|20)\d\d)(?:\d{4})?(?!\d)")[0].astype(float)
        dated = _spread(years, speaker)
        allowed = allowed.mask(dated > 0, (dated + SLACK).clip(lower=UNMARKED_YEARS))
        allowed = allowed.mask(dated == 0, UNMARKED_YEARS)

    moved = any_varies(named(SOURCE))
    genders = [name for name in named(GENDER) if name in ("gender", "sex")]
    # When each class is numbered from 1, only ages or genders that agree would show otherwise.
    twice = relabelled & ~revisited
    vouched = (aged <= SLACK).mean() > MOST or any(table[n].nunique() > 1 for n in genders)
    renumbered = twice.sum() >= MANY and twice.mean() > MOST and not vouched
    signs = {
        "two genders": any_varies(genders),
        "two dates of birth": any_varies(named(BIRTH)),
        "ages too far apart for one person's visits": aged > allowed,
        "both labels, at different sites": relabelled & moved & ~revisited & ~(aged <= SLACK),
        "both labels, as nearly every ID that repeats has": twice & renumbered,
    }
    found = pd.DataFrame(signs).astype(bool)
    causes = found[found.any(axis=1)].idxmax(axis=1)
    systematic = len(causes) >= max(MANY, MANY_SHARE * len(found))
    visits = relabelled.drop(causes.index).sum()
    notes = [f"{visits} of the speakers have both labels, and each counts as one person"]
    apart = [name for name in named(SOURCE) if any_varies([name])[causes.index].all()]
    return Clashes(causes, systematic, _message(table, causes, apart), notes * bool(visits))


def _spread(values: pd.Series, speaker: pd.Series) -> pd.Series:
    by_speaker = values.groupby(speaker)
    return (by_speaker.max() - by_speaker.min()).where(by_speaker.count() > 1)


def _message(table: pd.DataFrame, causes: pd.Series, apart: list[str]) -> str:
    examples = [
        f"{name!r} has {cause} (rows {some(table.index[table['speaker'] == name])})"
        for name, cause in causes.head(3).items()
    ]
    joined = f", such as by joining `{apart[0]}` to it" if apart else ""
    return (
        f"{len(causes)} of the speaker IDs seem to stand for two people each: "
        f"{'; '.join(examples)}. Give each person an ID of their own{joined}. If they are one "
        "person, correct the cell, or tell their visits apart with a `visit` or `date` column."
    )
