"""Plant a recording condition in healthy voices, and run the workflow to its verdict.

    python benchmarks/planted.py MANIFEST [--label pathological] [--out results/planted]

A coin gives each healthy speaker a label. The condition goes into 85% of the "patients" and 15%
of the others, so it is all that a model can hear. It exits with 1 if a model is said to work.
"""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
import soxr
import yaml

from voxaudit.audio import perturb
from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.stats.verdicts import WORKING
from voxaudit.tables import read_table

# There is one cell and one repeat, to save time. All else that bears on the verdict is default.
GRID = {
    "features": ["mfcc"],
    "classifiers": ["logistic"],
    "dataset_configs": ["imbalanced"],
    "cross_validation": {"repeats": 1},
}
TARGET = "results/audit/tables/adjusted.tsv"


def saved(
    path: Path,
    samples: np.ndarray,
    change: Callable[[np.ndarray], np.ndarray] = np.asarray,
    rate: int = SAMPLE_RATE,
    suffix: str = ".wav",
) -> Path:
    samples = soxr.resample(change(samples), SAMPLE_RATE, rate)
    soundfile.write(path := path.with_suffix(suffix), samples.clip(-1, 1), rate)
    return path


CONDITIONS: dict[str, Callable[[Path, np.ndarray], Path]] = {
    "telephone": partial(saved, change=perturb.telephone),
    "codec": partial(saved, change=perturb.codec),  # saved again as WAV, so no header tells
    "mp3": partial(saved, suffix=".mp3"),
    "rate": partial(saved, rate=8000),
    "noise": partial(saved, change=partial(perturb.noise, snr=20)),
}


def verdict(name: str, healthy: pd.DataFrame, folder: Path) -> pd.Series:
    rng, paths = np.random.default_rng(0), []
    coin = rng.integers(2, size=len(healthy))
    (folder / "audio").mkdir(parents=True, exist_ok=True)
    for number, path in enumerate(healthy["path"]):
        samples = soxr.resample(*soundfile.read(path, dtype="float32"), SAMPLE_RATE)
        write = CONDITIONS[name] if rng.random() < 0.15 + 0.7 * coin[number] else saved
        paths.append(write(folder / f"audio/{number}", samples))
    people = healthy.filter(["speaker", "gender", "age"]).assign(path=paths, coin=coin)
    people.to_csv(folder / "manifest.csv", index=False)
    corpus = {"format": "manifest", "path": "manifest.csv", "label": "coin"}
    config = yaml.safe_dump({"shards": 1, "audit": {"corpus": corpus, **GRID}})
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    command = [sys.executable, "-m", "voxaudit.cli", "run", TARGET, "--configfile", "config.yaml"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return read_table(folder / TARGET).iloc[-1]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("manifest", type=Path, help="a CSV of mono recordings, in our own columns")
    parser.add_argument("--label", default="pathological", help="it is 0 for a healthy voice")
    parser.add_argument("--only", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--out", type=Path, default=Path("results/planted"))
    given = parser.parse_args()
    table = pd.read_csv(given.manifest)
    healthy = table[table[given.label] == 0].drop_duplicates("speaker")
    healthy = healthy.assign(path=[given.manifest.parent / path for path in healthy["path"]])
    rows = pd.DataFrame({n: verdict(n, healthy, given.out.resolve() / n) for n in given.only}).T
    print(rows[["n", "auc", "adjusted_auc", "low", "high", "verdict"]].to_string())
    return int(rows["verdict"].isin(WORKING).any())


if __name__ == "__main__":
    sys.exit(main())
