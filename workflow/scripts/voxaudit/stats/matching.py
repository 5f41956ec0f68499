"""Pairing each patient with a control who is like them, and how alike the classes then are.

A pair is within `CALIPER` in every number. The worst pairs are then dropped until the classes
differ by at most `BALANCED`.
"""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from voxaudit.stats.overlap import is_numeric

# In standard deviations: the most that a pair, and that the classes, may differ by in a number.
CALIPER, BALANCED = 0.25, 0.1
BALANCE_COLUMNS = ["attribute", "group", "n_negative", "n_positive", "negative", "positive", "smd"]


def matched_pairs(truth: np.ndarray, confounds: pd.DataFrame) -> np.ndarray:
    """The positions of each pair's patient and control. A row is a speaker.

    A pair agrees in every category, and is close in every number. Whoever lacks a confound is in
    no pair.
    """
    numeric = [name for name, values in confounds.items() if is_numeric(values)]
    numbers = confounds[numeric].astype(float)
    numbers = (numbers / numbers.std().where(numbers.std() > 0, 1)).to_numpy()
    table = confounds.drop(columns=numeric).reset_index(drop=True)
    known = confounds.notna().all(axis=1).to_numpy()
    strata = (
        table.groupby([*table], observed=True).indices.values() if table.size else [table.index]
    )
    pairs = np.empty((0, 2), dtype=int)
    for stratum in map(np.asarray, strata):
        sides = [stratum[known[stratum] & (truth[stratum] == label)] for label in (1, 0)]
        if all(map(len, sides)):
            values = [np.c_[numbers[side], np.zeros(len(side))] for side in sides]
            # Leaving two unpaired costs as much as the caliper, so close pairs are never broken up
            # to make more loose ones.
            distance = np.minimum(cdist(*values, "chebyshev"), CALIPER)
            chosen = linear_sum_assignment(distance**2)
            close = distance[chosen] < CALIPER
            pairs = np.r_[pairs, np.c_[sides[0][chosen[0]], sides[1][chosen[1]]][close]]
    return _balanced(pairs, numbers)


def _balanced(pairs: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Within the caliper the patient can still be the older in most pairs. The worst then go."""
    while len(pairs) > 1 and numbers.size:
        patients, controls = numbers[pairs[:, 0]], numbers[pairs[:, 1]]
        smd = _standardised(patients, controls)
        if abs(smd[worst := np.abs(smd).argmax()]) <= BALANCED:
            break
        pairs = np.delete(
            pairs, (np.sign(smd[worst]) * (patients - controls)[:, worst]).argmax(), 0
        )
    return pairs


def balance_table(truth: np.ndarray, confounds: pd.DataFrame) -> pd.DataFrame:
    """Each class's mean of a number, or share at a level, and their standardised difference."""
    rows = []
    for name, values in confounds.items():
        known = values.notna().to_numpy()
        columns = (
            values[known].to_frame(None) if is_numeric(values) else pd.get_dummies(values[known])
        )
        for level, column in columns.astype(float).items():
            negative, positive = (column.to_numpy()[truth[known] == label] for label in (0, 1))
            row = [name, None if is_numeric(values) else level, len(negative), len(positive)]
            if len(negative) and len(positive):
                row += [negative.mean(), positive.mean(), float(_standardised(positive, negative))]
            rows.append(dict(zip(BALANCE_COLUMNS, row, strict=False)))
    return pd.DataFrame(rows, columns=BALANCE_COLUMNS)


def _standardised(positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    difference = positive.mean(axis=0) - negative.mean(axis=0)
    spread = np.sqrt((positive.var(axis=0) + negative.var(axis=0)) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(difference == 0, 0, difference / spread)
