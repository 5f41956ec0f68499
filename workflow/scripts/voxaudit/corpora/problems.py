"""A corpus's problems: how they are stored and described, and the cohort flow that counts them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import get_args

import pandas as pd

from voxaudit.audio.source import Source
from voxaudit.corpora.model import Problem, Severity
from voxaudit.errors import InputError
from voxaudit.progress import log
from voxaudit.tables import read_table, write_table
from voxaudit.tables.people import MAX_EXAMPLES

ANALYSED, EXCLUDED, FAULTY = "analysed", "left out on reading", "left out on decoding"
DUPLICATES = "recordings whose audio equals another's"
ACROSS_SPEAKERS = "of those, under another speaker's ID"
WARNED = "recordings kept with a warning"


def problem_table(problems: Sequence[Problem]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, problems), columns=[field.name for field in fields(Problem)])


def write_problems(problems: Sequence[Problem], path: str | Path) -> None:
    write_table(problem_table(problems), path)


def read_problems(path: str | Path) -> list[Problem]:
    return [Problem(**row) for row in read_table(path, text=True).fillna("").to_dict("records")]


def describe(study: str, problems: Sequence[Problem]) -> str:
    """A message for each cause, the gravest last, where a terminal keeps them in view."""
    order = get_args(Severity)
    alike: dict[tuple[object, ...], list[Problem]] = {}
    for problem in sorted(problems, key=lambda problem: -order.index(problem.severity)):
        kind = re.sub(r"[\d.]+", "", kind_of(problem.cause))
        alike.setdefault((problem.severity, bool(problem.recording), kind), []).append(problem)
    return "\n".join(f"{study}: {line}" for group in alike.values() for line in _messages(group))


def kind_of(cause: str) -> str:
    """What follows a colon or a bracket may quote a cell or a file."""
    return re.split(r"[:;(]", cause, maxsplit=1)[0].strip()


def _messages(alike: Sequence[Problem]) -> list[str]:
    if len(alike) <= MAX_EXAMPLES:
        return list(map(str, alike))
    first = alike[0]
    # One example of each wording comes before a second of any.
    wordings = {problem.cause: problem for problem in reversed(alike)}
    examples = sorted(alike, key=lambda p: wordings[p.cause] is not p)[:MAX_EXAMPLES]
    count = f"{len(alike)} {'recordings' if first.recording else 'cases'}"
    # With no file or recording to name, an example is all in its cause.
    shared = first.cause if first.recording or first.file else kind_of(first.cause)
    lines = [f"{first.severity}: {count}: {shared}. For example:"]
    for problem in examples:
        own = "" if problem.cause == shared else problem.cause
        lines.append("    " + str(replace(problem, cause=own)).partition(": ")[2])
    return ["\n".join(lines)]


def summarise(study: str, usable: int, problems: Sequence[Problem]) -> str:
    counts = Counter(problem.severity for problem in problems)
    return (
        f"{study}: {usable} usable recordings; errors: {counts['error']}, "
        f"excluded by the corpus's rules: {counts['excluded']}, warnings: {counts['warning']}"
    )


def is_acceptable(usable: int, problems: Sequence[Problem], *, exclude: bool) -> bool:
    errors = [problem for problem in problems if problem.severity == "error"]
    return usable > 0 and all(exclude and error.recording for error in errors)


def require_acceptable(
    study: str,
    usable: int,
    problems: Sequence[Problem],
    *,
    exclude: bool,
    listing: str = "problems.tsv",
) -> None:
    """Refuse with the errors, which an earlier run may have been the last to show."""
    if is_acceptable(usable, problems, exclude=exclude):
        return
    errors = describe(study, [problem for problem in problems if problem.severity == "error"])
    advice = f"{listing} says why"
    if is_acceptable(usable, problems, exclude=True):
        advice = "mend these, or set `on_bad_recording: exclude` to go on without them"
    raise InputError(f"the {study} corpus cannot be used as it is; {advice}.\n{errors}".strip())


def decoding_problems(
    study_name: str, audio_index: pd.DataFrame, sources: Mapping[str, Source], exclude: bool
) -> dict[str, pd.DataFrame]:
    """What only decoding could show. Its faults end the run, unless they are to be left out."""

    def found(severity: Severity, column: str) -> list[Problem]:
        causes = audio_index[["recording", column]].dropna()
        return [Problem(severity, sources[name].file, name, cause) for name, cause in causes.values]

    faults, warnings = found("error", "fault"), found("warning", "late_warnings")
    if warnings:
        log.warning("%s", describe(study_name, warnings))
    require_acceptable(study_name, len(audio_index) - len(faults), faults, exclude=exclude)
    if faults:
        log.warning("Left out:\n%s", describe(study_name, faults))
    return {"faults": exclusions(faults), "warnings": problem_table(warnings)}


def exclusions(problems: Sequence[Problem]) -> pd.DataFrame:
    """A row for each recording that was left out, with every reason."""
    reasons: dict[str, list[str]] = {}
    for problem in problems:
        if problem.severity in ("error", "excluded"):
            reasons.setdefault(problem.recording, []).append(problem.cause)
    rows = [(recording, "; ".join(causes)) for recording, causes in reasons.items()]
    return pd.DataFrame(rows, columns=["recording", "reason"])


def flow_table(
    recordings: pd.DataFrame,
    excluded: pd.DataFrame,
    faults: pd.DataFrame,
    audio_index: pd.DataFrame,
    problems: list[Problem],
) -> pd.DataFrame:
    """`stage`, `reason` and `n`. `recordings` holds those that are analysed."""
    rows: list[tuple[str, str | None, int]] = []
    rows.append(("found", None, len(recordings) + len(excluded) + len(faults)))
    for stage, table in ((EXCLUDED, excluded), (FAULTY, faults)):
        kinds = table["reason"].astype(str).map(kind_of)
        rows += [(stage, kind, n) for kind, n in kinds.value_counts().items()]
    rows.append((ANALYSED, None, len(recordings)))
    rows.append(("speakers", None, recordings["speaker"].nunique()))

    if "digest" in audio_index:
        copies = recordings.groupby(audio_index.set_index("recording")["digest"])["speaker"]
        rows.append((DUPLICATES, None, (copies.transform("size") > 1).sum()))
        rows.append((ACROSS_SPEAKERS, None, (copies.transform("nunique") > 1).sum()))
    warned = {problem.recording for problem in problems if problem.severity == "warning"}
    if "late_warnings" in audio_index:
        warned.update(audio_index.dropna(subset="late_warnings")["recording"])
    rows.append((WARNED, None, len(warned.intersection(recordings.index))))
    return pd.DataFrame(rows, columns=["stage", "reason", "n"])
