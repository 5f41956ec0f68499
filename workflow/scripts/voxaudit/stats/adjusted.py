"""Does a model work beyond the confounds, does it use them, and how much of its AUC is left?

Everything is computed from held-out scores, so no model is refitted. The adjusted AUC weights each
recording by its overlap weight, and a speaker's recordings and repeats share one speaker's. The
intervals allow for the fit of the weights, and are clustered by speaker. The fall's upper end is
taken on the logit scale of the adjusted AUC where that is wider.

A model must pass the test `_beyond` and have an interval above 0.5. Where it fails the test, or has
too few speakers, the interval is extended to 0.5. So `low` is above 0.5 exactly when the model is
shown to work beyond the confound. A fall that is close to a large part can get either word at any
size.
"""

from collections.abc import Callable, Mapping
from functools import partial
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.special import expit, logit
from scipy.stats import norm, rankdata, t

from voxaudit.stats.bands import coarse_columns, hidden_in_bands, is_banded
from voxaudit.stats.estimates import Estimate, Proportion, auc_pulls, auc_trials
from voxaudit.stats.intervals import ALPHA, interval, p_above
from voxaudit.stats.overlap import Overlap, fit_overlap, is_numeric
from voxaudit.stats.performance import CHANCE, allow_for_design
from voxaudit.stats.predictions import Predictions, binary_column, score_column, share_below
from voxaudit.stats.verdicts import HOLDS, HOLDS_IN_PART, INSEPARABLE, MIN_TO_TELL, NOT_SHOWN

ALL, RECORDING = "all", "recording"
COLUMNS = [
    *("confound", "auc", "adjusted_auc", "low", "high", "n_effective", "p_beyond", "p_uses"),
    *("verdict", "p_fall", "n", "n_missing", "n_effective_positive", "n_effective_negative"),
    *("n_needed", "fall", "fall_low", "fall_high", "owed_high", "too_coarse"),
]
# A large part of a model's accuracy is this share of its AUC's lead over chance.
LARGE_PART = 0.25
# Controls vouch for the patients only if they cover all but this share of their propensities.
UNCOVERED = 0.4
# Cross-validation about doubles the variance of what has no signal: see `CV_DESIGN_EFFECT`.
CV_VARIANCE = 2.0
# A score that is a function of the confounds leaves only the spline's misfit, which is tiny and
# can still go with the label. This much noise in its rank, from 0 to 1, is always allowed for.
RANK_NOISE = 0.05
# With fewer effective speakers in a class, luck too often hides the controls' slope.
MIN_FOR_SLOPES = 75
SHUFFLES = 2000
BINS = 10


def adjusted_table(
    frame: pd.DataFrame,
    confounds: pd.DataFrame,
    *,
    conditions: pd.DataFrame | None = None,
    shuffles: int = SHUFFLES,
    best_of: int = 1,
) -> pd.DataFrame:
    """A row for each column of `confounds`, and one for `all` of them together.

    `frame` is as for `gap_table`, and `confounds` has the same rows. A column with a numeric dtype
    is a number, and any other a category. A row that lacks a confound is left out wherever that
    one counts, since a model can hear an age that nobody wrote down. Any `conditions` of recording
    share the row `recording`, and join `all`. For a model that was the `best_of` several on these
    same speakers, `p_beyond` is multiplied by their number, and `low` is lowered to match.
    """
    row = partial(adjusted_row, frame, shuffles=shuffles, best_of=best_of)
    rows = confound_rows(row, confounds, conditions)
    return pd.DataFrame(rows, columns=[*COLUMNS, "kind"]).astype({"n_needed": "Int64"})


def confound_rows(
    row: Callable[[pd.DataFrame], dict], confounds: pd.DataFrame, conditions: pd.DataFrame | None
) -> list[dict]:
    """The `row` for each confound, for any conditions of recording, and for all together."""
    sets: list[tuple[str, pd.DataFrame, str | None]] = [
        (name, confounds[[name]], _kind(confounds[name])) for name in confounds
    ]
    if conditions is not None:
        sets.append((RECORDING, conditions, "measured"))
    sets.append((ALL, pd.concat([confounds, conditions], axis=1), None))
    return [{"confound": name, **row(values), "kind": kind} for name, values, kind in sets]


def verdict_of(
    p_beyond: float, p_if_exact: float, owes_little: bool, coarse: Mapping[str, float]
) -> dict[str, str]:
    """With enough speakers. `p_if_exact` leaves out what can hide in the `coarse` confounds."""
    if p_beyond < ALPHA / 2:
        return {"verdict": HOLDS if owes_little else HOLDS_IN_PART}
    if p_if_exact < ALPHA / 2:
        return {"verdict": INSEPARABLE, "too_coarse": max(coarse, key=coarse.__getitem__)}
    return {"verdict": NOT_SHOWN}


def _kind(values: pd.Series) -> str:
    return "number" if is_numeric(values) else "bands" if is_banded(values) else "category"


