"""Each stage's CPU time and memory at ten times Pitt's size, against the same at Pitt's size.

The features and the classifier are cheap ones, so that the stages around them show.
"""

import sys

from speech import PITT_SIZE, write_manifest
from timing import report_limit
from workflow_runs import Usage, feature_file, run_workflow, scratch

TIMES = 10
AUDIT = {
    "denoise": False,
    "features": ["mfcc"],
    "classifiers": ["rf"],
    "classifier_settings": {"rf": {"n_estimators": 5}},
    "dataset_configs": ["imbalanced"],
    "seeds": [0, 50],
    "pieces": {"count": 2, "seconds": 0.5},
}
STAGES = {
    "readers": ["check"],
    "audio and features": [feature_file("mfcc", "all")],
    "fits, statistics and figures": ["audit"],
    "report": ["report"],
    "DAG": ["--dry-run"],
}


def stages(size: int) -> list[Usage]:
    with scratch() as folder:
        corpus = write_manifest(folder / "corpus", None, size, 1.2)
        config = {"shards": 1, "audit": {"corpus": corpus, **AUDIT}}
        return [run_workflow(folder, config, *arguments) for arguments in STAGES.values()]


def main() -> bool:
    print(f"SYNTHETIC clips: {PITT_SIZE}, then {TIMES * PITT_SIZE}")
    passed = True
    for stage, small, large in zip(
        STAGES, stages(PITT_SIZE), stages(TIMES * PITT_SIZE), strict=True
    ):
        for unit, before, after in (
            ("CPU s", small.cpu_seconds, large.cpu_seconds),
            ("GB", small.peak_gigabytes, large.peak_gigabytes),
        ):
            work = f"{stage}, {before:.3g} -> {after:.3g} {unit}"
            passed &= report_limit(work, after / before, TIMES, "x")
    return passed


if __name__ == "__main__":
    sys.exit(not main())
