"""The headers that people give to the columns that have a meaning for voxaudit."""

import re

import pandas as pd

from voxaudit.errors import InputError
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
AGE = re.compile(r"age([ _(]+(in[ _])?(years|yrs|y|at[ _](recording|visit|test))\)?)?")
# With fewer values, a `patient` column says who is ill, and subfolders are tasks.
FEWEST_SPEAKERS = 10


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