def overlap_table(frame: pd.DataFrame, confounds: pd.DataFrame) -> pd.DataFrame:
    """Each class's speakers, and their weight, by the chance of the label given all confounds."""
    data, known = Predictions.from_frame(frame), confounds.notna().all(axis=1).to_numpy()
    rows = []
    if known.any():
        overlap = fit_overlap(data.truth[known], data.speaker[known], confounds[known])
        bins = _bins(overlap.propensity)
        for truth, number in np.ndindex(2, BINS):
            inside = (overlap.target == truth) & (bins == number)
            sums = overlap.share[inside].sum(), overlap.weight[inside].sum()
            rows.append((truth, number / BINS, (number + 1) / BINS, *sums))
    return pd.DataFrame(rows, columns=["truth", "propensity_from", "propensity_to", "n", "weight"])


def propensity_bins(frame: pd.DataFrame, confounds: pd.DataFrame) -> np.ndarray:
    """Each row's bar of `overlap_table`, or -1 if it lacks a confound."""
    data, known = Predictions.from_frame(frame), confounds.notna().all(axis=1).to_numpy()
    bins = np.full(len(known), -1)
    if known.any():
        overlap = fit_overlap(data.truth[known], data.speaker[known], confounds[known])
        bins[known] = _bins(overlap.propensity)
    return bins


def _bins(propensity: np.ndarray) -> np.ndarray:
    return np.minimum((propensity * BINS).astype(int), BINS - 1)


def comparable_scores(frame: pd.DataFrame) -> np.ndarray:
    """Ranks within a stratified fold say a little of a row's own label, so the tests use none."""
    pooled = "risk" in frame and "fold" in frame
    scores = frame["risk"].to_numpy(dtype=float) if pooled else score_column(frame)
    if pooled and "risk_prevalence" in frame:  # a fold's risks move with its training set's share
        scores = logit(scores) - logit(frame["risk_prevalence"].to_numpy(dtype=float))
    return binary_column(frame, "predicted").astype(float) if scores is None else scores


def adjusted_row(
    frame: pd.DataFrame, confounds: pd.DataFrame, shuffles: int = SHUFFLES, best_of: int = 1
) -> dict:
    """For these confounds together. What cannot be computed is absent."""
    data, scores = Predictions.from_frame(frame), comparable_scores(frame)
    known = confounds.notna().all(axis=1).to_numpy()
    truth, speaker, confounds = data.truth[known], data.speaker[known], confounds[known]
    counted = len(np.unique(speaker))
    row: dict[str, Any] = {"n": counted, "n_missing": data.speakers - counted}
    row |= dict.fromkeys(["n_effective", "n_effective_positive", "n_effective_negative"], 0.0)
    if truth.all() or not truth.any():
        return row | {"verdict": INSEPARABLE}

    overlap = fit_overlap(truth, speaker, confounds)
    ranking = (scores if data.ranking is None else data.ranking)[known]
    ranks = rankdata(scores[known]) / len(truth)
    sizes = overlap.size(True), overlap.size(False)
    row["auc"], raw_pull = auc_pulls(truth, ranking, overlap.share)
    row["p_uses"] = _p_uses(overlap, ranks, shuffles)
    row |= {"n_effective_positive": sizes[0], "n_effective_negative": sizes[1]}
    row["n_effective"] = sum(sizes)
    if min(sizes) < 2:
        return row | {"verdict": INSEPARABLE}

    value, pull = auc_pulls(truth, ranking, overlap.weight)
    influence, raw = (np.bincount(speaker, p) for p in (overlap.refitted(pull), raw_pull))
    estimate = Estimate((), (Proportion(value, auc_trials(value, *sizes), influence),))
    estimate = allow_for_design(estimate.widened(1), data.cross_validated)
    z = _beyond(overlap, ranks) / np.sqrt(CV_VARIANCE if data.cross_validated else 1.0)
    coarse = {n: hidden_in_bands(overlap, ranks, confounds[n]) for n in coarse_columns(confounds)}
    hidden = sum(coarse.values())

    def p_beyond(chance: float) -> float:
        """The covariance test and the interval must both pass, so that they never disagree."""
        return min(1.0, best_of * max(t.sf(z, min(sizes) - 1), p_above(chance, estimate) / 2))

    row |= {"adjusted_auc": value, "p_beyond": p_beyond(CHANCE + hidden)}
    row |= _fall(row["auc"], value, float(np.linalg.norm(raw - influence)), min(sizes))
    large = LARGE_PART * (row["auc"] - CHANCE)
    case_mix = _owed_if_case_mix(overlap, ranking) if min(sizes) >= MIN_FOR_SLOPES else np.inf
    row["owed_high"] = hidden + min(row["fall_high"], case_mix)
    row["fall_high"] += hidden

    if min(sizes) < MIN_TO_TELL:
        row |= {"verdict": INSEPARABLE, "n_needed": ceil(counted * MIN_TO_TELL / min(sizes))}
    else:
        row |= verdict_of(row["p_beyond"], p_beyond(CHANCE), row["owed_high"] < large, coarse)
    low = max(0.0, interval(estimate, alpha=ALPHA / best_of)[0] - hidden)
    # An interval holds every value that has not been ruled out.
    row["low"] = low if row["verdict"] in (HOLDS, HOLDS_IN_PART) else min(low, CHANCE)
    return row | {"high": interval(estimate)[1]}


