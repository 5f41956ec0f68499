"""Cross-validation that leaves out one site at a time, where `hold_out` names the sites' column.

A speaker who was recorded at two sites trains the model of neither. A model's score is the log
likelihood ratio, because a risk rises with the training set's share of patients, which is lowest
just when a site full of patients is left out.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from voxaudit.audit.cohorts import MIN_SPEAKERS_PER_CLASS, class_sizes, why_too_small
from voxaudit.corpora.confounds import named_column
from voxaudit.errors import InputError
from voxaudit.stats.folds import Fold, is_score, outcome_folds
from voxaudit.tables.groups import as_groups
from voxaudit.tables.users import column_name

# A cohort that has this column is folded by it.
LEFT_OUT = "left_out"
KEY = "config: audit.cross_validation.hold_out"
MAX_SITES = 50


def with_sites(
    cohort: pd.DataFrame, recordings: pd.DataFrame, hold_out: str | None, label: str
) -> pd.DataFrame:
    if hold_out is None:
        return cohort
    named_column(recordings, hold_out, label, KEY)
    sites = as_groups(recordings[column_name(hold_out)].astype("str"))[cohort["recording"]]
    if len(lacking := sites.index[sites.isna()]):
        raise InputError(
            f"{KEY}: {len(lacking)} recordings have no `{hold_out}`, such as {lacking[0]}; "
            "fill it in, or take those rows out."
        )
    if sites.nunique() > MAX_SITES:
        raise InputError(f"{KEY}: `{hold_out}` has over {MAX_SITES} values; group them.")
    return cohort.assign(**{LEFT_OUT: sites.astype("str").to_numpy()})


def cohort_folds(cohort: pd.DataFrame, folding: Mapping[str, int]) -> list[Fold]:
    """A speaker who was recorded at two sites trains the model of neither."""
    if LEFT_OUT not in cohort:
        return outcome_folds(cohort["speaker"], cohort["truth"], **folding)
    folds = []
    for number, site in enumerate(sorted(cohort[LEFT_OUT].unique())):
        tested = cohort[LEFT_OUT] == site
        apart = ~cohort["speaker"].isin(cohort["speaker"][tested])
        folds.append(Fold(0, number, np.flatnonzero(apart), np.flatnonzero(tested)))
    return folds


def why_untrainable(cohort: pd.DataFrame) -> str | None:
    for fold in cohort_folds(cohort, {}) if LEFT_OUT in cohort else []:
        training, site = cohort.iloc[fold.train], cohort[LEFT_OUT].iloc[fold.test[0]]
        if is_score(cohort["truth"]):
            if reason := why_too_small(training, f"without {site}"):
                return reason
            continue
        negative, positive = class_sizes(training)
        if min(negative, positive) < MIN_SPEAKERS_PER_CLASS:
            return (
                f"without {site}, {positive} positive and "
                f"{negative} negative speakers are left, and a model needs "
                f"{MIN_SPEAKERS_PER_CLASS} of each"
            )
    return None


def require_trainable(cohort: pd.DataFrame) -> pd.DataFrame:
    if reason := why_untrainable(cohort):
        raise InputError(f"{KEY}: {reason}; add a site, or remove the key.")
    return cohort
