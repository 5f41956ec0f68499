"""A sweep of wav2vec2's 13 hidden states with an SVM, from audio, against nkululeko.

nkululeko takes one experiment for each layer. It is timed on three, whose mean depth is that of
all 13, and scaled. It fits one untuned SVM a layer, where the workflow tunes each.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from encoder_baseline import MODEL, TOLERANCE, worst_error
from speech import corpus_argument, write_manifest
from timing import Timed, machine, race, report
from workflow_runs import ROOT, feature_file, run_workflow, scratch

PYTHON = ROOT / ".venv" / "peer" / "bin" / "python"
RECORDINGS, SECONDS, TARGET = 60, 4.8, 5.0
DEPTH, TIMED_LAYERS = 12, (2, 6, 10)
EXPERIMENT = """\
[EXP]
root = ./
name = layer{layer}
[DATA]
databases = ['clips']
clips = ./clips.csv
clips.type = csv
clips.split_strategy = random
target = ill
labels = ['no', 'yes']
[FEATS]
type = ['wav2vec2']
wav2vec2.model = {model}
wav2vec2.layer = {from_the_top}
scale = standard
[MODEL]
type = svm
"""
# Its store is a pickle, which only its own environment should open.
PRINT_FEATURES = """
import json, pathlib, sys, pandas
tables = map(pandas.read_pickle, pathlib.Path(sys.argv[1]).rglob("*wav2vec2*_l*.pkl"))
rows = [row for table in tables for row in table.iterrows()]
print(json.dumps({pathlib.Path(key[0]).stem: list(map(float, row)) for key, row in rows}))
"""


def run_peer(folder: Path) -> None:
    for layer in TIMED_LAYERS:
        settings = EXPERIMENT.format(layer=layer, model=MODEL, from_the_top=DEPTH - layer)
        (folder / "peer.ini").write_text(settings, encoding="utf-8")
        command = [str(PYTHON), "-m", "nkululeko.nkululeko", "--config", "peer.ini"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode or "DONE" not in done.stdout:
            sys.exit(f"nkululeko failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")


def features_error(folder: Path, layer: int) -> float:
    command = [str(PYTHON), "-c", PRINT_FEATURES, str(folder / f"layer{layer}")]
    theirs = json.loads(subprocess.check_output(command))
    ours = pd.read_parquet(folder / feature_file("wav2vec2", str(layer)))
    expected = {name: np.array(theirs[name]) for name in ours.index}
    return worst_error([dict(zip(ours.index, ours.to_numpy(), strict=True))], [expected])


def main() -> bool:
    speech = corpus_argument(__doc__)
    with scratch() as folder:
        corpus = write_manifest(folder / "corpus", speech, RECORDINGS, SECONDS)
        table = pd.read_csv(corpus["path"])
        files = [str(folder / "corpus" / name) for name in table["path"]]
        table = table.assign(file=files, speaker=files, ill=np.where(table["ill"], "yes", "no"))
        table[["file", "speaker", "gender", "ill"]].to_csv(folder / "clips.csv", index=False)
        sweep = {"features": ["wav2vec2"], "layers": [*range(DEPTH + 1)], "classifiers": ["svm"]}
        sweep |= {"dataset_configs": ["imbalanced"], "seeds": [0]}
        study = {"corpus": corpus, "denoise": False, "normalise": False, **sweep}
        config = {"audit": study}
        print(machine())
        rivals = {
            "peer": lambda: run_peer(folder),
            "ours": lambda: run_workflow(folder, config, "results/audit/tables/grid.tsv"),
        }
        timed = race(rivals, rounds=1)
        error = max(features_error(folder, layer) for layer in TIMED_LAYERS)
    scale = (DEPTH + 1) / len(TIMED_LAYERS)
    return report(
        f"13 layers with an SVM, against nkululeko's time on three, times {scale:.2f}",
        Timed([scale * seconds for seconds in timed["peer"].seconds], None),
        timed["ours"],
        target=TARGET,
        agrees=error <= TOLERANCE["fp32"],
        agreement=f"features' worst error {error:.1e}, limit {TOLERANCE['fp32']:g}",
    )


if __name__ == "__main__":
    sys.exit(not main())
