"""A study's tables and figures, as the report reads them."""

import base64
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.formats import has_audio
from voxaudit.corpora.problems import read_problems
from voxaudit.report.catalogue import PAPER, Entry, Figure, Table, entries_among
from voxaudit.report.style import figures_in
from voxaudit.tables import read_table
from voxaudit.tables.results import NAMES


@dataclass(frozen=True)
class Results:
    study: str
    settings: Mapping[str, Any]
    label: str
    synthetic: bool
    files: list[Path]  # only what the rules declare, so that no stale file gets in
    remarks: list[str]
    # An archive's copy lacks all or part of these tables, and so many of the headline's found gaps.
    withheld: Collection[str] = ()
    withheld_gaps: int = 0
    withheld_corpora: Sequence[str] = ()
    min_speakers: int = 1

    def table(self, name: str) -> pd.DataFrame:
        """A tidy table. A skipped one has no rows."""
        table = read_table(self._file(f"{name}.tsv"), text=NAMES)
        return table[:0] if table.columns[0] == "skipped" else table

    def skipped(self, name: str) -> str:
        """Why a table has no rows."""
        return read_table(self._file(f"{name}.tsv"))["skipped"].iloc[0]

    def has(self, name: str) -> bool:
        """Whether the config asks for an optional table, and not all of it is withheld."""
        return any(path.name == f"{name}.tsv" for path in self.files) and not self.lacks(name)

    @property
    def is_scored(self) -> bool:
        """Whether the outcome is a score."""
        return any(path.name == "agreement.tsv" for path in self.files)

    @property
    def is_replicated(self) -> bool:
        return any(entry.section == PAPER for entry in self.entries())

    @property
    def has_audio(self) -> bool:
        """False for a corpus of feature tables."""
        return has_audio(self.settings.get("corpus", {}))

    def has_all_of(self, name: str) -> bool:
        return self.has(name) and name not in self.withheld

    def lacks(self, name: str) -> bool:
        """Whether all of a table is withheld."""
        return name in self.withheld and self.table(name).empty

    def tested_elsewhere(self) -> list[str]:
        """The external corpora, less any that the headline could not be tested on."""
        if not self.has("external"):
            return [*self.withheld_corpora]
        table = self.table("external")
        return [*table["corpus"][table["not_tested"].isna()].unique(), *self.withheld_corpora]

    def html(self, name: str) -> str:
        return self._file(f"{name}.html").read_text(encoding="utf-8")

    def images(self, name: str) -> list[str]:
        """A figure, or a folder of them, as data addresses."""
        place = self._file(f"{name}.png", name)
        paths = [p for p in figures_in(place) if p.suffix == ".png"] if place.is_dir() else [place]
        return [f"data:image/png;base64,{base64.b64encode(p.read_bytes()).decode()}" for p in paths]

    def caption(self, name: str) -> str:
        return next(e.caption for e in self.entries() if e.name == name and isinstance(e, Figure))

    def sections(self) -> dict[str, list[tuple[str, list[tuple[str, bool]]]]]:
        """Under each heading, the folds in order, each with its names and which are figures."""
        sections: dict[str, list] = {}
        shown = (entry for entry in self.entries() if not self._hidden(entry))
        for (section, fold), entries in groupby(shown, lambda entry: (entry.section, entry.fold)):
            sections.setdefault(section, []).append((fold, [(e.name, _drawn(e)) for e in entries]))
        return sections

    def _hidden(self, entry: Entry) -> bool:
        if not entry.quiet:
            return False
        name = entry.sources[0]
        return self.table(name).empty and name not in self.withheld

    def entries(self) -> list[Table | Figure]:
        return entries_among(self.study, self.files)

    def _file(self, *names: str) -> Path:
        return next(path for path in self.files if path.name in names)


def read_studies(
    studies: Mapping[str, Mapping[str, Any]],
    folder: Path,
    files: Sequence[str],
    problems: Sequence[str],
) -> dict[str, Results]:
    """`studies` has each one's settings and label. The files are all in the results `folder`."""

    def results(name: str, study: Mapping[str, Any]) -> Results:
        own, listed = (inside(folder / name, paths) for paths in (files, problems))
        # Problems of single recordings name them, so the page only counts those.
        remarks = [
            each.cause for path in listed for each in read_problems(path) if not each.recording
        ]
        return Results(name, study["settings"], study["label"], study["synthetic"], own, remarks)

    return {name: results(name, study) for name, study in studies.items()}


def inside(folder: Path, paths: Iterable[str]) -> list[Path]:
    return [path for path in map(Path, paths) if path.is_relative_to(folder)]


def _drawn(entry: Entry) -> bool:
    return isinstance(entry, Figure)
