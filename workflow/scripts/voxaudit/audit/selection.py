"""The best cell of each task and cohort, beside what chance and nested selection give."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit.chance import best_by_chance, shuffled_labels
from voxaudit.audit.performance import ranked
from voxaudit.audit.predictions import CELL
from voxaudit.audit.splits import cohort_split


def selection_row(
    cells: pd.DataFrame,
    cohort: pd.DataFrame,
    feature_sets: Sequence[pd.DataFrame],
    seeds: Sequence[int],
    split_by: str,
) -> Mapping[str, Any]:
    """`against_chance`, with the shuffles done here."""
    null = best_by_chance(
        (features.loc[cohort["recording"]].to_numpy() for features in feature_sets),
        [cohort_split(cohort, split_by, seed) for seed in seeds],
        shuffled_labels(cohort, "speaker"),
        cells["classifier"].nunique(),
    )
    return against_chance(cells, cohort, null, seeds, split_by)


def against_chance(
    cells: pd.DataFrame, cohort: pd.DataFrame, null: np.ndarray, seeds: Sequence[int], split_by: str
) -> Mapping[str, Any]:
    """`cells` are one task and cohort's test rows of the grid. UARs come back as proportions."""
    best = ranked(cells).iloc[0]
    splits = [cohort_split(cohort, split_by, seed) for seed in seeds]
    speakers = cohort["speaker"].to_numpy()
    leaked = [np.isin(speakers[test], speakers[train]).sum() for train, test in splits]
    return {
        "cells": len(cells),
        **best[CELL],
        "best_uar": best["uar"] / 100,
        "chance_mean": null.mean(),
        "chance_95": np.quantile(null, 0.95),
        "p": (1 + np.sum(null >= best["uar"] / 100 - 1e-9)) / (1 + len(null)),
        "leaked_test_recordings": np.mean(leaked),
    }