def _fall(raw: float, adjusted: float, error: float, fewest: float) -> dict[str, float]:
    fall, reach = raw - adjusted, t.isf(ALPHA / 2, fewest - 1) * error
    # An AUC that is high by luck also seems more exact, which the logit scale allows for.
    inside = np.clip(adjusted, 0.01, 0.99)
    down = inside - expit(logit(inside) - reach / (inside * (1 - inside)))
    ends = {"fall_low": fall - reach, "fall_high": fall + max(reach, down)}
    return {"fall": fall, **ends, "p_fall": t.sf(fall / (error + 1e-9), fewest - 1)}


def _owed_if_case_mix(overlap: Overlap, ranking: np.ndarray) -> float:
    """The most that a model owes the confounds, if they only mark who is more ill; else infinity.

    Where older patients are more ill, the weights favour milder ones, and the AUC falls though
    the model never hears age. Then its score follows the confounds in patients and not in
    controls. The controls' slope says how much the AUC could fall if they were like the patients.
    """
    odds, ill = logit(overlap.propensity.clip(1e-6, 1 - 1e-6)), overlap.target
    uncovered = np.average(odds[ill] > odds[~ill].max(), weights=overlap.share[ill])
    if uncovered > UNCOVERED or min(np.ptp(odds[ill]), np.ptp(odds[~ill])) < 1e-6:
        return np.inf

    def slope(own: np.ndarray) -> tuple[float, float, float]:
        """Of the share of the other class that a speaker outscores; its error; the mean odds."""
        share, speaker = overlap.share[own], overlap.speaker[own]
        placed = share_below(ranking[own], ranking[~own], overlap.share[~own])
        mean = np.average(odds[own], weights=share)
        x, y = odds[own] - mean, placed - np.average(placed, weights=share)
        lean = share * x / (share @ x**2)
        pulls = np.bincount(speaker, lean * (y - (lean @ y) * x))
        return lean @ y, float(np.linalg.norm(pulls)), mean

    (ills, ill_error, ill_mean), (wells, error, mean) = slope(ill), slope(~ill)
    if ills <= norm.isf(ALPHA) * ill_error or wells > norm.isf(ALPHA / 2) * error:
        return np.inf
    return max(0.0, (wells + norm.isf(ALPHA) * error) * (ill_mean - mean))


def _beyond(overlap: Overlap, ranks: np.ndarray) -> float:
    """The generalised covariance measure (Shah and Peters, 2020), as a z.

    It asks whether what the confounds leave of the label goes with what they leave of the score.
    """
    terms, information = overlap.terms, overlap.information
    fit = np.linalg.solve(overlap.curvature(1e-3), (information * ranks) @ terms)
    left = ranks - terms @ fit
    products = overlap.share * (overlap.target - overlap.propensity) * left

    cell = 2 * overlap.speaker + overlap.target
    spread = (terms * np.linalg.solve(overlap.curvature(), terms.T).T).sum(axis=1)
    leverage = np.minimum(np.bincount(cell, information * spread)[cell], 0.9)
    seen = np.bincount(overlap.speaker, products / np.sqrt(1 - leverage))
    # With few speakers in the overlap, the variance that is seen can be far too small.
    expected = np.bincount(cell, np.sqrt(overlap.share * information) * left)
    variance = max(seen @ seen, expected @ expected) + RANK_NOISE**2 * information.sum()
    return float(products.sum() / np.sqrt(variance))


def _p_uses(overlap: Overlap, ranks: np.ndarray, shuffles: int) -> float:
    """Whether the confounds explain the score within each class (after Spisak, 2022).

    Each speaker gives one row: a mean of more rows varies less, and so is not exchangeable.
    """
    rng = np.random.default_rng(0)
    order = rng.permutation(len(ranks))
    chosen = order[np.unique(overlap.speaker[order], return_index=True)[1]]
    explained = np.zeros(shuffles + 1)
    for rows in (chosen[overlap.target[chosen]], chosen[~overlap.target[chosen]]):
        if len(rows) > 1:
            directions = orth(overlap.terms[rows] - overlap.terms[rows].mean(axis=0), rcond=1e-8)
            shuffled = np.tile(ranks[rows], (shuffles + 1, 1))
            rng.permuted(shuffled[1:], axis=1, out=shuffled[1:])
            explained += ((shuffled @ directions) ** 2).sum(axis=1)
    return float(np.mean(explained >= explained[0] - 1e-9))
