"""Beside the verdict on a score: simple rivals, sites, bands of the score, and each confound."""

import numpy as np
import pandas as pd
from scipy.stats import chi2
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

from voxaudit.stats.agreement import (
    HEADLINE,
    Scores,
    differences,
    equal_shares,
    fisher,
    measured,
)
from voxaudit.stats.folds import score_folds
from voxaudit.stats.groups import group_rows
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.overlap import MAIN_SD, is_numeric, own_terms, p_follows, pair_terms
from voxaudit.stats.partial import Left
from voxaudit.stats.permutation import holm
from voxaudit.stats.verdicts import MIN_TO_TEST

FOLDS, REPEATS = 5, 3
MEAN = "the mean"
# In speakers. It steadies a spline that is judged on other people.
PENALTY = 10.0
BANDS = 5
SITE_METRICS = ("r", "ccc", "rmse", "bias")


def held_out_estimates(
    model: BaseEstimator, terms: np.ndarray, truth: np.ndarray, speaker: np.ndarray
) -> np.ndarray:
    """Each row's score, from fits to other speakers, who each count once."""
    estimates, share = np.zeros(len(truth)), equal_shares(speaker)
    for _, _, train, test in score_folds(speaker, truth, folds=FOLDS, repeats=REPEATS):
        fitted = clone(model).fit(terms[train], truth[train], sample_weight=share[train])
        estimates[test] += fitted.predict(terms[test]) / REPEATS
    return estimates


def baseline_table(frame: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """Each metric for guessing the mean, and for the columns of `people`, which has `frame`'s rows.

    `gain` is how much better the model does on the same speakers: a higher correlation, or a
    smaller error.
    """
    everyone, parts = Scores.from_frame(frame), []
    rivals = {MEAN: people[[]]} | ({" and ".join(people): people} if people.shape[1] else {})
    for name, known in rivals.items():
        has = known.notna().all(axis=1).to_numpy()
        if (data := everyone.rows(has)).speakers < 2 * FOLDS:
            continue
        terms = [own_terms(known[has], data.share), *pair_terms(known[has], data.share)]
        model = DummyRegressor() if name == MEAN else Ridge(PENALTY)
        guesses = held_out_estimates(model, np.hstack(terms) / MAIN_SD, data.truth, data.speaker)
        # The folds' means differ by chance alone, which is no ranking.
        metrics = ("rmse", "mae") if name == MEAN else HEADLINE
        rival = Scores(data.speaker, data.truth, guesses, cross_validated=True)
        for row in differences(data, guesses, metrics).itertuples():
            sign = -1 if row.metric in ("rmse", "mae") else 1
            low, high = sorted([sign * row.low, sign * row.high])
            own = {"baseline": name, "metric": row.metric, **measured(rival, row.metric)}
            gain = {"gain": sign * row.change, "gain_low": low, "gain_high": high}
            parts.append(own | {"n": row.n, "model": row.after} | gain)
    return pd.DataFrame(parts).drop(columns="p", errors="ignore")


def site_table(frame: pd.DataFrame, sites: pd.Series) -> pd.DataFrame:
    """Each site's metrics, if it has five speakers. `sites` has `frame`'s rows.

    `p_differ` is Cochran's Q on the sites' correlations, and the same in every row.
    """
    everyone, rows, sizes, levels = Scores.from_frame(frame), [], [], []
    for site, inside in group_rows(sites.to_frame("site"), "site").items():
        if (data := everyone.rows(inside)).speakers >= MIN_TO_TEST:
            found = {metric: measured(data, metric) for metric in SITE_METRICS}
            rows += [{"site": site, "metric": m, "n": data.speakers, **found[m]} for m in found]
            sizes.append(data.speakers - 3)
            levels.append(fisher(found["r"]["value"]))
    p = np.nan
    if len(sizes) > 1:
        apart = np.array(levels) - np.average(levels, weights=sizes)
        p = chi2.sf(sizes @ apart**2, len(sizes) - 1)
    table = pd.DataFrame(rows, columns=["site", "metric", "n", "value", "low", "high"])
    return table.assign(p_differ=p, differ=p < ALPHA)


def score_bands(truth: np.ndarray, speaker: np.ndarray) -> np.ndarray:
    """Each row's fifth of the true score, from 0. Equal scores share a band."""
    levels = np.arange(1, BANDS) / BANDS
    cuts = np.quantile(truth, levels, weights=equal_shares(speaker), method="inverted_cdf")
    return np.unique(np.searchsorted(np.unique(cuts), truth), return_inverse=True)[1]


def band_table(frame: pd.DataFrame) -> pd.DataFrame:
    """In each fifth of the true score: its mean, the estimates' mean, and the errors' SD."""
    everyone, rows = Scores.from_frame(frame), []
    bands = score_bands(everyone.truth, everyone.speaker)
    for band in range(bands.max() + 1):
        data = everyone.rows(bands == band)
        truth, predicted = data.weights[0] @ np.c_[data.truth, data.predicted]
        spread = np.sqrt(data.weights[0] @ (data.predicted - data.truth - predicted + truth) ** 2)
        rows.append((band + 1, data.speakers, truth, predicted, spread))
    return pd.DataFrame(rows, columns=["band", "n", "truth", "predicted", "spread"])


def relation_table(cohort: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """How closely each column goes with the score. Both tables have the same rows.

    For a number `r` is Pearson's. For a category it is the root of the share of the score's
    variance that lies between the levels, less what chance would put there.
    """
    everyone, rows = Scores.from_frame(cohort.assign(predicted=0.0)), []
    for name, values in columns.items():
        known = values.notna().to_numpy()
        data, values = everyone.rows(known), values[known]
        row = {"column": name, "kind": "numeric" if is_numeric(values) else "categorical"}
        if data.speakers < 2 * MIN_TO_TEST or values.nunique() < 2 or not np.ptp(data.truth):
            continue
        terms = own_terms(values.to_frame(), data.share)
        left = Left.by(terms, data)
        unexplained = left.spreads[0] ** 2 * (data.speakers - 1) / max(data.speakers - left.rank, 1)
        r = np.sqrt(max(0.0, 1 - unexplained))
        if is_numeric(values):
            r = measured(Scores(data.speaker, data.truth, values.to_numpy(float), False), "r")[
                "value"
            ]
        p = p_follows(data.truth, terms, terms[:, :1], data.speaker)
        rows.append(row | {"n": data.speakers, "r": r, "p": p})
    table = pd.DataFrame(rows, columns=["column", "kind", "n", "r", "p"])
    table["p_holm"] = holm(table["p"].to_numpy(dtype=float))
    return table.assign(associated=table["p_holm"] < ALPHA)
