"""Telling the features from the rest, in a table that is the manifest too.

Nothing there marks a clinical score, a time or a fact about the person as such. So the rules are
stricter than for a table of features alone, and a doubtful column counts as the manifest's.

That is any column that the config names; that is named like a clinical score, a time, the
recording's length or the outcome; that stays the same within a person or a visit, or runs one way
through a person's rows; or that has at most six whole numbers.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.corpora import feature_columns as columns
from voxaudit.corpora.assembly import outcome_columns, their_headers
from voxaudit.corpora.confounds import MAX_CODES
from voxaudit.corpora.formats import COLUMNS
from voxaudit.corpora.roles import RATINGS, SYMPTOMS, is_code
from voxaudit.tables.users import MISSING, column_name, numbers

OUTCOME, CLINICAL, PART = "the outcome", "a clinical score or fact", "named like the outcome"
LENGTH, CODE = "the recording's length", "a code or a grade"
OF_PERSON, OF_VISIT = "the same in all of a person's rows", "the same in all of a visit's rows"
DRIFTS = "a count or a time that runs on through a person's rows"

# Matched against a name's words, with one space between them.
LENGTHS = re.compile(r"((recording|audio|file|total) )?(duration|length|seconds)( (s|secs?|ms))?")
CLINICAL_WORDS = re.compile(
    r"updrs|mmse|moca|alsfrs|madrs|hoehn|diagnos|severity|symptom|disease|"
    r"\b(scores?|ratings?|scale|stage|grade|items?|q\d+|dose|ledd?|medications?|bmi|weight|height|"
    r"smok[a-z]*|age|sex|gender|years?|yrs|months?|weeks?|days?|dates?|visits?|sessions?)\b|"
    r"\b(total|sum)$"
)
GENERIC_WORDS = {"total", "sum", "mean", "score", "index", "is", "has", "of", "s", "z"}
SPEECH, DIAGNOSIS = SYMPTOMS["it is a measure of the speech"], SYMPTOMS["it is a diagnosis"]
MOST, FEWEST_PEOPLE, FEWEST_ROWS = 0.9, 3, 20


def named_columns(settings: Mapping[str, Any]) -> list[str]:
    """Those to which a study's config gives a part. A `*` stands for any text."""
    corpus = settings["corpus"]
    named = [*corpus.get("where", {}), *their_headers(corpus).values()]
    named += [*settings.get("confounds", []), *settings.get("symptoms", [])]
    for name in settings.get("subgroups", []):
        named += name.split("*")
    named += [settings.get("severity"), settings.get("cross_validation", {}).get("hold_out")]
    return [*COLUMNS, *outcome_columns(corpus), *map(column_name, filter(None, named))]


def sort_columns(
    table: pd.DataFrame,
    header: Iterable[str],
    outcomes: Collection[str] = (),
    named: Collection[str] = (),
    keep: Collection[str] = (),
) -> tuple[list[str], dict[str, str]]:
    """The features among the `header`'s columns of numbers, and what each of the others is.

    `table` is text, and has any `speaker`, `visit` and `task` under those names.
    """
    features, others, kept = [], {}, {*map(column_name, keep)}
    for name in header:
        values = numbers(table[name])
        if 2 * values.count() <= (~table[name].str.lower().isin(MISSING)).sum():
            continue
        reason = CLINICAL if RATINGS.fullmatch(name) else columns.reason_by_name(name, "", ())
        reason = OUTCOME if name in outcomes else reason
        if any(name == each or ("*" in each and fnmatchcase(name, each)) for each in named):
            others[name] = reason or columns.LISTED
        elif name not in kept and (
            reason := reason or _by_name(name, outcomes) or _by_content(values, table)
        ):
            others[name] = reason
        else:
            features.append(name)
    return features, others


def _by_name(name: str, outcomes: Collection[str]) -> str | None:
    words = columns.words(name)
    if LENGTHS.fullmatch(words):
        return LENGTH
    if is_code(name):
        return columns.FACT
    if CLINICAL_WORDS.search(words) or DIAGNOSIS.fullmatch(name):
        return CLINICAL
    own = {*re.findall(r"[^\W\d_]{2,}", " ".join(outcomes))} - GENERIC_WORDS
    shares = own.intersection(re.findall(r"[^\W\d_]+", name))
    return PART if shares and not SPEECH.fullmatch(name) else None


def _by_content(values: pd.Series, table: pd.DataFrame) -> str | None:
    if values.nunique() < 2:
        return None
    if columns.counts_rows(values):
        return columns.ROW
    known = values.dropna()
    if "speaker" in table:
        rows = table.loc[known.index].filter(["speaker", "task", "visit"])
        rows = rows[rows["speaker"] != ""]
        own = known[rows.index]
        if _is_fixed(own, _groups(rows[["speaker"]])):
            return OF_PERSON
        if "visit" in rows and _is_fixed(own, _groups(rows[["speaker", "visit"]])):
            return OF_VISIT
        if _runs_on(own, _groups(rows.filter(["speaker", "task"]))):
            return DRIFTS
    few = known.nunique() <= MAX_CODES and len(known) >= FEWEST_ROWS
    return CODE if few and (known % 1 == 0).all() else None


def _groups(keys: pd.DataFrame) -> pd.Series:
    return keys.groupby([*keys], sort=False).ngroup()


def _is_fixed(values: pd.Series, groups: pd.Series) -> bool:
    """A count that is mostly 0 repeats too, so groups with only the commonest value say nothing."""
    ends = values.groupby(groups).agg(["min", "max", "size"]).query("size > 1")
    if ends.empty:
        return False
    telling = ends[(ends[["min", "max"]] != values.mode().iloc[0]).any(axis=1)]
    return len(telling) >= FEWEST_PEOPLE and (telling["min"] == telling["max"]).mean() >= MOST


def _runs_on(values: pd.Series, groups: pd.Series) -> bool:
    """A measure turns round at two steps in three. A time or an interpolated score does not."""
    steps = values.groupby(groups).diff().dropna()
    if len(steps) >= FEWEST_ROWS and (values % 1 == 0).all() and (steps > 0).all():
        return True
    signs = np.sign(steps[steps != 0])
    goes_on = (signs * signs.groupby(groups).shift()).dropna() > 0
    return len(goes_on) >= FEWEST_ROWS and goes_on.mean() >= MOST
