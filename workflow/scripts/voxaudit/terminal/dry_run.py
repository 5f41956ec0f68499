"""What a run would do, why, and about how long it would take."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from voxaudit.terminal.costs import STAGES, stage_of
from voxaudit.terminal.display import Step, roughly

NOT_MADE = "not made yet"
FOLLOWS = "after an earlier step"
MAX_CAUSES = 4  # shown for a stage
MAX_VALUE = 40  # characters of a setting's value
# What a part of Snakemake's reason means here. The first match counts.
UPDATED = r"Updated input files: .*\.snakemake/voxaudit/"
MEANINGS = {
    "Forced execution": "you asked for it to be redone",
    "Rules with": "it runs whenever it is asked for",
    "Missing output files": NOT_MADE,
    "Incomplete output files": "it was interrupted",
    f"{UPDATED}seal/": "to be checked against the results",
    f"{UPDATED}files/": "a file that you supplied may have changed",
    f"{UPDATED}code/sources/": "the workflow's files have changed",
    f"{UPDATED}code/|Code has changed": "its code or a package has changed",
    r"Updated input files: \S": "an input is newer than its result",
    "Params have changed": "its settings have changed",
    "Set of input files has changed": "it has other inputs",
    "Software environment": "its container or conda environment has changed",
}


def causes_of(reason: str) -> list[str]:
    """From Snakemake's reason for a job. It looks for no other in a job that follows another."""
    causes = []
    for part in reason.split("; "):
        causes += [words for key, words in MEANINGS.items() if re.match(key, part)][:1]
    return [NOT_MADE] if NOT_MADE in causes else list(dict.fromkeys(causes)) or [FOLLOWS]


def setting_changes(old: Any, new: Any, name: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**new, **old}:
            yield from setting_changes(old.get(key), new.get(key), f"{name}.{key}".lstrip("."))
    elif old != new:
        was, now = ("unset" if v is None else json.dumps(v) for v in (old, new))
        short = max(len(was), len(now)) <= MAX_VALUE
        yield f"`{name}` was {was} and is now {now}" if short else f"`{name}` has changed"


def plan_lines(causes: Mapping[Step, Sequence[str]], changes: list[str], cores: int) -> list[str]:
    lines = ["This is a dry run, which changes nothing. A run would do the following.", ""]
    in_series = 0.0  # what no number of cores can shorten
    for stage in STAGES:
        if not (steps := [step for step in causes if stage_of(step.rule) == stage]):
            continue
        in_series += max(step.work / step.threads for step in steps)
        by_cause = defaultdict(list)
        for step in steps:
            for cause in causes[step]:
                by_cause[cause].append(step)
        following = by_cause.pop(FOLLOWS, [])
        ranked = sorted(by_cause, key=lambda cause: (-len(by_cause[cause]), cause))
        lines.append(f"{stage}: {_count(len(steps), 'step')}")
        if ranked == [NOT_MADE] and not following:
            lines[-1] += f", {NOT_MADE}"
            continue
        lines += [f"  {_named(by_cause[cause])}: {cause}" for cause in ranked[:MAX_CAUSES]]
        lines += [f"  other causes: {len(ranked) - MAX_CAUSES}"] * (len(ranked) > MAX_CAUSES)
        lines += [f"  {_count(len(following), 'step')}: {FOLLOWS}"] * bool(following)
    if changes:
        lines += ["", "Since the last run that finished:", *(f"  {each}" for each in changes)]
    time = roughly(max(sum(step.work for step in causes) / cores, in_series))
    estimate = f"It would take {time} on {_count(cores, 'core')}"
    if {"encode", "score_model", "nusd_train"} & {step.rule for step in causes}:
        estimate += " with no GPU"
    if any(cause != [NOT_MADE] for cause in causes.values()):
        estimate += ". That is an upper figure, since a long step keeps a result that still matches"
    return [*lines, "", f"{estimate}."]


def _named(steps: Sequence[Step]) -> str:
    names = sorted({step.rule for step in steps})
    listed = ", ".join(names[:3]) + ", ..." * (len(names) > 3)
    return listed if len(steps) == 1 else f"{len(steps)} steps ({listed})"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
