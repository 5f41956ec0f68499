"""Beside the verdict: what a model adds to age and gender, and how it ranks at each site."""

import numpy as np
import pandas as pd
from scipy.stats import chi2, norm, rankdata
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression

from voxaudit.stats.adjusted import comparable_scores
from voxaudit.stats.estimates import Estimate, estimate_metrics
from voxaudit.stats.folds import speaker_folds
from voxaudit.stats.groups import group_rows
from voxaudit.stats.intervals import ALPHA, interval
from voxaudit.stats.overlap import MAIN_SD, own_terms, pair_terms
from voxaudit.stats.performance import CHANCE, allow_for_design
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.risk import speaker_shares
from voxaudit.stats.verdicts import MIN_TO_TEST

FOLDS, REPEATS = 5, 3
COLUMNS = ["site", "n_positive", "n_negative", "auc", "low", "high"]


def held_out_odds(
    model: BaseEstimator, terms: np.ndarray, truth: np.ndarray, speaker: np.ndarray
) -> np.ndarray:
    """Each row's log-odds of the label, from fits to other speakers, who each count once."""
    odds, share = np.zeros(len(truth)), speaker_shares(speaker, truth)
    for fold in speaker_folds(speaker, truth, folds=FOLDS, repeats=REPEATS):
        seen, own = truth[fold.train], share[fold.train]
        # With equal classes, no fold's odds move with its share of positives.
        weight = own * own.sum() / 2 / np.where(seen, own[seen].sum(), own[~seen].sum())
        fitted = clone(model).fit(terms[fold.train], seen, sample_weight=weight)
        odds[fold.test] += fitted.decision_function(terms[fold.test]) / REPEATS
    return odds


def has_folds(truth: np.ndarray, speaker: np.ndarray) -> bool:
    return min(len(np.unique(speaker[own])) for own in (truth, ~truth)) >= FOLDS


def added_table(frame: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """One row, or none if too few have the columns of `people`, which has `frame`'s rows.

    It gives the AUC of those columns `alone`, of the `model`, and of `both`. `gain` is both less
    alone, and `lead` is the model less alone.
    """
    known = people.notna().all(axis=1).to_numpy()
    whole = Predictions.from_frame(frame)
    truth, speaker = whole.truth[known], whole.speaker[known]
    if not has_folds(truth, speaker):
        return pd.DataFrame()
    share, scores = speaker_shares(speaker, truth), comparable_scores(frame)[known]
    terms = np.hstack([own_terms(people[known], share), *pair_terms(people[known], share)])
    # A firmer prior than the propensity's, since this fit is judged on other people.
    terms /= MAIN_SD
    voice = MAIN_SD * norm.ppf((rankdata(scores) - 0.5) / len(scores))

    def auc(ranking: np.ndarray) -> Estimate:
        data = Predictions(speaker, whole.speakers, truth, truth, ranking, whole.cross_validated)
        return allow_for_design(estimate_metrics(data)["auc"], whole.cross_validated)

    def fitted(terms: np.ndarray) -> Estimate:
        model = LogisticRegression(solver="newton-cholesky")
        return auc(held_out_odds(model, terms, truth, speaker))

    alone, both = fitted(terms), fitted(np.c_[terms, voice])
    if alone.value < CHANCE:  # as held-out guesses from nothing often are, which is no gain
        alone, both = auc(np.zeros(len(truth))), fitted(voice[:, None])
    model = auc(scores if whole.ranking is None else whole.ranking[known])
    row = {"n": alone.speakers, "alone": alone.value, "model": model.value, "both": both.value}
    for name, better in (("gain", both), ("lead", model)):
        low, high = interval(better, alone)
        row |= {name: better.value - alone.value, f"{name}_low": low, f"{name}_high": high}
    return pd.DataFrame([row])


def site_table(frame: pd.DataFrame, sites: pd.Series) -> pd.DataFrame:
    """Each site's AUC, if it has five speakers of each class. `sites` has `frame`'s rows.

    `p_differ` is Cochran's Q over those sites, on the arcsine scale, and the same in every row.
    """
    data, rows, parts = Predictions.from_frame(frame), [], []
    for site, inside in group_rows(sites.to_frame("site"), "site").items():
        estimates = estimate_metrics(data, inside)
        auc = estimates.get("auc", estimates["uar"])
        row = [site, *map(len, auc.samples)]
        if auc.smallest_class >= MIN_TO_TEST:
            row += [auc.value, *interval(allow_for_design(auc, data.cross_validated))]
            parts.append((auc.value, len(auc.parts) ** 2 / sum(1 / part.n for part in auc.parts)))
        if len(inside):
            rows.append(dict(zip(COLUMNS, row, strict=False)))
    p = np.nan
    if len(parts) > 1:
        values, trials = np.transpose(parts)
        angles = 2 * np.arcsin(np.sqrt(values.clip(0, 1)))
        p = chi2.sf(trials @ (angles - np.average(angles, weights=trials)) ** 2, len(parts) - 1)
    return pd.DataFrame(rows, columns=COLUMNS).assign(p_differ=p, differ=p < ALPHA)
