"""The ADReSS and ADReSSo challenges as distributed: their files, sheets and labels.

ADReSS gives its full enhanced recordings, and not the chunks, with CHAT transcripts. ADReSSo gives
those of its diagnosis task, with segmentations, and has ages and genders only if `test_labels`
does. The label `ad` comes from the class's folder. The replication follows the official split, but
the report's answers come from cross-validation over both sets together.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.chat import PARTICIPANT, BadTranscript, Transcript, read_transcript
from voxaudit.corpora.files import files_under
from voxaudit.corpora.model import Corpus, Problem, Severity
from voxaudit.errors import InputError
from voxaudit.tables.users import (
    MISSING,
    NUMBER,
    NoSuchHeader,
    parse_column,
    parse_gender,
    parse_label,
    parse_number,
    read_user_table,
)

COLUMNS = ["recording", "speaker", "gender", "age", "ad", "mmse", "split"]
CLASSES = {"cd": 1, "ad": 1, "probablead": 1, "cc": 0, "cn": 0, "control": 0}
ID_COLUMNS = ("id", "adressfname")
DERIVED = "this corpus is drawn from Pitt under new IDs, so it is no independent test of Pitt"

Facts = dict[str, Any]
ADRESS_STEM = r"S\d{3}"
ADRESS_SIZES = {"train": 108, "test": 48}
ADRESSO_STEM = r"(adrso|adrsdt)\d+"
ADRESSO_SIZES = {"train": 166, "test": 71}


def find_files(folder: Path, stem: str, suffix: str) -> dict[str, Path]:
    """Each recording's file, by its ID. `stem` is a pattern, which the audio chunks do not fit."""
    found: dict[str, Path] = {}
    for path in files_under(folder, [suffix]):
        if re.fullmatch(stem, path.stem) and not found.setdefault(path.stem, path).samefile(path):
            raise InputError(f"{path}: {found[path.stem]} has the same name; keep one copy.")
    return found


def read_challenge(
    settings: Mapping[str, Any],
    audio: Mapping[str, Path],
    timings: Mapping[str, Path],
    read_timing: Callable[[Path], Transcript],
    sheets: Iterable[Path],
    official_sizes: Mapping[str, int],
) -> Corpus:
    """A recording in a class's folder is for training, and any other for testing."""
    paths = settings["corpus"]
    if not audio:
        raise InputError(f"{paths['path']}: no recording is under it; name the unpacked download.")
    people = _read_sheets([*sheets, *filter(None, [paths.get("test_labels")])])
    problems, rows, sources = [Problem("warning", "", "", DERIVED)], [], {}

    def remark(severity: Severity, cause: str) -> None:
        problems.append(Problem(severity, str(timings.get(name) or audio[name]), name, cause))

    for name in sorted({*audio, *timings}):
        if name not in audio or name not in timings:
            remark(
                "error", f"missing: the download lacks its {'times' if name in audio else 'audio'}"
            )
            continue
        try:
            timing = read_timing(timings[name])
        except BadTranscript as fault:
            remark("error", str(fault))
            continue
        facts, in_folder = people.get(name, {}), CLASSES.get(audio[name].parent.name.lower())
        labels = {in_folder, *facts.get("labels", ())} - {None}
        if len(labels) > 1:
            remark("error", "two labels: its folder and the sheets disagree")
        elif not labels:
            remark("excluded", "no label: give the test set's labels as `test_labels`")
        elif not timing.participant:
            remark("excluded", "no participant speech with times")
        else:
            for doubt in timing.doubts():
                remark("warning", doubt)
            sources[name] = timing.source(
                audio[name], keep_pauses=settings.get("keep_pauses", True)
            )
            person = facts.get("gender", timing.sex), facts.get("age", timing.age)
            split = "test" if in_folder is None else "train"
            rows.append([name, name, *person, labels.pop(), facts.get("mmse"), split])

    recordings = pd.DataFrame(rows, columns=COLUMNS)
    for split, size in official_sizes.items():
        if (count := (recordings["split"] == split).sum()) != size:
            cause = f"{split} has {count} of the official {size} recordings"
            problems.append(Problem("warning", paths["path"], "", cause))
    return Corpus(recordings, sources, problems)


def _read_sheets(paths: Iterable[str | Path]) -> dict[str, Facts]:
    """Each person's `age`, `gender`, `mmse` and `labels`, as far as the sheets give them."""
    parsers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(["age", "mmse"], parse_number),
        **dict.fromkeys(["label", "dx"], _parse_class),
        # A test sheet may code gender as 0/1 with no key. The transcript then decides.
        "gender": lambda text: None if NUMBER.fullmatch(text) else parse_gender(text),
    }
    people: dict[str, Facts] = {}
    for path in paths:
        table, ids = _read_sheet(path)
        for column in parsers.keys() & set(table):
            for row, value in parse_column(table, column, parsers[column], path).dropna().items():
                facts = people.setdefault(ids[row].removesuffix(".wav"), {})
                if parsers[column] is _parse_class:
                    facts.setdefault("labels", set()).add(int(value))
                else:
                    facts.setdefault(column, value)
    return people


def _read_sheet(path: str | Path) -> tuple[pd.DataFrame, pd.Series]:
    for column in ID_COLUMNS:
        with suppress(NoSuchHeader):
            table = read_user_table(path, [column])
            return table, table[column]
    raise InputError(f"{path}: no header row has the column `ID` or `adressfname`; add one.")


def _parse_class(text: str) -> int | None:
    if text.lower() in MISSING:
        return None
    return CLASSES[text.lower()] if text.lower() in CLASSES else parse_label(text)


def read_adress(settings: Mapping[str, Any]) -> Corpus:
    """The 2020 challenge: enhanced audio, CHAT transcripts and sheets."""
    folder = Path(settings["corpus"]["path"])
    audio, transcripts = (find_files(folder, ADRESS_STEM, suffix) for suffix in (".wav", ".cha"))
    sheets = [path for path in files_under(folder, [".txt"]) if "meta_data" in path.name]
    return read_challenge(settings, audio, transcripts, read_transcript, sheets, ADRESS_SIZES)


def read_adresso(settings: Mapping[str, Any]) -> Corpus:
    """The 2021 challenge's diagnosis task: audio, segmentations and sheets."""
    folder = Path(settings["corpus"]["path"])
    audio, timings = (find_files(folder, ADRESSO_STEM, suffix) for suffix in (".wav", ".csv"))
    sheets = [path for path in files_under(folder, [".csv"]) if "mmse-scores" in path.name]
    return read_challenge(settings, audio, timings, read_segmentation, sheets, ADRESSO_SIZES)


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
