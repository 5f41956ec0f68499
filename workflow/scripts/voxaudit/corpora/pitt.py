"""The DementiaBank Pitt corpus as distributed: transcripts, media and clinical spreadsheet.

It follows the distributor's notes and other users' accounts of the files. If the audio of a
person's earliest qualifying visit is bad, no later visit replaces it.
"""

import filecmp
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.chat import BadTranscript, Transcript, read_transcript
from voxaudit.corpora.model import Corpus, Problem, Severity
from voxaudit.corpora.pitt_clinical import AD, CONTROL, Visit, read_spreadsheet, visit_facts
from voxaudit.corpora.pitt_files import cookie_files, edition, read_cohort_lists
from voxaudit.errors import InputError

CI_BELOW_MMSE = 24
DEPRESSED_FROM_HAMD = 8
PUBLISHED_TRANSCRIPTS, PUBLISHED_COHORT = 552, 229
COLUMNS = ["recording", "speaker", "gender", "age", "ci", "depression", "mmse", "hamd"]


@dataclass(frozen=True)
class Download:
    transcripts: dict[str, list[Path]]
    media: dict[str, list[Path]]
    people: dict[int, dict[str, str]]
    lists: dict[str, list[str]]


class LeftOut(Exception):
    def __init__(self, severity: Severity, cause: str, file: Path | None = None) -> None:
        self.severity, self.cause, self.file = severity, cause, file


def read(settings: Mapping[str, Any]) -> Corpus:
    """The listed recordings, or without lists each person's earliest visit that qualifies."""
    paths = settings["corpus"]
    download, problems = _open_download(paths)
    if download is None:
        return Corpus(pd.DataFrame(columns=COLUMNS), {}, problems)
    listed = dict.fromkeys(name for names in download.lists.values() for name in names)
    rows: list[dict[str, Any]] = []
    sources = {}
    for name in {**listed, **dict.fromkeys(sorted({*download.transcripts, *download.media}))}:
        speaker = name.partition("-")[0]
        files = download.transcripts.get(name) or download.media.get(name)
        file = files[0] if files else paths["cohort_lists"]
        try:
            if download.lists and name not in listed:
                raise LeftOut("excluded", "not in the cohort lists")
            if not download.lists and rows and rows[-1]["speaker"] == speaker:
                raise LeftOut("excluded", "an earlier visit of this person is used")
            visit, transcript, audio = _read_visit(name, download)
            problems += [Problem("warning", str(file), name, w) for w in visit.warnings]
            _require_eligible(visit, listed=name in listed)
        except LeftOut as fault:
            problems.append(Problem(fault.severity, str(fault.file or file), name, fault.cause))
            continue
        problems += [Problem("warning", str(file), name, w) for w in _doubts(visit, transcript)]
        rows.append(_row(name, speaker, visit))
        sources[name] = transcript.source(audio, keep_pauses=settings["keep_pauses"])
    recordings = pd.DataFrame(rows, columns=COLUMNS).astype({"depression": "Int64"})
    problems += _about_the_download(download, recordings, paths)
    return Corpus(recordings, sources, problems, download.lists)


def _open_download(paths: Mapping[str, str]) -> tuple[Download | None, list[Problem]]:
    """Try every part, so that one run names all the paths that are wrong."""
    readers: dict[str, Any] = {
        "transcripts": lambda path: cookie_files(path, [".cha"]),
        "media": lambda path: cookie_files(path, [".wav", ".mp3"]),
        "metadata": read_spreadsheet,
        "cohort_lists": read_cohort_lists,
    }
    parts: list[Any] = []
    problems = []
    for key, reader in readers.items():
        try:
            parts.append(reader(Path(paths[key])) if key in paths else {})
        except InputError as error:
            problems.append(Problem("error", "", "", str(error)))
    return None if problems else Download(*parts), problems


