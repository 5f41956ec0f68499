"""Storing and showing a corpus's problems, and deciding whether work can go on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import get_args

import pandas as pd

from voxaudit.corpora.model import Problem, Severity
from voxaudit.errors import InputError
from voxaudit.tables import read_table, write_table


def write_problems(problems: Sequence[Problem], path: str | Path) -> None:
    columns = [field.name for field in fields(Problem)]
    write_table(pd.DataFrame(map(asdict, problems), columns=columns), path)


def read_problems(path: str | Path) -> list[Problem]:
    return [Problem(**row) for row in read_table(path, text=True).fillna("").to_dict("records")]


def describe(study: str, problems: Sequence[Problem]) -> str:
    """A line for each problem, the gravest last, where a terminal keeps them in view."""
    order = get_args(Severity)
    ranked = sorted(problems, key=lambda problem: -order.index(problem.severity))
    return "\n".join(f"{study}: {problem}" for problem in ranked)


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


def exclusions(problems: Sequence[Problem]) -> pd.DataFrame:
    """A row for each recording that was left out, with every reason."""
    reasons: dict[str, list[str]] = {}
    for problem in problems:
        if problem.severity in ("error", "excluded"):
            reasons.setdefault(problem.recording, []).append(problem.cause)
    rows = [(recording, "; ".join(causes)) for recording, causes in reasons.items()]
    return pd.DataFrame(rows, columns=["recording", "reason"])
