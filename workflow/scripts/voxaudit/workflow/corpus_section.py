"""The `corpus` section that `voxaudit init` writes for a download, and what it leaves to do."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd
import yaml

from voxaudit.corpora.feature_tables import left_out_text
from voxaudit.corpora.manifest_labels import is_plain, is_unlabelled
from voxaudit.corpora.survey import Survey, coded_genders, score_candidates
from voxaudit.corpora.values import MAX_LISTED, distinct, held
from voxaudit.tables.people import some
from voxaudit.tables.users import numbers

WIDTH, MOST_NAMED, MOST_SCORES = 96, 150, 30
GUESSED = {
    "speaker": "the person",
    "task": "what the person was asked to say",
    "visit": "the visit or its time",
    "seconds": "the recording's length in seconds",
}


def corpus_section(found: Survey) -> str:
    """With `feature_tables` after it, if the table holds features."""
    lines = ["corpus:", *(f"  {line}" for line in _lines(found))]
    if found.features:
        lines += _comment(f"These columns count as features: {some(found.features, MOST_NAMED)}.")
        lines += _comment("Name any that is no measure of the voice in `confounds` or `symptoms`.")
        if found.others:
            lines += _comment(f"These do not: {left_out_text(found.others)}.")
        lines.append(_setting("feature_tables", {"voice": str(found.path)}))
    return "\n".join(lines)


def summary(found: Survey) -> str:
    if found.features:
        return f"{len(found.table)} rows of {len(found.features)} features, and no audio was found"
    return f"{len(found.table)} rows, and audio was found for {found.found}"


def to_do(found: Survey) -> list[str]:
    """What the user must settle before a run."""
    steps = []
    if found.features:
        steps.append("check that every column that counts as a feature is a measure of the voice")
        if "speaker" not in found.columns:
            steps.append("name the `speaker` in `columns`, if anyone has several rows")
    elif not found.found:
        steps.append("say where the audio is with `audio` and `columns`")
    if found.pattern:
        steps.append(f"check that the files' names are made as {found.pattern!r} says")
    steps += [
        f"check that {found.columns[role]!r} is {what}"
        for role, what in GUESSED.items()
        if found.columns.get(role, role) != role and (found.features or role != "speaker")
    ]
    steps += [f"check that {each.path} is to be joined" for each in found.joins if each.joined]
    if found.label is None:
        steps.append(
            "name the `label`" + ", or a score as `target`" * bool(score_candidates(found))
        )
    elif is_plain(cells := found.table[found.label]):
        steps.append(f"check that {found.label!r} is the label, with 1, yes or true for a patient")
    else:
        control = ", and with `negative` who is a control" * (len(_classes(cells)) > 2)
        steps.append(
            f"say with `positive` who is a patient{control}; {found.label!r} holds {held(cells)}"
        )
    if (codes := coded_genders(found)) is not None:
        steps.append(f"give the codes of {codes.name!r} as `female` and `male`")
    if found.label and (lacking := is_unlabelled(found.table[found.label]).sum()):
        steps.append(
            f"set `on_bad_recording: exclude`, unless you fill in the {lacking} rows with no label"
        )
    return steps


def _lines(found: Survey) -> Iterator[str]:
    table = found.table
    yield "format: manifest"
    yield _setting("path", str(found.path))
    if found.sheet:
        yield _setting("sheet", found.sheet)
    yield from _comment(f"It has {summary(found)}.")
    for name, cells in table.items():
        if cells.ne("").any():
            yield from _comment(f"{name!r}: {_content(cells)}", "  ")
    if found.features:
        yield "audio: false"
        yield from _join_lines(found)
    elif found.audio:
        yield _setting("audio", str(found.audio))
    elif not found.found:
        yield from _comment("Name the folder of audio, and the column of its files' names:")
        yield "# audio: FOLDER"
        yield "# columns: {recording: COLUMN}"
    if found.pattern:
        yield _setting("pattern", found.pattern)
    if "speaker" not in table and "speaker" not in found.columns:
        yield from _comment("If anyone has several recordings, `columns` needs `speaker: COLUMN`.")
    if columns := {ours: theirs for ours, theirs in found.columns.items() if ours != theirs}:
        yield _setting("columns", columns)
    yield from _label_lines(found)
    if scores := score_candidates(found):
        yield from _comment("To predict a score, remove the # from one line. It needs no `label`.")
        yield from (f"# {_setting('target', name)}" for name in scores[:MOST_SCORES])
    if (codes := coded_genders(found)) is not None:
        yield from _comment(f"What do the codes of {codes.name!r} mean?")
        yield "# female: CODE"
        yield "# male: CODE"
    yield from _comment("To keep only some rows:")
    yield "# where: {COLUMN: VALUE}"


def _join_lines(found: Survey) -> Iterator[str]:
    if not found.joins:
        yield from _comment("To add the columns of other tables, such as one of the people:")
        yield "# join: [TABLE]"
        return
    yield from _comment("These tables add columns. To join one that has a #, remove that.")
    yield "join:" if any(each.joined for each in found.joins) else "# join:"
    for each in found.joins:
        yield from _comment(f"This has a row for {each.rows} of the recordings.", "  ")
        entry = _flow({"path": str(each.path), "keys": each.keys})
        yield f"{'' if each.joined else '# '}  - {entry}"


def _label_lines(found: Survey) -> Iterator[str]:
    if found.label is None:
        yield from _comment("Name the column to predict. Unless it is 0/1, add `positive` too.")
        yield "# label: COLUMN"
        yield "# positive: [VALUE]   # or, for a score, {at_least: 10} or {under: 24}"
        return
    cells = found.table[found.label]
    yield _setting("label", found.label)
    if is_plain(cells):
        yield from _comment("1, yes or true is a patient. Add `positive` to say otherwise.")
        return
    yield from _comment("Who is a patient? Remove the # from one line, and add any other values.")
    yield from (f"# {_setting('positive', [value])}" for value in _classes(cells))
    if len(_classes(cells)) > 2:
        yield from _comment("Who is a control? Whoever is neither is left out, and counted.")
        yield from (f"# {_setting('negative', [value])}" for value in _classes(cells))


def _classes(cells: pd.Series) -> list[str]:
    return sorted(set(cells[~is_unlabelled(cells)]))


def _content(cells: pd.Series) -> str:
    if distinct(cells) <= MAX_LISTED and cells.duplicated().any():
        return held(cells)
    values = numbers(cells).dropna()
    if 2 * len(values) > len(cells):
        return f"numbers from {values.min():g} to {values.max():g}"
    return f"{cells.nunique()} different values"


def _setting(key: str, value: Any) -> str:
    return f"{key}: {_flow(value)}"


def _flow(value: Any) -> str:
    """On one line, and quoted wherever YAML would read the user's text as something else."""
    text = yaml.safe_dump([value], default_flow_style=True, width=math.inf, allow_unicode=True)
    if len(text.splitlines()) > 1:
        text = yaml.safe_dump([value], default_flow_style=True, width=math.inf, default_style='"')
    return text[1:-2]


def _comment(text: str, indent: str = "") -> list[str]:
    lead = f"## {indent}"
    return textwrap.wrap(text, WIDTH, initial_indent=lead, subsequent_indent=lead + indent)