def _read_visit(name: str, download: Download) -> tuple[Visit, Transcript, Path]:
    path = _only_file(download.transcripts.get(name, []), "transcript")
    try:
        transcript = read_transcript(path)
    except BadTranscript as fault:
        raise LeftOut("error", str(fault)) from fault
    audio = _only_file(download.media.get(name, []), "audio")
    if not transcript.participant:
        raise LeftOut("excluded", "no participant speech with times in the transcript")
    person, number = map(int, name.split("-"))
    visit = visit_facts(transcript, download.people.get(person, {}), number)
    if person not in download.people:
        visit.warnings.append("the spreadsheet has no row for this person")
    return visit, transcript, audio


def _only_file(paths: list[Path], kind: str) -> Path:
    if not paths:
        raise LeftOut("excluded", f"no {kind} in the download")
    for other in paths[1:]:
        if not filecmp.cmp(paths[0], other, shallow=False):
            cause = f"two different {kind} files: name a folder with one edition only"
            raise LeftOut("error", cause, other)
    return paths[0]


def _require_eligible(visit: Visit, *, listed: bool) -> None:
    if visit.mmse is None:
        raise LeftOut("excluded", "no MMSE for this visit")
    if listed:
        return
    if visit.diagnosis not in (AD, CONTROL):
        raise LeftOut("excluded", "diagnosed neither with AD nor as a control")
    if not _mmse_fits_diagnosis(visit):
        side = "of 24 or more" if visit.diagnosis == AD else "under 24"
        raise LeftOut("excluded", f"{visit.diagnosis} with an MMSE {side}")
    if visit.hamd is None:
        raise LeftOut("excluded", "no HAM-D for this visit")


def _is_impaired(visit: Visit) -> bool:
    return visit.mmse is not None and visit.mmse < CI_BELOW_MMSE


def _mmse_fits_diagnosis(visit: Visit) -> bool:
    return visit.diagnosis == (AD if _is_impaired(visit) else CONTROL)


def _doubts(visit: Visit, transcript: Transcript) -> list[str]:
    checks = {
        "listed, but its diagnosis and MMSE would not qualify it": not _mmse_fits_diagnosis(visit),
        "no HAM-D for this visit, so no depression label": visit.hamd is None,
    }
    return [warning for warning, applies in checks.items() if applies] + transcript.doubts()


def _row(name: str, speaker: str, visit: Visit) -> dict[str, Any]:
    depressed = None if visit.hamd is None else int(visit.hamd >= DEPRESSED_FROM_HAMD)
    values = [visit.gender, visit.age, int(_is_impaired(visit)), depressed, visit.mmse, visit.hamd]
    return dict(zip(COLUMNS, [name, speaker, *values], strict=True))


def _about_the_download(
    download: Download, recordings: pd.DataFrame, paths: Mapping[str, str]
) -> list[Problem]:
    of_media, of_transcripts = edition(download.media), edition(download.transcripts)
    problems = [Problem("note", paths["media"], "", f"the media's edition is {of_media}")]

    def warn(key: str, cause: str, recording: str = "") -> None:
        problems.append(Problem("warning", paths[key], recording, cause))

    if {of_media, of_transcripts} == {"Pitt", "Pitt-orig"}:
        warn("transcripts", f"transcripts of {of_transcripts} may not fit the times of {of_media}")
    if (count := len(download.transcripts)) != PUBLISHED_TRANSCRIPTS:
        warn("transcripts", f"{count} transcripts; the whole corpus has {PUBLISHED_TRANSCRIPTS}")
    if len(recordings) != PUBLISHED_COHORT:
        warn("media", f"{len(recordings)} recordings qualify; the paper has {PUBLISHED_COHORT}")
    for speaker, names in recordings.groupby("speaker")["recording"]:
        if len(names) > 1:
            cause = f"person {speaker} appears {'twice' if len(names) == 2 else 'repeatedly'}"
            warn("cohort_lists", f"{cause} ({', '.join(names)})", names.iloc[-1])
    return problems
