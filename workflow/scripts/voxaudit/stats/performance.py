"""Does the model work, and is it better than another on the same speakers?

In cross-validation, overall metrics and paired UAR allow for `CV_DESIGN_EFFECT` times the variance,
and a group's own metrics for its share of that increase. Gaps between groups hold their level
without it. The allowance is sized for no signal, so a good model's intervals are wider than they
need be, and the paired UAR test loses power.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.estimates import Estimate, estimate_metrics
from voxaudit.stats.intervals import ALPHA, interval, p_above, p_different
from voxaudit.stats.permutation import holm
from voxaudit.stats.predictions import Predictions, column

CHANCE = 0.5
# In cross-validation each of two speakers helps to train the model that tests the other, so
# their errors are correlated. With no signal that doubles the variance of AUC, and skews it: in
# benchmarks/calibration.py a factor of 2 covers only 93%.
CV_DESIGN_EFFECT = 2.5


class Comparison(NamedTuple):
    """Two methods on the `n` speakers that both tested. `difference` is A − B; `p` is two-sided."""

    n: int
    value_a: float
    value_b: float
    difference: float
    low: float
    high: float
    p: float


def performance_table(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each metric: `n` speakers, `value`, `low`, `high`, `p` and `above_chance`.

    `frame` is as for `gap_table`; its `fold` column is what marks predictions as cross-validated
    and widens the intervals. UAR and AUC are tested against chance: `p` is below 0.05 exactly
    when the interval lies above 0.5, so a model that is worse than chance never passes.
    """
    data = Predictions.from_frame(frame)
    rows = []
    for metric, estimate in estimate_metrics(data).items():
        estimate = allow_for_design(estimate, data.cross_validated)
        p = p_above(CHANCE, estimate) if metric in ("uar", "auc") else np.nan
        rows.append((metric, estimate.speakers, estimate.value, *interval(estimate), p, p < ALPHA))
    return pd.DataFrame(rows, columns=["metric", "n", "value", "low", "high", "p", "above_chance"])


def one_class_folds(frame: pd.DataFrame) -> bool | None:
    """Whether a fold lacks a class, as in leave-one-out. None for a table without folds."""
    if "fold" not in frame:
        return None
    fits = frame.groupby([*frame.filter(["repeat", "fold"])], dropna=False)
    return bool((fits["truth"].nunique() < 2).any())


def compare_uar(a: pd.DataFrame, b: pd.DataFrame) -> Comparison:
    """The paired difference in UAR between two predictions tables, over the speakers they share."""
    data, rows_a, rows_b = paired_predictions(a, b)
    uar_a, uar_b = (estimate_metrics(data, rows)["uar"] for rows in (rows_a, rows_b))
    return compare_estimates(uar_a, uar_b, "fold" in a or "fold" in b)


def comparison_table(a: pd.DataFrame, b: pd.DataFrame) -> pd.DataFrame:
    """`compare_uar` for every metric, and `p_holm`, which allows for their number.

    AUC needs scores in both tables.
    """
    data, rows_a, rows_b = paired_predictions(a, b)
    first, second = estimate_metrics(data, rows_a), estimate_metrics(data, rows_b)
    rows = {m: compare_estimates(first[m], second[m], "fold" in a or "fold" in b) for m in first}
    return with_holm(pd.DataFrame(rows.values(), pd.Index(rows, name="metric")).reset_index())


def with_holm(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(p_holm=holm(table["p"].to_numpy(dtype=float)))


def compare_estimates(a: Estimate, b: Estimate, cross_validated: bool) -> Comparison:
    a, b = (allow_for_design(side, cross_validated) for side in (a, b))
    difference = a.value - b.value
    return Comparison(a.speakers, a.value, b.value, difference, *interval(a, b), p_different(a, b))


def paired_predictions(
    a: pd.DataFrame, b: pd.DataFrame
) -> tuple[Predictions, np.ndarray, np.ndarray]:
    """Both tables as one, and each one's rows for the speakers that the two share."""
    names = ("speaker", "truth", "predicted")
    stacked = {n: pd.concat([column(a, n), column(b, n)], ignore_index=True) for n in names}
    data = Predictions.from_frame(pd.DataFrame(stacked))
    rankings = [Predictions.from_frame(table).ranking for table in (a, b)]
    if rankings[0] is not None and rankings[1] is not None:
        data = replace(data, ranking=np.r_[rankings[0], rankings[1]])
    rows_a, rows_b = np.split(np.arange(len(data.truth)), [len(a)])
    # A speaker with both labels is paired within each class.
    key = 2 * data.speaker + data.truth
    shared = np.intersect1d(key[rows_a], key[rows_b])
    in_both = np.intersect1d(data.speaker[rows_a], data.speaker[rows_b])
    if not len(in_both):
        raise UnusableTable("The two tables share no speaker: compare methods on one cohort.")
    if len(np.unique(shared // 2)) < len(in_both):
        raise UnusableTable("The two tables disagree on a speaker's truth: compare one task.")
    return data, rows_a[np.isin(key[rows_a], shared)], rows_b[np.isin(key[rows_b], shared)]


def allow_for_design(estimate: Estimate, cross_validated: bool) -> Estimate:
    return estimate.widened(CV_DESIGN_EFFECT) if cross_validated else estimate
