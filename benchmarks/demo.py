"""A whole run at each version's defaults, against the last release. It needs git.

It runs the demo's two studies, or with `--corpus` and `--label` the audit of a manifest.
"""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from encoder_baseline import MODEL
from timing import machine, race, report
from voxaudit.features.fetch import fetch_model
from workflow_runs import ROOT, run_workflow, scratch

RELEASE, DEMO_TARGET, CORPUS_TARGET = "4d0fc28", 2.0, 3.0
HEADLINE_TABLES = {"overall.tsv", "adjusted.tsv", "gaps.tsv", "privacy.tsv"}


def whole_run(root: Path, folder: Path, config: dict[str, Any] | None) -> set[Path]:
    """The tables that it made."""
    folder.mkdir()
    demo = yaml.safe_load((root / "config/config.yaml").read_bytes())
    run_workflow(folder, config or demo, root=root)
    return {path.relative_to(folder) for path in folder.glob("results/*/tables/*.tsv")}


def main(corpus: Path | None, label: str) -> bool:
    fetch_model(MODEL)
    manifest = corpus and {"format": "manifest", "path": str(corpus.absolute()), "label": label}
    config = {"audit": {"corpus": manifest}} if manifest else None
    with scratch() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        print(f"{corpus or 'SYNTHETIC corpora'}; {machine()}")
        rivals = {
            "release": partial(whole_run, folder, folder / "a", config),
            "now": partial(whole_run, ROOT, folder / "b", config),
        }
        release, now = race(rivals, rounds=1).values()
    # A corpus of one's own no longer gets the replication's tables.
    wanted = {path for path in release.answer if not corpus or path.name in HEADLINE_TABLES}
    return report(
        f"{'the audit' if corpus else 'the demo'}, against {RELEASE}",
        release,
        now,
        target=CORPUS_TARGET if corpus else DEMO_TARGET,
        agrees=bool(wanted) and wanted <= now.answer,
        agreement=f"{len(wanted & now.answer)} of the {len(wanted)} tables that are wanted",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--label", default="label")
    sys.exit(not main(**vars(parser.parse_args())))
