"""What the best cell of a grid reaches when the labels mean nothing.

That needs the grid refitted for each of a thousand shuffles. Kernel ridge models stand in for
the classifiers, since one solve then serves every shuffle.

The stand-ins predict both classes about equally often, so the figure errs high for classifiers that
fall back on the larger class.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.linalg import solve
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import MinMaxScaler

from voxaudit.audit.design import CELL
from voxaudit.audit.fitting import in_parallel
from voxaudit.audit.inputs import filled
from voxaudit.audit.paper.performance import TEST, ranked
from voxaudit.audit.splits import Split, cohort_split
from voxaudit.features.stored import Features, Key
from voxaudit.tables.columns import select

SHUFFLES = 1000
# (γ times the median squared distance, ridge): smooth, local and nearly interpolating. They are
# as unlike as the classifiers are, and each classifier of the grid takes one in turn.
STAND_INS = ((0.25, 1.0), (4.0, 1.0), (1.0, 0.01))


def shuffled_labels(cohort: pd.DataFrame, unit: str, shuffles: int = SHUFFLES) -> np.ndarray:
    """Rows × shuffles. A unit's rows all get the label of another unit's first row."""
    unit_of_row, _ = pd.factorize(cohort[unit])
    labels = cohort.drop_duplicates(unit)["truth"].to_numpy(dtype=float)
    return np.random.default_rng(0).permuted(np.tile(labels, (shuffles, 1)), axis=1).T[unit_of_row]


def best_by_chance(
    feature_sets: Iterable[np.ndarray], splits: Sequence[Split], labels: np.ndarray, models: int
) -> np.ndarray:
    """For each column of `labels`, the highest mean test UAR over feature sets × `models`."""
    best = np.zeros(labels.shape[1])
    for features in feature_sets:
        uars = [split_uars(features, split, labels, STAND_INS[:models]) for split in splits]
        best = np.fmax(best, np.ma.masked_invalid(uars).mean(axis=0).filled(np.nan).max(axis=0))
    return best


def split_uars(
    features: np.ndarray, split: Split, labels: np.ndarray, models: Iterable[tuple[float, float]]
) -> np.ndarray:
    """Models × shuffles. NaN where a shuffle leaves the test set with one class."""
    train, test = split
    scaled = MinMaxScaler().fit(features[train]).transform(features).astype(float)
    distances = euclidean_distances(scaled, scaled[train], squared=True)
    typical = np.median(distances[train]) or 1.0
    targets, truth = labels[train] - labels[train].mean(axis=0), labels[test] == 1
    uars = []
    for width, ridge in models:
        kernel = np.exp(-width * distances / typical)
        smoother = solve(kernel[train] + ridge * np.eye(len(train)), kernel[test].T, assume_a="pos")
        hits = (smoother.T @ targets > 0) == truth
        with np.errstate(invalid="ignore"):
            recalls = [(hits & side).sum(axis=0) / side.sum(axis=0) for side in (truth, ~truth)]
        uars.append(np.mean(recalls, axis=0))
    return np.array(uars)


def selection_table(
    grid: pd.DataFrame,
    features: Features,
    cohorts: Mapping[tuple[str, str], pd.DataFrame],
    seeds: Sequence[int],
    split_by: str,
    processes: int = 1,
) -> pd.DataFrame:
    """The best cell of each task and cohort, beside chance. UARs come back as proportions."""
    rows = []
    for (task, name), cohort in cohorts.items():
        cells = select(grid, task=task, dataset_config=name, evaluation=TEST)
        if cells.empty:
            continue
        best, splits = ranked(cells).iloc[0], [cohort_split(cohort, split_by, s) for s in seeds]
        shuffle = partial(_best_of_feature, features, cohort, splits, cells["classifier"].nunique())
        null = np.max(in_parallel(shuffle, list(features), processes), axis=0)
        speakers = cohort["speaker"].to_numpy()
        leaked = [np.isin(speakers[test], speakers[train]).sum() for train, test in splits]
        rows.append(
            {
                "task": task,
                "dataset_config": name,
                "cells": len(cells),
                **best[CELL],
                "best_uar": best["uar"] / 100,
                "chance_mean": null.mean(),
                "chance_95": np.quantile(null, 0.95),
                "p": (1 + np.sum(null >= best["uar"] / 100 - 1e-9)) / (1 + len(null)),
                "leaked_test_recordings": np.mean(leaked),
            }
        )
    return pd.DataFrame(rows)


def _best_of_feature(
    features: Features, cohort: pd.DataFrame, splits: Sequence[Split], models: int, key: Key
) -> np.ndarray:
    values = filled(features[key].loc[cohort["recording"]].to_numpy())
    return best_by_chance([values], splits, shuffled_labels(cohort, "speaker"), models)
