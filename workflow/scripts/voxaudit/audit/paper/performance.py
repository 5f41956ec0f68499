"""How well each cell does: the grid's scores, and the rows of Tables II, III and V."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from voxaudit.audit.cohorts import FULL_COHORT
from voxaudit.audit.design import CELL, CROSS_CONDITION, CROSS_CONDITION_COHORT, Cell
from voxaudit.corpora.recordings import labels
from voxaudit.features.names import BASELINES
from voxaudit.stats import rates
from voxaudit.stats.rates import paired_p
from voxaudit.tables.columns import select

KEYS = ["task", "evaluation", "dataset_config", *CELL]
METRICS = ["accuracy", "uar", "sensitivity", "specificity"]
COUNTS = ["n", "n_positive", "n_negative"]
TEST, REMAINING, CROSS = "test", "train_bal_test_rem", "cross_condition"
LAYERS_SHOWN = 2


def crossed_labels(recordings: pd.DataFrame, pitt: bool) -> dict[str, pd.Series]:
    """For Table V: by task, the other label that its model is scored against."""
    return {task: labels(recordings, other) for task, other in CROSS_CONDITION.items() if pitt}


def evaluations(predictions: pd.DataFrame, other_labels: dict[str, pd.Series]) -> pd.DataFrame:
    """The rows that each evaluation scores.

    `other_labels` maps a task to the label, by recording, that its cross-condition run is
    scored against.
    """
    test = select(predictions, set="test")
    parts = [
        test.assign(evaluation=TEST),
        predictions[predictions["dataset_config"] != FULL_COHORT].assign(evaluation=REMAINING),
    ]
    for task, other in other_labels.items():
        rows = select(test, task=task, dataset_config=CROSS_CONDITION_COHORT)
        rows = rows.assign(evaluation=CROSS, truth=rows["recording"].map(other))
        parts.append(rows.dropna(subset="truth"))
    return pd.concat(parts)


def split_scores(evaluated: pd.DataFrame) -> pd.DataFrame:
    """A row for each cell, evaluation and seed: rates in percent, AUC, and how many were scored."""
    truths, predictions, scores = (evaluated[c].to_numpy() for c in ("truth", "predicted", "score"))
    groups = evaluated.reset_index(drop=True).groupby([*KEYS, "seed"], sort=False).indices
    rows = []
    for key, at in sorted(groups.items(), key=lambda group: group[1][0]):
        truth = truths[at]
        values = [100 * getattr(rates, metric)(truth, predictions[at]) for metric in METRICS]
        counts = [len(truth), np.sum(truth == 1), np.sum(truth == 0)]
        rows.append([*key, *values, rates.auc(truth, scores[at]), *counts])
    return pd.DataFrame(rows, columns=[*KEYS, "seed", *METRICS, "auc", *COUNTS])


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Means and population SDs over two or more splits, and the mean number scored in a split."""
    groups = scores.groupby(KEYS, sort=False)
    table = pd.DataFrame({"splits": groups["uar"].count()})
    for metric in [*METRICS, "auc"]:
        table[metric] = groups[metric].mean()
        table[f"{metric}_sd"] = groups[metric].std(ddof=0).where(table["splits"] > 1)
    return table.join(groups[COUNTS].mean()).reset_index()


def ranked(grid: pd.DataFrame) -> pd.DataFrame:
    """Best mean UAR first. Ties keep the grid's order, whatever the rounding of their sums."""
    return grid.sort_values("uar", ascending=False, kind="stable", key=lambda uar: uar.round(9))


def best_cell(grid: pd.DataFrame, task: str) -> Cell:
    """The cell with the highest test UAR, averaged over the cohorts."""
    cells = select(grid, task=task, evaluation=TEST).groupby(CELL, sort=False)[["uar"]].mean()
    return Cell(*ranked(cells).index[0])


def top_rows(grid: pd.DataFrame, tasks: Collection[str], shown: Collection[str]) -> pd.DataFrame:
    """What the paper prints: each baseline feature and each encoder's two best layers, for each
    cohort, with the classifier that does best on it."""
    grid = grid[grid["task"].isin(tasks) & grid["evaluation"].isin(shown)]
    group = ["task", "evaluation", "dataset_config", "feature"]
    layers = ranked(grid).drop_duplicates([*group, "layer"])
    return layers.groupby(group).head(LAYERS_SHOWN).sort_index()


def against_baseline(rows: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Add `p`: an encoder's test UAR against the best baseline cell's on the same splits."""

    def uars(row: pd.Series) -> pd.Series:
        return select(scores, **row[KEYS]).sort_values("seed")["uar"]

    def p_value(row: pd.Series) -> float:
        peers = select(rows, evaluation=row["evaluation"], dataset_config=row["dataset_config"])
        baselines = ranked(peers[peers["feature"].isin(BASELINES)])
        if row["feature"] in BASELINES or row["evaluation"] != TEST or baselines.empty:
            return np.nan
        return paired_p(uars(row), uars(baselines.iloc[0]))

    return rows.assign(p=[p_value(row) for _, row in rows.iterrows()])
