"""Is one model better than another beyond the confounds? It may only lean on them more."""

import numpy as np
import pandas as pd

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.estimates import Estimate, Proportion, Sample, auc_pulls, auc_trials
from voxaudit.stats.overlap import fit_overlap
from voxaudit.stats.performance import (
    Comparison,
    compare_estimates,
    paired_predictions,
    with_holm,
)
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.verdicts import MIN_TO_TELL

ADJUSTED_AUC = "adjusted_auc"


def with_adjusted_auc(
    table: pd.DataFrame, a: pd.DataFrame, b: pd.DataFrame, confounds: pd.DataFrame
) -> pd.DataFrame:
    """A `comparison_table` with a row for the adjusted AUC, which Holm's correction then covers."""
    row = {"metric": ADJUSTED_AUC, **compare_adjusted_auc(a, b, confounds)._asdict()}
    return with_holm(pd.concat([table, pd.DataFrame([row])], ignore_index=True))


def compare_adjusted_auc(a: pd.DataFrame, b: pd.DataFrame, confounds: pd.DataFrame) -> Comparison:
    """The paired difference in `adjusted_table`'s AUC, over the speakers that both tables have.

    `confounds` has the rows of `a`, then those of `b`. A row that lacks one is left out.
    """
    data, *sides = paired_predictions(a, b)
    if data.ranking is None:
        raise UnusableTable("An AUC needs scores in both tables.")
    known, key = confounds.notna().all(axis=1).to_numpy(), 2 * data.speaker + data.truth
    sides = [rows[known[rows]] for rows in sides]
    shared = np.intersect1d(key[sides[0]], key[sides[1]])
    first, second = (
        _adjusted_auc(data, data.ranking, rows[np.isin(key[rows], shared)], confounds)
        for rows in sides
    )
    return compare_estimates(first, second, "fold" in a or "fold" in b)


def _adjusted_auc(
    data: Predictions, ranking: np.ndarray, rows: np.ndarray, confounds: pd.DataFrame
) -> Estimate:
    truth, speaker = data.truth[rows], data.speaker[rows]
    too_few = UnusableTable("Too few patients and controls are alike in the confounds.")
    if truth.all() or not truth.any():
        raise too_few
    overlap = fit_overlap(truth, speaker, confounds.iloc[rows])
    if min(sizes := (overlap.size(True), overlap.size(False))) < MIN_TO_TELL:
        raise too_few
    value, pull = auc_pulls(truth, ranking[rows], overlap.weight)
    influence = np.bincount(speaker, overlap.refitted(pull), minlength=data.speakers)
    speakers, counts = np.unique(speaker, return_counts=True)
    part = Proportion(value, auc_trials(value, *sizes), influence).widened(1)
    return Estimate((Sample(speakers, influence[speakers], counts),), (part,))
