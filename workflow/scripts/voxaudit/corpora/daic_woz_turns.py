"""A DAIC-WOZ transcript as the participant's turns, with the corpus's known faults repaired.

The errata are those that Bailey and Plumbley's daic_woz_process corrects.

The spans that the distributor scrubbed stay, and so does any of the interviewer's voice that
reached the participant's microphone.
"""

import math
from itertools import groupby
from typing import NamedTuple

from voxaudit.audio.source import Interval, merge, subtract
from voxaudit.corpora.model import Severity

# Seconds to add to a transcript's times.
OUT_OF_SYNC = {"318": 34.319917, "321": 3.8379167, "341": 6.1892, "362": 16.8582}
INTERRUPTIONS = {"373": (395, 428), "444": (286, 387)}
INTERRUPTION_MARGIN = 0.01
WITHOUT_INTERVIEWER = ("451", "458", "480")
SYNC_MARKERS = ("[sync]", "[syncing]")
HEADER = ["start_time", "stop_time", "speaker"]


class BadSession(Exception):
    """A session that cannot be used. The message is the cause, and names no file or person."""


class Row(NamedTuple):
    start: float
    stop: float
    speaker: str  # "participant", "ellie", "sync" or whatever else the transcript says


class Turns(NamedTuple):
    participant: list[Interval]
    interviewer: list[Interval]
    remarks: list[tuple[Severity, str]]


def read_turns(session: str, transcript: str) -> Turns:
    """Consecutive participant rows are one turn, so the pauses between them stay."""
    rows = _rows(transcript)
    remarks: list[tuple[Severity, str]] = []
    if backwards := sum(row.stop < row.start for row in rows):
        remarks.append(("warning", f"{backwards} transcript rows end before they start"))
    if shift := OUT_OF_SYNC.get(session):
        rows = [Row(row.start + shift, row.stop + shift, row.speaker) for row in rows]
        remarks.append(("note", f"corrected: transcript out of sync, {shift} s added to its times"))
    interviewer = merge((row.start, row.stop) for row in rows if row.speaker == "ellie")

    if session in INTERRUPTIONS:
        start, stop = INTERRUPTIONS[session]
        spoken = [(row.start, row.stop) for row in rows if row.speaker == "participant"]
        participant = subtract(spoken, [(start - INTERRUPTION_MARGIN, stop + INTERRUPTION_MARGIN)])
        cause = f"corrected: an interruption at {start}–{stop} s is cut, and rows are not merged"
        remarks.append(("note", cause))
    else:
        runs = groupby(rows, key=lambda row: row.speaker)
        turns = [list(run) for speaker, run in runs if speaker == "participant"]
        participant = merge((turn[0].start, max(row.stop for row in turn)) for turn in turns)
        if not interviewer:
            cause = "the transcript has no interviewer rows, so her speech stays in the audio"
            remarks.append(("note" if session in WITHOUT_INTERVIEWER else "warning", cause))
    if not participant:
        raise BadSession("no participant speech: the transcript has no Participant row")
    return Turns(participant, interviewer, remarks)


def _rows(transcript: str) -> list[Row]:
    # Split by hand: the words hold unbalanced quotes, which a CSV parser would run on with.
    lines = [
        (number, [cell.strip().lower() for cell in line.split("\t")])
        for number, line in enumerate(transcript.replace("\r\n", "\n").split("\n"), start=1)
        if line.strip()
    ]
    if not lines or lines[0][1][:3] != HEADER:
        raise BadSession(
            "the transcript does not start with start_time, stop_time and speaker, separated by "
            "tabs; restore it from the download"
        )
    rows = []
    for number, cells in lines[1:]:
        try:
            start, stop, speaker = float(cells[0]), float(cells[1]), cells[2]
        except (ValueError, IndexError):
            start = stop = math.nan
        if not math.isfinite(start + stop):
            raise BadSession(f"line {number} of the transcript lacks its times or its speaker")
        is_sync = speaker == "participant" and " ".join(cells).rstrip().endswith(SYNC_MARKERS)
        rows.append(Row(start, stop, "sync" if is_sync else speaker))
    return rows
