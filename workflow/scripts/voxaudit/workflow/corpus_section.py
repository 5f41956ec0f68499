"""The `corpus` section that `voxaudit init` writes for a download, and what it leaves to do."""

import math
import textwrap
from collections.abc import Iterator
from typing import Any

import pandas as pd
import yaml

from voxaudit.corpora.manifest_labels import is_plain, is_unlabelled
from voxaudit.corpora.survey import Survey, coded_genders
from voxaudit.corpora.values import MAX_LISTED, distinct, held
from voxaudit.tables.users import numbers

WIDTH = 96


def corpus_section(found: Survey) -> str:
    return "\n".join(["corpus:", *(f"  {line}" for line in _lines(found))])


def to_do(found: Survey) -> list[str]:
    """What the user must settle before a run."""
    steps = []
    if not found.found:
        steps.append("say where the audio is with `audio` and `columns`")
    if found.label is None:
        steps.append("name the `label`")
    elif is_plain(cells := found.table[found.label]):
        steps.append(f"check that {found.label!r} is the label, with 1, yes or true for a patient")
    else:
        control = ", and with `negative` who is a control" * (len(_classes(cells)) > 2)
        steps.append(
            f"say with `positive` who is a patient{control}; {found.label!r} holds {held(cells)}"
        )
    if (codes := coded_genders(found)) is not None:
        steps.append(f"give the codes of {codes.name!r} as `female` and `male`")
    return steps


def _lines(found: Survey) -> Iterator[str]:
    table = found.table
    yield "format: manifest"
    yield _setting("path", str(found.path))
    if found.sheet:
        yield _setting("sheet", found.sheet)
    yield from _comment(f"It has {len(table)} rows, and audio was found for {found.found}.")
    for name, cells in table.items():
        if cells.ne("").any():
            yield from _comment(f"{name!r}: {_content(cells)}", "  ")
    if found.audio:
        yield _setting("audio", str(found.audio))
    elif not found.found:
        yield from _comment("Name the folder of audio, and the column of its files' names:")
        yield "# audio: FOLDER"
        yield "# columns: {recording: COLUMN}"
    if "speaker" not in table and "speaker" not in found.columns:
        yield from _comment("If anyone has several recordings, `columns` needs `speaker: COLUMN`.")
    if columns := {ours: theirs for ours, theirs in found.columns.items() if ours != theirs}:
        yield _setting("columns", columns)
    yield from _label_lines(found)
    if (codes := coded_genders(found)) is not None:
        yield from _comment(f"What do the codes of {codes.name!r} mean?")
        yield "# female: CODE"
        yield "# male: CODE"
    yield from _comment("To keep only some rows:")
    yield "# where: {COLUMN: VALUE}"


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
    """On one line, and quoted wherever YAML would read the user's text as something else."""
    text = yaml.safe_dump([value], default_flow_style=True, width=math.inf, allow_unicode=True)
    if len(text.splitlines()) > 1:
        text = yaml.safe_dump([value], default_flow_style=True, width=math.inf, default_style='"')
    return f"{key}: {text[1:-2]}"


def _comment(text: str, indent: str = "") -> list[str]:
    lead = f"## {indent}"
    return textwrap.wrap(text, WIDTH, initial_indent=lead, subsequent_indent=lead + indent)
