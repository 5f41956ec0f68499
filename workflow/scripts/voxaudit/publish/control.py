"""The archive's copy of the results: tables with no small group, and all else drawn from those."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.feature_tables import LABEL_WARNING
from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import read_covariates, suspects
from voxaudit.publish.audit_rules import audit_rules
from voxaudit.publish.people import people_of, share_people
from voxaudit.publish.score_rules import score_rules
from voxaudit.publish.study_copy import ALL, Copy, control_table, lay_out, redraw
from voxaudit.publish.withholding import Rules, nusd_rules, shared_rules, unchanged, without_groups
from voxaudit.report import catalogue
from voxaudit.report.page import render_pages, write_pages
from voxaudit.report.results import Results, inside
from voxaudit.report.style import figures_in
from voxaudit.stats.folds import is_score
from voxaudit.stats.verdicts import FOUND
from voxaudit.tables.results import read_result
from voxaudit.workflow.sources import PUBLISHED

# Free text that counts people or quotes a value from their rows.
TELLING = re.compile(r"\d|(?<!\w)['\"]")
# The audit's tables that stack another table of each external corpus than their names say.
THEIRS = {"external": "overall", "external_calibration": "reliability"}


def archived_results(paths: Iterable[str], results: Path) -> dict[str, Path]:
    """These tables, figures and pages, by their names in the archive."""
    files = [
        f for path in map(Path, paths) for f in (figures_in(path) if path.is_dir() else [path])
    ]
    return {f"{PUBLISHED}/{path.relative_to(results).as_posix()}": path for path in files}


def people_files(place: str, results: Path, paths: Sequence[str]) -> dict[str, Path]:
    """Those of one corpus, by name."""
    folders = results / place, results / place / "work"
    return catalogue.by_name(path for path in inside(results, paths) if path.parent in folders)


def withholding_rules(
    place: str, files: Mapping[str, Path], settings: Mapping[str, Any], min_speakers: int
) -> Rules:
    """For a study's tables, or an external corpus's. `files` are its `people_files`."""
    known = read_covariates({**files, "faults": files["decoding_faults"]}, settings)
    columns = suspects(known, read_result(files["audio_index"]), settings["age_cutoff"])
    predictions, headline, by_recording = (
        read_result(files[name]) for name in ("predictions", "headline", "by_recording")
    )
    scored, known = is_score(headline["truth"]), known.as_decided(by_recording)
    severities, everyone = known.severities, known.labelled
    people = people_of(
        *(
            everyone.assign(truth=1) if scored else everyone,
            known.attributes,
            columns,
            known.confounds,
        ),
        *(headline, severities, known.sites(), min_speakers),
    )
    if scored:
        return score_rules(people, headline, known, columns)
    rules = shared_rules(
        *(people, predictions, headline, by_recording, known.confounds, known.adjusted_for()),
        *(known.demographics(), known.conditions, columns, severities, settings["prevalence"]),
    )
    if place != "audit":
        return nusd_rules(rules, people) if place == "nusd" else rules
    return audit_rules(
        *(rules, people, known.listed.drop(read_result(files["decoding_faults"])["recording"])),
        *(read_result(files["cohorts"]), known.attributes, known.confounds),
        read_result(files["grid_predictions"]) if "grid_predictions" in files else None,
        *(settings["task"], settings["label"], settings["pitt"]),
    )


def public_results(
    files: Mapping[str, Path],
    studies: Mapping[str, Results],
    people: Mapping[str, Mapping[str, Path]],
    settings: Mapping[str, Mapping[str, Any]],
    corpora: Mapping[str, Mapping[str, Any]],
    models: Mapping[str, Mapping[str, str]],
    folder: Path,
    min_speakers: int,
) -> tuple[dict[str, Path], dict[str, str]]:
    """The `files` by name in the archive, with any new ones in `folder`, and what they lack.

    `people`, `settings` and `corpora` are by corpus, and hold the external ones too.
    """
    if min_speakers == 1:
        return dict(files), {}

    def rules_of(place: str) -> Rules:
        return withholding_rules(place, people[place], settings[place], min_speakers)

    def rules_if_tested(place: str) -> Rules:
        try:
            return rules_of(place)
        except Skipped:  # an external corpus was not tested, and `external` only says why
            return dict.fromkeys(["flow", "overall", "differences"], unchanged)

    public, reported = {}, {}
    withheld: dict[str, str] = {}
    for study, results in studies.items():
        copy = Copy(results, folder / study, min_speakers, people[study], settings[study])
        external = {Path(p).name: rules_if_tested(p) for p in corpora if p.startswith(f"{study}/")}
        rules = rules_of(study) | _external_rules(copy.tables(), external)
        if "augmentation" in rules:  # it has a corpus's rows only if `external` may
            small = [name for name in external if "overall" not in external[name]]
            rules["augmentation"] = partial(_without_corpora, small)
        earlier = [read for place, read in corpora.items() if place.split("/")[0] in reported]
        again = share_people(corpora[study], earlier)
        reported[study], listed = _controlled(copy, without_groups(rules) if again else rules)
        withheld |= {f"{study}/{name}": what for name, what in listed.items()}
        for path in reported[study].files:
            if path.parent.name in ("tables", "figures"):
                place = f"{PUBLISHED}/{study}/{path.parent.name}"
                for file in figures_in(path) if path.is_dir() else [path]:
                    public[f"{place}/{file.relative_to(path.parent).as_posix()}"] = file
    pages = write_pages(render_pages(reported, models), folder)
    public |= {f"{PUBLISHED}/{name}": path for name, path in pages.items()}

    declared = {path for results in studies.values() for path in results.files}
    for name, path in files.items():  # what a rule of the user's own wrote
        if name not in public and not declared & {path, path.parent}:
            withheld[name.removeprefix(f"{PUBLISHED}/")] = ALL
    return public, withheld


def withheld_summary(withheld: Mapping[str, str], min_speakers: int) -> str:
    """For the author. The archive's README has the same list in full."""
    lines = [f"To protect groups of under {min_speakers} speakers, the archive withholds:"]
    for heading, whole in (("all of", True), ("part of", False)):
        names = [Path(name) for name, what in withheld.items() if (what == ALL) == whole]
        for folder, paths in groupby(sorted(names), lambda path: path.parent):
            lines.append(f"  in {folder}, {heading} {', '.join(path.name for path in paths)}")
    return "\n".join(lines)


