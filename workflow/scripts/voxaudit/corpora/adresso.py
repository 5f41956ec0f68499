"""The ADReSSo 2021 challenge's diagnosis task as distributed: audio, segmentations and scores."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voxaudit.corpora.challenge import find_files, read_challenge
from voxaudit.corpora.chat import PARTICIPANT, BadTranscript, Transcript
from voxaudit.corpora.files import files_under
from voxaudit.corpora.model import Corpus
from voxaudit.errors import InputError
from voxaudit.tables.users import parse_column, parse_number, read_user_table

# The progression task's files, `adrsp…`, do not fit it.
STEM = r"(adrso|adrsdt)\d+"
OFFICIAL_SIZES = {"train": 166, "test": 71}


def read(settings: Mapping[str, Any]) -> Corpus:
    folder = Path(settings["corpus"]["path"])
    audio, timings = (find_files(folder, STEM, suffix) for suffix in (".wav", ".csv"))
    sheets = [path for path in files_under(folder, [".csv"]) if "mmse-scores" in path.name]
    return read_challenge(settings, audio, timings, read_segmentation, sheets, OFFICIAL_SIZES)


def read_segmentation(path: Path) -> Transcript:
    """Who speaks when. The file's times are in milliseconds."""
    try:
        table = read_user_table(path, ["speaker", "begin", "end"])
        begins, ends = (parse_column(table, name, _parse_time, path) for name in ("begin", "end"))
        speakers = parse_column(table, "speaker", _parse_speaker, path)
    except InputError as error:
        raise BadTranscript(str(error).removeprefix(str(path)).strip(":,. ")) from error
    timing = Transcript()
    for speaker, begin, end in zip(speakers, begins, ends, strict=True):
        if end > begin:
            turns = timing.participant if speaker == PARTICIPANT else timing.others
            turns.append((begin / 1000, end / 1000))
        elif end < begin:
            timing.reversed_bullets += 1
        elif end != begin and speaker != PARTICIPANT:  # a time is missing
            timing.untimed_interruptions += 1
    return timing


def _parse_time(text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise ValueError(f"{text!r} may have a thousands separator; write plain milliseconds")
    return parse_number(text)


def _parse_speaker(text: str) -> str:
    if not re.fullmatch(r"([A-Za-z]{3})?", text):
        raise ValueError(f"{text!r} is no speaker's code, such as PAR or INV")
    return text.upper()
