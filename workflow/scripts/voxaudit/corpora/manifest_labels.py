"""A manifest's label as 0 and 1, and its target as numbers. Who is a patient is never guessed."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import pandas as pd

from voxaudit.corpora.formats import is_scored, label_of
from voxaudit.corpora.listing import Listing
from voxaudit.corpora.model import Problem
from voxaudit.corpora.values import distinct, held, matches
from voxaudit.errors import InputError
from voxaudit.tables.missing import is_missing_code
from voxaudit.tables.people import Doubt
from voxaudit.tables.users import MISSING, column_name, numbers, parse_label

FEWEST_SCORES = 3


class Labels(NamedTuple):
    labels: pd.Series  # missing for whoever is neither a patient nor a control
    missing: pd.Series  # the rows among those whose cell says nothing
    causes: dict[str, str]  # why a cell is unreadable, by its text
    doubts: list[Doubt]


def read_labels(listing: Listing, corpus: Mapping[str, Any]) -> tuple[pd.Series, list[Problem]]:
    """A row that gets no label gets an error or an exclusion, unless the outcome is a target."""
    cells = listing.table[column_name(corpus["label"])]
    read = by_values if "positive" in corpus else _as_typed
    labels, missing, causes, doubts = read(cells, corpus, listing.place)
    problems = [Problem("warning", listing.place, "", str(doubt)) for doubt in doubts]
    if _is_cut(corpus):
        ends = numbers(cells[labels.notna()]).agg(["min", "max"])
        cause = "the label `{}` runs from {:g} to {:g}".format(cells.name, *ends)
        problems.append(Problem("note", listing.place, "", cause))
    lacking = labels.isna()
    if is_scored(corpus) and (unknown := lacking & (missing | ~cells.isin(causes))).any():
        cause = f"{unknown.sum()} rows have no diagnosis under `{cells.name}`, and stay in"
        problems.append(Problem("note", listing.place, "", f"{cause}: {held(cells[unknown])}"))
        lacking &= ~unknown
    for row in labels.index[lacking]:
        where = listing.at(row), listing.table.at[row, "recording"]
        fault = causes.get(cells[row])
        if missing[row]:
            fault = "the label is missing" + f" ({cells[row]!r})" * bool(cells[row])
        problems.append(
            Problem("error", *where, f"bad {cells.name}: {fault}")
            if fault
            else Problem("excluded", *where, f"neither positive nor negative: {cells[row]!r}")
        )
    return labels, problems


def read_target(listing: Listing, corpus: Mapping[str, Any]) -> tuple[pd.Series, list[Problem]]:
    """A row that gets no number gets an error."""
    cells = listing.table[column_name(label_of(corpus))]
    missing = cells.str.lower().isin(MISSING) | is_missing_code(cells, listing.table["speaker"])
    values = numbers(cells).mask(missing)
    values = values.where(values.abs() < float("inf"))
    if values.nunique() < FEWEST_SCORES:
        raise InputError(
            f"{listing.place}: the target `{cells.name}` holds {held(cells)}. A score needs "
            f"{FEWEST_SCORES} different numbers or more; for classes, use `label` in its place."
        )
    cause = f"the target `{cells.name}` runs from {values.min():g} to {values.max():g}"
    problems = [Problem("note", listing.place, "", cause)]
    for row, text in cells[values.isna()].items():
        fault = f"{text!r} is not a number"
        if missing[row]:
            fault = "the score is missing" + f" ({text!r})" * bool(text)
        recording = listing.table.at[row, "recording"]
        problems.append(Problem("error", listing.at(row), recording, f"bad {cells.name}: {fault}"))
    return values, problems


def is_plain(cells: pd.Series) -> bool:
    """Whether a column is 0/1, yes/no or true/false, and so needs no `positive`."""
    with suppress(ValueError):
        return len(cells[~is_unlabelled(cells)].map(parse_label)) > 0
    return False


def is_unlabelled(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(MISSING) | is_missing_code(cells)


def _as_typed(cells: pd.Series, corpus: Mapping[str, Any], place: str) -> Labels:
    values, causes, missing = {}, {}, is_unlabelled(cells)
    for text in cells[~missing].unique():
        try:
            values[text] = parse_label(text)
        except ValueError as error:
            causes[text] = f"{error}, or list the patients' values in `positive`"
    others = cells.isin(causes).sum()
    # These are no slips, and leaving out the 2s of a 1/2 column would take 1 for the patient.
    if others > 1 and (len(set(values.values())) < 2 or 2 * others > len(cells)):
        raise InputError(
            f"{place}: the label `{cells.name}` holds {held(cells)}. Say in the config who is a "
            "patient, as in `positive: [VALUE]`, or for a score `positive: {at_least: 10}`."
        )
    return Labels(cells.map(values).astype("Int64"), missing, causes, [])


def _is_cut(coding: Mapping[str, Any]) -> bool:
    return any(isinstance(coding.get(key), Mapping) for key in ("positive", "negative"))


def by_values(cells: pd.Series, coding: Mapping[str, Any], place: str, dash: str = "") -> Labels:
    """By `coding`'s `positive` and any `negative`, which the user types after a `dash`."""
    positive, negative = f"{dash}positive", f"{dash}negative"
    patients, doubts = matches(cells, coding["positive"], positive)
    missing = is_unlabelled(cells) & ~patients
    words = cells[numbers(cells).isna()] if _is_cut(coding) else cells[:0]
    controls = ~(patients | missing | cells.isin(words))
    if "negative" in coding:
        controls, more = matches(cells, coding["negative"], negative)
        doubts += more
        if not _is_cut(coding):  # a code is then one more value that is left out
            missing &= cells.str.lower().isin(MISSING)
    if (both := patients & controls).any():
        raise InputError(f"{place}: `{positive}` and `{negative}` both take {held(cells[both])}.")
    # An external corpus can have one class, if the config accounts for every row.
    whole = (patients | missing | controls & ("negative" in coding)).all()
    for key, rows in (("positive", patients), ("negative", controls)):
        if key in coding and not rows.any() and not whole:
            raise InputError(
                f"{place}: `{dash}{key}` fits no row; the label `{cells.name}` holds {held(cells)}."
            )
    if "negative" not in coding and not _is_cut(coding) and distinct(cells[controls]) > 1:
        raise InputError(
            f"{place}: beside the patients, the label `{cells.name}` holds "
            f"{held(cells[controls])}. Say with `{negative}` which of these are controls; the "
            "others are then left out."
        )
    labels = patients.astype("Int64").where(patients | controls)
    causes = {text: f"{text!r} is not a number" for text in words}
    return Labels(labels, missing & ~controls, causes, doubts)
