"""What every reader returns."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from voxaudit.audio.source import Source

# error:    unreadable or contradictory. With a recording, `on_bad_recording: exclude` leaves that
#           recording out; without one, nothing can go on.
# excluded: left out by the corpus's own rules.
# warning:  kept, but worth a look.
# note:     a correction that was applied, or a fact about the download.
NO_SPEAKERS = "the manifest has no `speaker` column, so each recording counts as another person"
Severity = Literal["error", "excluded", "warning", "note"]


@dataclass(frozen=True)
class Problem:
    severity: Severity
    file: str
    recording: str  # empty when the problem concerns the whole corpus
    cause: str  # names no file or person, since the report counts exclusions by cause

    def __str__(self) -> str:
        place = [self.file, self.recording and f"recording {self.recording}"]
        return ": ".join(part for part in [self.severity, *place, self.cause] if part)


class TableRows(NamedTuple):
    """How to read a feature table whose rows are not known by their recordings' IDs."""

    path: str
    sheet: str | None
    header: list[str]
    rows: list[tuple[int, str]]  # each one's number in the file, and its recording
    # If the table is the manifest itself: its columns of numbers that are no features, and why.
    others: dict[str, str] | None


@dataclass
class Corpus:
    """`recordings` starts with `recording`, `speaker`, `gender` and `age`, and has a 0/1 column
    for each task. Inspection adds `seconds`, and drops recordings with an error or an exclusion.
    """

    recordings: pd.DataFrame
    sources: dict[str, Source]
    problems: list[Problem]
    cohort_lists: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, TableRows] = field(default_factory=dict)
    # With no audio there are no `sources`, and this has the name that each row gives for its file.
    names: dict[str, str] = field(default_factory=dict)
