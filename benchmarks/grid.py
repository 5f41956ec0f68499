"""The paper's grid from features through Snakemake, against a plain scikit-learn loop.

The cohorts have Pitt's sizes. Each recording is a short clip, with an invented label.
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from speech import PITT_SIZE, corpus_argument, write_manifest
from timing import machine, race, report
from voxaudit.tables import read_table
from workflow_runs import LAYERS, feature_file, run_workflow, scratch

TARGET = 2.0
FEATURES = [("mfcc", "all"), ("egemaps", "all"), *product(["wav2vec2"], LAYERS)]
SEEDS = (0, 50, 100, 150, 200)
SEARCH = {"C": [0.01, 0.1, 1, 10, 100, 1000], "gamma": [1, 0.1, 0.01, 0.001, 0.0001]}
MODELS = {
    "svm": GridSearchCV(SVC(), SEARCH, cv=5),
    "rf": RandomForestClassifier(100, random_state=42),
    "mlp": MLPClassifier((150, 100, 50), max_iter=1000, random_state=42),
}
COLLECTED = "results/audit/work/grid_predictions.parquet"
KEYS = ["dataset_config", "feature", "layer", "classifier", "seed"]


def plain_loop(folder: Path) -> dict[tuple, dict[str, int]]:
    """Each cell's prediction for each of its test recordings."""
    labels = read_table(folder / "results/audit/recordings.tsv").set_index("recording")["ill"]
    cohorts = read_table(folder / "results/audit/cohorts.tsv").groupby("dataset_config")
    predictions = {}
    for feature in FEATURES:
        table = pd.read_parquet(folder / feature_file(*feature))
        for (cohort, names), seed in product(cohorts["recording"], SEEDS):
            x, y = table.loc[names], labels[names]
            train, test, y, _ = train_test_split(x, y, test_size=0.3, stratify=y, random_state=seed)
            scaler = MinMaxScaler()
            seen, unseen = scaler.fit_transform(train), scaler.transform(test)
            for name, model in MODELS.items():
                predicted = zip(test.index, model.fit(seen, y).predict(unseen), strict=True)
                predictions[cohort, *feature, name, seed] = dict(predicted)
    return predictions


def main() -> bool:
    speech = corpus_argument(__doc__)
    with scratch() as folder:
        corpus = write_manifest(folder / "corpus", speech, PITT_SIZE, 0.6)
        config = {"shards": 1, "audit": {"corpus": corpus, "denoise": False, "replication": True}}
        ready = ["check", "results/audit/decoding_faults.tsv"]
        run_workflow(folder, config, *ready, *(feature_file(*feature) for feature in FEATURES))
        print(machine())
        rivals = {
            "plain": lambda: plain_loop(folder),
            "ours": lambda: run_workflow(folder, config, COLLECTED),
        }
        timed = race(rivals, rounds=1)
        cells = pd.read_parquet(folder / COLLECTED).query("set == 'test'").groupby(KEYS)
    ours = {key: rows.set_index("recording")["predicted"].to_dict() for key, rows in cells}
    plain = timed["plain"].answer
    same = sum(ours.get(key) == predicted for key, predicted in plain.items())
    return report(
        f"the grid of {len(plain)} cells",
        timed["plain"],
        timed["ours"],
        target=TARGET,
        agrees=ours == plain,
        agreement=f"identical predictions in {same} cells",
    )


if __name__ == "__main__":
    sys.exit(not main())