def _controlled(copy: Copy, rules: Rules) -> tuple[Results, dict[str, str]]:
    """The study as the archive's report reads it, and what is withheld."""
    results, tables = copy.results, copy.tables()
    for name in dict.fromkeys([*rules, *tables]):
        if name in tables:
            control_table(copy, name, rules.get(name))
    for entry in results.entries():
        if isinstance(entry, catalogue.Figure):
            redraw(copy, entry)
        else:
            lay_out(copy, entry)

    remarks = [r for r in results.remarks if r.startswith(LABEL_WARNING) or not TELLING.search(r)]
    if count := len(results.remarks) - len(remarks):
        copy.withheld["warnings"] = f"{count} of {len(results.remarks)} remarks on the corpus"
        remarks.append(f"remarks that count people or quote their data are withheld: {count}")
    public = replace(
        results,
        files=[copy.moved.get(path, path) for path in results.files],
        remarks=remarks,
        withheld=[name for name in tables if f"tables/{name}" in copy.withheld],
        min_speakers=copy.min_speakers,
    )
    lost = _gaps_found(results) - _gaps_found(public)
    corpora = [name for name in results.tested_elsewhere() if name not in public.tested_elsewhere()]
    return replace(public, withheld_gaps=lost, withheld_corpora=corpora), copy.withheld


def _gaps_found(results: Results) -> int:
    """The headline's, wherever it was tested."""
    names = filter(results.has, ["gaps", "external_gaps", "perturbation_gaps"])
    tables = [table for table in map(results.table, names) if len(table)]
    return sum(int(((t["verdict"] == FOUND) & t.get("headline", True)).sum()) for t in tables)


def _without_corpora(names: Sequence[str], table: pd.DataFrame) -> pd.DataFrame:
    return table[~table["corpus"].isin(names)]


def _external_rules(tables: Iterable[str], each: Mapping[str, Rules]) -> Rules:
    """Each corpus's rows of a stacked table follow that corpus's own rules."""

    def by_corpus(theirs: str, table: pd.DataFrame) -> pd.DataFrame:
        parts = table.groupby("corpus", sort=False)
        shown = [each[name].get(theirs, lambda rows: rows[:0])(rows) for name, rows in parts]
        return pd.concat(shown)

    stacked = [name for name in tables if name.startswith("external")]
    return {n: partial(by_corpus, THEIRS.get(n, n.removeprefix("external_"))) for n in stacked}
