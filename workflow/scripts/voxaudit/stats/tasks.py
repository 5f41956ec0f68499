"""Where a decision rests on several tasks: how each does alone, and what it adds to the others."""

import numpy as np
import pandas as pd

from voxaudit.stats.agreement import Scores, agreement_table, differences
from voxaudit.stats.folds import is_score
from voxaudit.stats.performance import comparison_table, performance_table
from voxaudit.stats.permutation import holm
from voxaudit.stats.verdicts import MIN_TO_TEST

# A task's name follows each, in the names of two columns of the predictions.
ALONE, WITHOUT = "prediction_from:", "prediction_without:"
COLUMNS = [
    *("task", "metric", "n", "value", "low", "high"),
    *("n_with_others", "adds", "adds_low", "adds_high", "p"),
]


def task_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each task, with its AUC or, for a score, its concordance.

    `value` is among the `n` speakers who did it. `adds` is what is lost by leaving it out, among
    those who did another too, with the others' weights as they were.
    """
    alone, adds = (_ccc, _ccc_added) if is_score(frame["truth"]) else (_auc, _auc_added)
    rows = []
    for task in (name.removeprefix(ALONE) for name in frame if name.startswith(ALONE)):
        did, with_others = (frame[frame[start + task].notna()] for start in (ALONE, WITHOUT))
        row = {"task": task, "n": did["speaker"].nunique()}
        row |= {"n_with_others": with_others["speaker"].nunique()}
        row |= alone(did, did[ALONE + task]) if _is_enough(did) else {}
        if _is_enough(with_others):
            names = ["adds", "adds_low", "adds_high", "p"]
            row |= zip(names, adds(with_others, with_others[WITHOUT + task]), strict=True)
        rows.append(row | {"metric": "ccc" if alone is _ccc else "auc"})
    table = pd.DataFrame(rows, columns=COLUMNS)
    return table.assign(p_holm=holm(table["p"].to_numpy(dtype=float)))


def _is_enough(rows: pd.DataFrame) -> bool:
    if is_score(rows["truth"]):
        return bool(rows["speaker"].nunique() >= MIN_TO_TEST)
    sizes = rows.groupby("truth")["speaker"].nunique()
    return len(sizes) == 2 and sizes.min() >= MIN_TO_TEST


def _auc(rows: pd.DataFrame, evidence: pd.Series) -> dict:
    table = performance_table(rows.assign(score=evidence)).set_index("metric")
    return table.loc["auc", ["value", "low", "high"]].to_dict()


def _auc_added(rows: pd.DataFrame, others: pd.Series) -> np.ndarray:
    table = comparison_table(rows, rows.assign(score=others)).set_index("metric")
    return table.loc["auc", ["difference", "low", "high", "p"]].to_numpy()


def _ccc(rows: pd.DataFrame, evidence: pd.Series) -> dict:
    table = agreement_table(rows.assign(predicted=evidence), ("ccc",))
    return table.loc[0, ["value", "low", "high"]].to_dict()


def _ccc_added(rows: pd.DataFrame, others: pd.Series) -> np.ndarray:
    table = differences(Scores.from_frame(rows), others.to_numpy(), ("ccc",))
    return table.loc[0, ["change", "low", "high", "p"]].to_numpy()
