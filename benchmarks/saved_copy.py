"""How closely a saved SVM, which holds nobody's features, scores to the SVM that was tested.

    python benchmarks/saved_copy.py [TABLE.csv ...]

A table has a row for each person, a 0/1 column `truth`, and features. With none, it uses synthetic
features. Each third of the people is scored in turn, by an SVM that is tuned on the others over the
paper's grid, and by its saved form.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

from voxaudit.audit.classifiers import svm
from voxaudit.audit.fitting import Training
from voxaudit.audit.procedure import fit_screener, margins

GRID = {"C": [0.01, 0.1, 1, 10, 100, 1000], "gamma": [1, 0.1, 0.01, 0.001, 0.0001]}


def synthetic(people: int = 300, features: int = 40) -> pd.DataFrame:
    rng, truth = np.random.default_rng(0), np.arange(people) % 2
    causes = rng.normal(size=(people, 8)) * (1 + 0.5 * truth[:, None]) + 0.3 * truth[:, None]
    values = causes @ rng.normal(size=(8, features)) + rng.normal(size=(people, features))
    return pd.DataFrame(values).assign(truth=truth)


def measure(table: pd.DataFrame) -> dict[str, object]:
    truth, values = table["truth"].to_numpy(), table.drop(columns="truth").to_numpy(float)
    risks, decisions, gammas = np.empty((2, len(truth))), np.empty((2, len(truth))), []
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(values, truth):
        fit = fit_screener("svm", GRID, Training(values[train], truth[train], train))
        copy = svm.apply(svm.shareable(fit.model, values[train]), values[test])[1]
        both = np.stack([margins(fit.model, values[test]), copy])
        risks[:, test], decisions[:, test] = fit.scale.risk(both), fit.scale.decide(both)
        gammas.append(fit.model[-1].gamma)
    differences = np.abs(risks[0] - risks[1])
    return {
        "people": len(truth),
        "gammas": gammas,
        "same decisions": f"{np.equal(*decisions).mean():.1%}",
        "mean risk difference": f"{differences.mean():.4f}",
        "largest": f"{differences.max():.4f}",
        "AUCs": [f"{roc_auc_score(truth, each):.3f}" for each in risks],
    }


if __name__ == "__main__":
    tables = {Path(path).stem: pd.read_csv(path) for path in sys.argv[1:]}
    for name, table in (tables or {"synthetic": synthetic()}).items():
        print(name, measure(table), flush=True)
