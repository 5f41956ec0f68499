"""Peak memory of the NUSD study's jobs on a synthetic corpus of DAIC-WOZ's real size.

It writes 189 interviews (50 hours of noise) and needs 15 GB of disk. The target is under 4 GB.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.demo.daic_woz import write_session, write_split_files

SNAKEFILE = Path(__file__).resolve().parents[1] / "workflow" / "Snakefile"
SPLITS = {"train": (107, 31), "dev": (35, 12), "test": (47, 14)}  # sessions, and positives
HOURS, LONGEST_MINUTES = 50.2, 33
TARGET_GB = 4
STAGES = {
    "reading and storing the audio": "results/nusd/work/cohort.tsv",
    "training ECAPA-TDNN with NUSD": "results/nusd/runs/ecapa/5/0/weights.safetensors",
    "its embeddings and GDV": "results/nusd/runs/ecapa/5/0/gdv.tsv",
    "training on mel": "results/nusd/runs/depaudionet_mel/baseline/0/weights.safetensors",
}


def write_corpus(folder: Path) -> None:
    folder.mkdir()
    rng = np.random.default_rng(0)
    labelled = [(split, int(n < ill)) for split, (size, ill) in SPLITS.items() for n in range(size)]
    seconds = rng.uniform(0.5, 1.5, len(labelled))
    seconds *= (HOURS * 3600 - LONGEST_MINUTES * 60) / seconds[1:].sum()
    seconds[0] = LONGEST_MINUTES * 60
    noise = rng.integers(-3000, 3000, (LONGEST_MINUTES + 1) * 60 * SAMPLE_RATE, dtype=np.int16)
    people = []
    for number, ((split, label), length) in enumerate(zip(labelled, seconds, strict=True)):
        # The participant speaks 70% of the time, which gives the real dev set's 6,200 segments.
        rows = [
            row
            for start in range(0, int(length) - 10, 10)
            for row in ((start, start + 2, "Ellie", ""), (start + 3, start + 10, "Participant", ""))
        ]
        write_session(folder, 1000 + number, noise[number:][: int(length * SAMPLE_RATE)], rows)
        people.append((1000 + number, label, 10 * label, number % 2, split))
    write_split_files(folder, people)


def peak_gb(folder: Path, target: str) -> float:
    """The largest resident set of any process that Snakemake runs to build the target."""
    command = [sys.executable, "-m", "snakemake", "-s", str(SNAKEFILE), "--cores", "1"]
    command += ["--configfile", "config.json", "--quiet", "all", "--", target]
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
    if status:
        sys.exit(f"Snakemake could not build {target}.")
    return usage.ru_maxrss * 1024 / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scratch", type=Path, help="where to write the corpus")
    with tempfile.TemporaryDirectory(dir=parser.parse_args().scratch) as name:
        folder = Path(name).resolve()
        write_corpus(folder / "daic")
        study = {"corpus": {"format": "daic-woz", "path": "daic"}, "epochs": 1}
        (folder / "config.json").write_text(json.dumps({"nusd": study}))
        peaks = []
        for stage, target in STAGES.items():
            start = time.monotonic()
            peaks.append(peak_gb(folder, target))
            print(f"{stage}: {peaks[-1]:.2f} GB, {time.monotonic() - start:.0f} s", flush=True)
    if max(peaks) >= TARGET_GB:
        sys.exit(f"Missed the target of {TARGET_GB} GB.")


if __name__ == "__main__":
    main()
