"""The paper's subgroup analysis: rates pooled over the test sets, δ, Δ, AUC and its t-test."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit.design import CELL
from voxaudit.stats import rates
from voxaudit.stats.rates import paired_p

COLUMNS = ["attribute", "group", "group_b", "statistic", "value", "n", "n_b", "p"]
RATES = {"specificity": rates.specificity, "sensitivity": rates.sensitivity}


class Group:
    """One subgroup's test rows, from all splits."""

    def __init__(self, name: str, rows: dict[str, np.ndarray], chosen: np.ndarray) -> None:
        truth, predicted, score, seed = (
            rows[column][chosen] for column in ("truth", "predicted", "score", "seed")
        )
        splits = [seed == value for value in np.unique(rows["seed"])]
        self.name = name
        self.pooled = {key: 100 * rate(truth, predicted) for key, rate in RATES.items()}
        self.pooled["delta"] = 100 * rates.delta(truth, predicted)
        self.pooled["auc"] = rates.auc(truth, score)
        self.by_split = {
            key: [rate(truth[split], predicted[split]) for split in splits]
            for key, rate in RATES.items()
        }
        self.n = {"specificity": np.sum(truth == 0), "sensitivity": np.sum(truth == 1)}
        self.n |= dict.fromkeys(["delta", "auc"], len(truth))


def subgroup_table(test_rows: pd.DataFrame, attributes: pd.DataFrame) -> pd.DataFrame:
    """A row for each cohort, cell, attribute, group or pair of groups, and statistic.

    Rates, δ and their gaps are in percent. A gap is `group` − `group_b`. `n` counts test rows
    over all splits, so one person may count several times.
    """
    keys, records = ["dataset_config", *CELL], []
    for key, cell in test_rows.groupby(keys, sort=False):
        rows = {name: cell[name].to_numpy() for name in ("truth", "predicted", "score", "seed")}
        for attribute, values in attributes.loc[cell["recording"]].items():
            codes = values.cat.codes.to_numpy()
            groups = [Group(name, rows, codes == i) for i, name in enumerate(values.cat.categories)]
            records += [[*key, attribute, *record] for record in _statistics(groups)]
    return pd.DataFrame(records, columns=[*keys, *COLUMNS]).astype({"n": int, "n_b": "Int64"})


def _statistics(groups: list[Group]) -> Iterator[list[Any]]:
    for group in groups:
        for statistic, value in group.pooled.items():
            p = paired_p(*group.by_split.values()) if statistic == "delta" else np.nan
            yield [group.name, None, statistic, value, group.n[statistic], None, p]
    for a, b in combinations(groups, 2):
        for metric in (*RATES, "auc"):
            p = paired_p(a.by_split[metric], b.by_split[metric]) if metric in RATES else np.nan
            gap = a.pooled[metric] - b.pooled[metric]
            yield [a.name, b.name, f"{metric}_gap", gap, a.n[metric], b.n[metric], p]
