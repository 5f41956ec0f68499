"""`check` on a synthetic download of Pitt's size, and a dry run of both papers' whole DAG."""

import shutil
import sys
from pathlib import Path

import numpy as np
import soundfile
import yaml

from speech import PITT_CELLS, clips
from timing import machine, report_limit
from voxaudit.demo.pitt import write_spreadsheet, write_transcript
from workflow_runs import ROOT, run_workflow, scratch

CHECK_SECONDS, DRY_RUN_SECONDS = 30, 15
RECORDING_SECONDS, RATE = 70, 44_100


def write_pitt(folder: Path) -> dict[str, str]:
    """229 people with two or three visits each. Every recording is a copy of one stereo MP3."""
    folder.mkdir()
    voice = next(clips(None, RECORDING_SECONDS * RATE / 16_000))
    soundfile.write(folder / "voice.mp3", np.column_stack([voice, voice]), RATE)
    turns = [("PAR" if t % 20 else "INV", t, t + 4.0) for t in range(0, RECORDING_SECONDS, 5)]
    people, rows = [cell for cell, count in PITT_CELLS.items() for _ in range(count)], []
    for number, (ill, gender) in enumerate(people, start=1):
        age, mmse = 55 + number % 25, 18 if ill else 29
        row = {"id": number, "entryage": age, "sex": int(gender == "male"), "mms": mmse}
        rows.append(row | {"basedx": 100 if ill else 800, "hamilton": number % 13})
        header = f"{age};|{gender}|{'ProbableAD' if ill else 'Control'}||Participant|{mmse}"
        group = folder / "Pitt" / ("Dementia" if ill else "Control") / "cookie"
        for visit in range(2 + number % 2):
            write_transcript(group / f"{number:03}-{visit}.cha", header, turns)
            shutil.copy(folder / "voice.mp3", group / f"{number:03}-{visit}.mp3")
    write_spreadsheet(folder / "PItt-data.xlsx", list(rows))
    places = dict.fromkeys(["transcripts", "media"], str(folder / "Pitt"))
    return {"format": "pitt", **places, "metadata": str(folder / "PItt-data.xlsx")}


def main() -> bool:
    config = yaml.safe_load((ROOT / "config" / "papers.yaml").read_bytes())
    config["nusd"]["corpus"]["path"] = "results/demo/daic-woz"
    with scratch() as folder:
        config["audit"]["corpus"] = write_pitt(folder / "pitt")
        print(f"SYNTHETIC corpora; {machine()}")
        check = run_workflow(folder, {"shards": 16, "audit": config["audit"]}, "check")
        dry = run_workflow(folder, config, "--dry-run")
    return all(
        [
            report_limit(f"check, {RECORDING_SECONDS} s MP3s", check.seconds, CHECK_SECONDS, " s"),
            report_limit("dry run of both papers", dry.seconds, DRY_RUN_SECONDS, " s"),
        ]
    )


if __name__ == "__main__":
    sys.exit(not main())
