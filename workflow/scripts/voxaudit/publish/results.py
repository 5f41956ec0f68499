"""Which results may be published."""

import re
from collections.abc import Iterable
from pathlib import Path

from voxaudit.report.folders import figures_in
from voxaudit.workflow.config import STUDIES

AGGREGATE = re.compile(rf"(report\.html|({'|'.join(STUDIES)})/(tables|figures)/[^{{}}]+)")
# Not `results`, where Snakemake would take the authors' files for a reader's finished work.
PUBLISHED = "published"


def aggregates(outputs: Iterable[str], results: str = "results") -> list[str]:
    """Those of the rules' outputs that are a table, a figure or the report, and no pattern."""
    inside = {str(path) for path in outputs if path.startswith(f"{results}/")}
    return sorted(path for path in inside if AGGREGATE.fullmatch(path, len(results) + 1))


def result_files(outputs: Iterable[str], results: str = "results") -> dict[str, Path]:
    """The files of the aggregates among `outputs`, by their name in the archive."""
    files = []
    for path in map(Path, aggregates(outputs, results)):
        files += figures_in(path) if path.is_dir() else [path]
    return {f"{PUBLISHED}/{path.relative_to(results).as_posix()}": path for path in files}
