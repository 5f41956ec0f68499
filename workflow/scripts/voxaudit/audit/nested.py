"""What "pick the best cell" is worth, by nested cross-validation.

For each of five outer folds, every cell is cross-validated over the other four, and the winner
is refitted on those four and tested on the fifth. A model trained without folds i and j serves
both as an inner fit for outer fold i and as one for j, so a cell needs ten fits, not twenty.
"""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit.design import Cell
from voxaudit.audit.grid import predict
from voxaudit.audit.predictions import CELL
from voxaudit.stats import rates
from voxaudit.stats.folds import speaker_folds

FOLDS = 5
PAIRS = list(combinations(range(FOLDS), 2))


def with_folds(cohort: pd.DataFrame, seed: int) -> pd.DataFrame:
    number = np.empty(len(cohort), dtype=int)
    for fold in speaker_folds(
        cohort["speaker"], cohort["truth"], folds=FOLDS, repeats=1, seed=seed
    ):
        number[fold.test] = fold.fold
    return cohort.assign(repeat=0, fold=number)


def inner_uars(
    features: pd.DataFrame, cohort: pd.DataFrame, classifier: str, settings: Mapping[str, Any]
) -> list[float]:
    """For each outer fold, a cell's UAR from fits and tests that never see that fold."""
    fits = (pair_predictions(features, cohort, pair, classifier, settings) for pair in PAIRS)
    return outer_uars(pd.concat(fits))


def pair_predictions(
    features: pd.DataFrame,
    cohort: pd.DataFrame,
    pair: tuple[int, int],
    classifier: str,
    settings: Mapping[str, Any],
) -> pd.DataFrame:
    """A fit without two folds, each of which is then `outer` to the other."""
    held_out = cohort["fold"].isin(pair)
    rows = predict(features, cohort[~held_out], cohort[held_out], classifier, settings)
    return rows.assign(outer=sum(pair) - rows["fold"])


def outer_uars(pairs: pd.DataFrame) -> list[float]:
    folds = (rows for _, rows in pairs.groupby("outer"))
    return [rates.uar(rows["truth"].to_numpy(), rows["predicted"].to_numpy()) for rows in folds]


def nested_predictions(
    inner: pd.DataFrame,
    cohort: pd.DataFrame,
    stored: Mapping[tuple[str, str], pd.DataFrame],
    settings: Mapping[str, Mapping[str, Any]],
) -> pd.DataFrame:
    """Each outer fold as predicted by its own winner. `inner` has a cell, `fold` and `uar`."""
    parts = []
    for fold, scores in inner.reset_index(drop=True).groupby("fold"):
        cell = Cell(*scores.loc[scores["uar"].idxmax(), CELL])
        training, tested = cohort[cohort["fold"] != fold], cohort[cohort["fold"] == fold]
        features = stored[cell.feature, cell.layer]
        rows = predict(features, training, tested, cell.classifier, settings[cell.classifier])
        parts.append(rows.assign(**cell._asdict()))
    return pd.concat(parts)
