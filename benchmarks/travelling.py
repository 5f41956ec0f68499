"""The clinical baseline's AUC when it is fitted on one corpus and tested on each other.

python benchmarks/travelling.py RESULTS/audit RESULTS/audit ...

Each folder is of a finished audit of one corpus.
"""

import sys
from itertools import permutations
from pathlib import Path

import pandas as pd
from sklearn.metrics import roc_auc_score

from voxaudit.audit.baseline import elsewhere
from voxaudit.stats.risk import speaker_shares
from voxaudit.tables.results import read_result

Corpus = tuple[pd.DataFrame, pd.DataFrame]  # its measures, and its cohort


def pair_aucs(corpora: dict[str, Corpus]) -> pd.Series:
    found = {}
    for home, away in permutations(corpora, 2):
        rows = elsewhere(*corpora[home], *corpora[away])
        shares = speaker_shares(rows["speaker"].to_numpy(), rows["truth"].to_numpy())
        found[home, away] = roc_auc_score(rows["truth"], rows["score"], sample_weight=shares)
    return pd.Series(found)


def read_corpus(folder: Path) -> Corpus:
    rows = read_result(folder / "clinical_baseline.tsv").drop_duplicates("recording")
    measures = read_result(folder / "features/clinical/all.parquet")
    return measures, rows[["recording", "speaker", "truth"]].reset_index(drop=True)


if __name__ == "__main__":
    aucs = pair_aucs({folder: read_corpus(Path(folder)) for folder in sys.argv[1:]})
    print(aucs.round(3).to_string(), f"mean {aucs.mean():.3f}", sep="\n")
