"""The demo's two studies after set-up, against the demo of the first release. It needs git."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import yaml

from encoder_baseline import MODEL
from timing import machine, race, report
from voxaudit.features.fetch import fetch_model
from workflow_runs import ROOT, run_workflow, scratch

RELEASE, TARGET = "f4ef764", 2.0


def demo(root: Path, folder: Path) -> set[str]:
    """The tables that it made."""
    folder.mkdir()
    run_workflow(folder, yaml.safe_load((root / "config/config.yaml").read_bytes()), root=root)
    return {str(path.relative_to(folder)) for path in folder.glob("results/*/tables/*.tsv")}


def main() -> bool:
    fetch_model(MODEL)
    with scratch() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        print(f"SYNTHETIC corpora; {machine()}")
        rivals = {
            "release": partial(demo, folder, folder / "a"),
            "now": partial(demo, ROOT, folder / "b"),
        }
        release, now = race(rivals, rounds=1).values()
    return report(
        f"the demo, against {RELEASE}",
        release,
        now,
        target=TARGET,
        agrees=release.answer <= now.answer,
        agreement=f"{len(release.answer & now.answer)} of its {len(release.answer)} tables",
    )


if __name__ == "__main__":
    sys.exit(not main())
