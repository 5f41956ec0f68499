"""One study's files on their way into the archive: each table thinned, and all else redrawn."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from voxaudit.errors import Skipped
from voxaudit.paper.text import NOT_MADE
from voxaudit.publish.figures import COARSER
from voxaudit.publish.withholding import TOO_FEW
from voxaudit.report import catalogue
from voxaudit.report.results import Results
from voxaudit.report.style import figures_in
from voxaudit.tables import read_table, write_table
from voxaudit.tables.results import read_result, store

ALL = "all of it"
WHOLE = "it is withheld from the archive, as it would give a group of under {} speakers away."
PART = "Parts are withheld from the archive, as they would give a group of under {} speakers away."
LESS = "it is drawn again, with less in it"


@dataclass(frozen=True)
class PublicResults(Results):
    captions: Mapping[str, str] = field(default_factory=dict)  # of the figures that were redrawn

    def caption(self, name: str) -> str:
        return self.captions.get(name) or super().caption(name)


@dataclass
class Copy:
    """One study's results, on their way into `folder`."""

    results: Results
    folder: Path
    min_speakers: int
    rows: Mapping[str, Path]  # people's own, from which some figures are drawn
    words: Mapping[str, Any]
    moved: dict[Path, Path] = field(default_factory=dict)  # each file that is not as it was
    withheld: dict[str, str] = field(default_factory=dict)  # what of it, by a file's name
    captions: dict[str, str] = field(default_factory=dict)

    def tables(self) -> dict[str, Path]:
        return catalogue.by_name(self.results.files)

    def sources(self) -> dict[str, Path]:
        return {**self.rows, **{n: self.moved.get(path, path) for n, path in self.tables().items()}}

    def path(self, name: str) -> Path:
        return next(path for path in self.results.files if path.match(name))

    def new_path(self, name: str) -> Path:
        self.moved[self.path(name)] = self.folder / name
        return self.folder / name

    def write(self, entry: catalogue.Entry, make: Callable[[], Any]) -> None:
        self.moved |= {self.path(name): self.folder / name for name in entry.files()}
        entry.write(make, self.folder, self.results.synthetic, quiet=True)


def control_table(copy: Copy, table_name: str, rule: Callable | None) -> None:
    name = f"tables/{table_name}"
    path = copy.path(file := f"{name}.tsv")
    whole = Skipped(WHOLE.format(copy.min_speakers))
    try:
        table = read_result(path)
    except Skipped as reason:
        if _counts_few(str(reason), copy.min_speakers):
            store(Skipped(NOT_MADE), copy.new_path(file), synthetic=copy.results.synthetic)
            copy.withheld[name] = "the reason why it is skipped"
        return
    shown = rule(table) if rule and len(table) else table[:0]
    for column in {"skipped", "sid_skipped", "not_tested"}.intersection(shown):
        few = shown[column].map(lambda text: _counts_few(str(text), copy.min_speakers)).astype(bool)
        shown = shown.assign(**{column: shown[column].mask(few, TOO_FEW)})
    if len(table) and (shown.empty or set(shown.get("source", [])) == {"published"}):
        store(whole, copy.new_path(file), synthetic=copy.results.synthetic)
        copy.withheld[name] = ALL
        return
    before = table.loc[shown.index]
    changed = shown.ne(before).fillna(True) & ~(shown.isna() & before.isna())
    if touched := len(table) - len(shown) + int(changed.any(axis=1).sum()):
        # From the text, so that what stays keeps its every digit.
        text = read_table(path, text=True).loc[shown.index].astype(object)
        text[shown.columns] = text[shown.columns].mask(changed.astype(bool), shown.astype(object))
        write_table(text, copy.new_path(file))
        copy.withheld[name] = f"all or part of {touched} of its {len(table)} rows"


def _counts_few(text: str, min_speakers: int) -> bool:
    return any(0 < int(number) < min_speakers for number in re.findall(r"\b\d+\b", text))


def _source(copy: Copy, entry: catalogue.Entry) -> str:
    """What a drawing is made from: `rows` of people, `changed` tables, or the `same` ones."""
    tables = copy.tables()
    if not tables.keys() >= set(entry.sources):
        return "rows"
    return "changed" if any(tables[name] in copy.moved for name in entry.sources) else "same"


def as_published(copy: Copy, entry: catalogue.Entry) -> Any:
    """An entry's table or figure, from the thinned tables."""
    source, sources = _source(copy, entry), copy.sources()
    if isinstance(entry, catalogue.Figure) and entry.name in COARSER and source != "same":
        whole = {**copy.rows, **copy.tables()}
        return COARSER[entry.name].draw(
            lambda name: read_result(sources[name]),
            lambda name: read_result(whole[name]),
            *(copy.words, copy.min_speakers),
        )
    if source == "rows":
        raise Skipped(WHOLE.format(copy.min_speakers))
    made = entry.make(sources, copy.words)
    if source == "same" or isinstance(entry, catalogue.Figure):
        return made
    displays, note = made if isinstance(made, list) else [made], PART.format(copy.min_speakers)
    return [replace(display, note=f"{display.note} {note}".strip()) for display in displays]


def lay_out(copy: Copy, entry: catalogue.Table) -> None:
    if _source(copy, entry) != "same":
        copy.write(entry, partial(as_published, copy, entry))


def redraw(copy: Copy, entry: catalogue.Figure) -> None:
    """What it lacks is said in its caption, which leaves the figure fit to print."""

    def draw() -> Any:
        made = as_published(copy, entry)
        copy.withheld[name], caption = LESS, f"{entry.caption} {PART.format(copy.min_speakers)}"
        if entry.name in COARSER:
            caption = COARSER[entry.name].caption
            copy.withheld[name] = f"it is drawn in another form, with this caption: {caption}"
        copy.captions[entry.name] = caption
        return made

    if _source(copy, entry) == "same":
        return
    copy.withheld[name := f"figures/{entry.name}"] = ALL
    copy.write(entry, draw)
    if all(_contents(copy.folder / file) == _contents(copy.path(file)) for file in entry.files()):
        del copy.withheld[name]
        copy.captions.pop(entry.name, None)


def _contents(path: Path) -> dict[str, bytes]:
    return {f.name: f.read_bytes() for f in (figures_in(path) if path.is_dir() else [path])}
