"""One study's files on their way into the archive: each table thinned, and all else redrawn."""

import filecmp
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from matplotlib.figure import Figure

from voxaudit.errors import Skipped
from voxaudit.publish.audit_rules import coarse_densities
from voxaudit.publish.withholding import TOO_FEW
from voxaudit.report import catalogue
from voxaudit.report.figures.scores import draw_bands
from voxaudit.report.output import Display
from voxaudit.report.results import Results
from voxaudit.tables import read_table, write_table
from voxaudit.tables.results import read_result, store

ALL = "all of it"
WHOLE = "it is withheld from the archive, as it would give a group of under {} speakers away."
PART = "Parts are withheld from the archive, as they would give a group of under {} speakers away."
# These figures are drawn from people's own rows. Any other such figure is withheld.
COARSER: dict[str, Callable] = {
    "figure4_densities": coarse_densities,
    "agreement": lambda _, bands, label, min_speakers: draw_bands(bands, label),
}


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
            store(whole, copy.new_path(file), synthetic=copy.results.synthetic)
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


def _from_copies(copy: Copy, entry: catalogue.Entry) -> Any:
    if _source(copy, entry) == "rows":
        raise Skipped(WHOLE.format(copy.min_speakers))
    return entry.make(copy.sources(), copy.words)


def lay_out(copy: Copy, entry: catalogue.Table) -> None:
    def noted() -> list[Display]:
        made = _from_copies(copy, entry)
        displays, note = made if isinstance(made, list) else [made], PART.format(copy.min_speakers)
        return [replace(display, note=f"{display.note} {note}".strip()) for display in displays]

    if _source(copy, entry) != "same":
        copy.write(entry, noted)


def _loses_nothing(copy: Copy, entry: catalogue.Figure) -> bool:
    """Whether the thinned tables give the very same files."""
    if entry.many:
        return False
    with TemporaryDirectory() as folder:
        draw = partial(_from_copies, copy, entry)
        entry.write(draw, Path(folder), copy.results.synthetic, quiet=True)
        return all(filecmp.cmp(Path(folder, n), copy.path(n), shallow=False) for n in entry.files())


def redraw(copy: Copy, entry: catalogue.Figure) -> None:
    def stamped(figure: Figure) -> Figure:
        # Above the line that marks synthetic data.
        note = PART.format(copy.min_speakers) + "\n\n" * copy.results.synthetic
        figure.text(0.5, 1, note, ha="center", va="bottom", fontsize=6)
        return figure

    def draw() -> Figure | Iterator[tuple[str, Figure]]:
        made: Any
        if entry.name in COARSER:
            tables, words = entry.arguments(copy.sources(), copy.words)
            made = COARSER[entry.name](*tables, **words, min_speakers=copy.min_speakers)
        else:
            made = _from_copies(copy, entry)
        copy.withheld[name] = "it is drawn again, with less in it"
        return ((key, stamped(figure)) for key, figure in made) if entry.many else stamped(made)

    source = _source(copy, entry)
    if source == "rows" or (source == "changed" and not _loses_nothing(copy, entry)):
        copy.withheld[name := f"figures/{entry.name}"] = ALL
        copy.write(entry, draw)
