"""Taking columns from recordings' names and folders, by a pattern such as `{speaker}_{task}.wav`.

A field takes any text within one folder's or file's name, and so does `*`, whose text is dropped.
As in Snakemake, `{speaker,P_\\d+}` limits a field to a regular expression.

The pattern is matched to the end of the name, with any audio suffix. A name that does not fit is an
error, and so is one that fits in two ways.
"""

import re
import unicodedata

import pandas as pd

from voxaudit.corpora.files import without_suffix
from voxaudit.errors import InputError
from voxaudit.tables.users import column_name

FIELD = re.compile(r"\{\s*([^{},]+?)\s*(?:,((?:[^{}]|\{\d*,?\d*\})+))?\}|\*")
NO_FIT = "the name does not fit `pattern`"
TWO_WAYS = (
    "the name fits `pattern` in two ways: write more of it out, or limit a field, as in "
    r"{speaker,[A-Z]+_\d+}"
)


def from_names(names: pd.Series, pattern: str) -> tuple[pd.DataFrame, dict[int, str]]:
    """A column for each field, and why a row has none. A name's suffix need not be the same."""
    text = _plain(pattern.replace("\\{", "/{"), separators=False)
    fields = list(dict.fromkeys(column_name(m[1]) for m in FIELD.finditer(text) if m[1]))
    if not fields or re.search("[{}]", FIELD.sub("", text)):
        raise InputError(
            f"config: pattern: {pattern!r} needs its fields in braces, as in "
            '"{speaker}_{task}.wav".'
        )
    try:
        strict, lazy, greedy = (_compiled(text, fields, how) for how in (None, "+?", "+"))
    except re.error as error:
        raise InputError(f"config: pattern: {pattern!r} cannot be read ({error}).") from error

    values, faults = {}, {}
    for row, name in names.map(_plain).items():
        ways = {found.groups() for each in (lazy, greedy) if (found := each.search(name))}
        if found := strict.search(name) or (lazy.search(name) if len(ways) == 1 else None):
            values[row] = [found[f"f{n}"] for n in range(len(fields))]
        else:
            faults[row] = TWO_WAYS if ways else NO_FIT
    table = pd.DataFrame(list(values.values()), list(values), fields, dtype=str)
    return table.reindex(names.index, fill_value=""), faults


def _plain(name: str, separators: bool = True) -> str:
    name = unicodedata.normalize("NFC", without_suffix(name))
    return name.replace("\\", "/") if separators else name


def _compiled(text: str, fields: list[str], repeat: str | None) -> re.Pattern[str]:
    """With no `repeat`, a field holds none of the marks that stand beside it."""
    parts, seen, done = [], set(), 0
    for match in FIELD.finditer(text):
        parts.append(re.escape(text[done : match.start()]))
        before, after, done = text[: match.start()][-1:], text[match.end() :][:1], match.end()
        if not match[1]:
            parts.append("[^/]*" + "?" * (repeat == "+?"))
            continue
        group = f"f{fields.index(column_name(match[1]))}"
        marks = "".join(mark for mark in before + after if mark in "_-. ")
        # Where a letter or another field follows, nothing says where this one ends.
        ends = after in "_-. /" or (after == "*" and marks)
        free = f"[^/]{repeat}" if repeat else f"[^/{re.escape(marks)}]+" if ends else "(?!)"
        parts.append(f"(?P={group})" if group in seen else f"(?P<{group}>{match[2] or free})")
        seen.add(group)
    return re.compile(f"(?:^|/){''.join(parts)}{re.escape(text[done:])}$")
