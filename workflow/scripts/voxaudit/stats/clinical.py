"""What a clinician asks of a test, with intervals over speakers.

`frame` is as for `gap_table`. It may also have `risk`, a calibrated probability, and `flagged`, the
decision at a fixed specificity. Both must have been fitted without the speaker of their row.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from statsmodels.stats.proportion import confint_proportions_2indep

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.estimates import Estimate, Proportion, estimate_metrics
from voxaudit.stats.intervals import interval
from voxaudit.stats.performance import allow_for_design
from voxaudit.stats.predictions import Predictions, column
from voxaudit.stats.risk import DECIMALS, as_risks, speaker_shares

SPECIFICITIES = np.arange(1, 50) / 50
RISK_THRESHOLDS = np.r_[0.01, 0.02, 0.03, np.arange(1, 20) / 20]
RESAMPLES = 500
RISK_BINS = 5
# A linear model's "probabilities" can pass 1, but not by this much.
SURELY_PERCENT = 5


def clinical_table(
    frame: pd.DataFrame, prevalence: float | None, specificity: float | None
) -> pd.DataFrame:
    """Rates and predictive values, at the model's own threshold and at the fixed `specificity`.

    Without a `prevalence`, the cohort's own is taken.
    """
    data = Predictions.from_frame(frame)
    prevalence = prevalence or cohort_prevalence(data)
    points = {"own": ("predicted", None), "fixed specificity": ("flagged", specificity)}
    rows = []
    for name, (decisions, aim) in points.items():
        if decisions in frame:
            sens, spec = _rates(data, frame[decisions].to_numpy(dtype=bool))
            found = {
                "sensitivity": (sens.speakers, sens.value, *interval(sens)),
                "specificity": (spec.speakers, spec.value, *interval(spec)),
                "ppv": (data.speakers, *_predictive(sens, spec, prevalence)),
                "npv": (data.speakers, *_predictive(spec, sens, 1 - prevalence)),
            }
            rows += [(name, aim, prevalence, metric, *values) for metric, values in found.items()]
    columns = ["threshold", "aimed_specificity", "prevalence", "metric", "n"]
    return pd.DataFrame(rows, columns=[*columns, "value", "low", "high"])


def confusion_table(frame: pd.DataFrame) -> pd.DataFrame:
    """Speakers of each class by what is predicted, and the share that is right.

    A speaker's recordings and repeats share one vote.
    """
    data = Predictions.from_frame(frame)
    sens, spec = _rates(data, data.correct == data.truth)
    rows = []
    for truth, right in enumerate((spec, sens)):
        flagged = right.speakers * (right.value if truth else 1 - right.value)
        rows.append((truth, right.speakers - flagged, flagged, right.value, *interval(right)))
    return pd.DataFrame(
        rows, columns=["truth", "predicted_0", "predicted_1", "right", "low", "high"]
    )


def roc_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The sensitivity at each specificity. An interval is for its own point, by a bootstrap."""
    data = Predictions.from_frame(frame)
    assert data.ranking is not None
    _, step = np.unique(data.ranking, return_inverse=True)
    share, patients = speaker_shares(data.speaker, data.truth), _rates(data, data.truth)[0].speakers

    def curve(counts: np.ndarray) -> np.ndarray:
        weight = share * counts[data.speaker]
        below = [
            np.r_[0, np.bincount(step, weight * own).cumsum()] for own in (~data.truth, data.truth)
        ]
        spec, sens = below[0] / below[0][-1], 1 - below[1] / below[1][-1]
        # Where the curve rises straight up, the highest sensitivity counts.
        return np.interp(SPECIFICITIES - 1e-12, spec, sens).clip(0, 1)

    draws = np.random.default_rng(0).exponential(size=(RESAMPLES, data.speakers))
    errors, rows = np.std([*map(curve, draws)], axis=0), []
    for spec, value, error in zip(
        SPECIFICITIES, curve(np.ones(data.speakers)), errors, strict=True
    ):
        estimate = Estimate((), (Proportion(value, patients, np.array([error])).widened(1),))
        rows.append((spec, value, *interval(allow_for_design(estimate, data.cross_validated))))
    return pd.DataFrame(rows, columns=["specificity", "sensitivity", "low", "high"])


def reliability_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The mean `risk` against the share with the condition: overall, and in fifths of the rows."""
    data, risk = Predictions.from_frame(frame), risk_column(frame)
    share, rows = speaker_shares(data.speaker, data.truth), []
    for name, inside in risk_bands(risk).items():
        # A speaker who is in a band in some repeats only counts in part.
        weight = share[inside] / share[inside].sum()
        truth, observed = data.truth[inside], float(np.clip(weight @ data.truth[inside], 0, 1))
        pull = np.bincount(data.speaker[inside], weight * (truth - observed))
        speakers = len(np.unique(data.speaker[inside]))
        estimate = Estimate((), (Proportion(observed, speakers, pull).widened(1),))
        limits = interval(allow_for_design(estimate, data.cross_validated and name != "all"))
        brier = weight @ (risk[inside] - truth) ** 2
        rows.append((name, speakers, weight @ risk[inside], observed, *limits, brier))
    return pd.DataFrame(
        rows, columns=["band", "n", "predicted", "observed", "low", "high", "brier"]
    )


def decision_table(frame: pd.DataFrame, prevalence: float | None = None) -> pd.DataFrame:
    """Net benefit (Vickers and Elkin, 2006) of referring those whose risk reaches a threshold.

    The risks are first moved to the given prevalence from their own, which is `risk_prevalence` or
    else the cohort's.
    """
    data = Predictions.from_frame(frame)
    prevalence = prevalence or cohort_prevalence(data)
    risk, rows = risks_at(frame, prevalence), []
    for threshold in RISK_THRESHOLDS:
        rates = _rates(data, risk >= threshold)
        harm = (1 - prevalence) * threshold / (1 - threshold)
        weights, values = np.array([prevalence, harm]), np.array([r.value for r in rates])
        benefit, limits = weights @ values - harm, np.array([*map(interval, rates)])
        down, up = (np.linalg.norm(weights * (limit - values)) for limit in limits.T)
        rows.append(
            (prevalence, threshold, benefit, benefit - down, benefit + up, prevalence - harm)
        )
    columns = ["prevalence", "threshold", "net_benefit", "low", "high", "refer_all"]
    return pd.DataFrame(rows, columns=columns)


def risk_bands(risk: np.ndarray) -> dict[str, np.ndarray]:
    risk = risk.round(DECIMALS)
    edges = np.quantile(risk, np.arange(1, RISK_BINS) / RISK_BINS).round(2 * DECIMALS)
    fifth = np.digitize(risk, edges)
    return {"all": fifth >= 0, **{f"fifth {n + 1}": fifth == n for n in np.unique(fifth)}}


def risks_at(frame: pd.DataFrame, prevalence: float | None) -> np.ndarray:
    """The risks at this prevalence, rounded so that one which equals a threshold reaches it."""
    cohorts = cohort_prevalence(Predictions.from_frame(frame))
    shift = logit(prevalence or cohorts) - logit(np.asarray(frame.get("risk_prevalence", cohorts)))
    return expit(logit(risk_column(frame)) + shift).round(DECIMALS)


def risk_column(frame: pd.DataFrame) -> np.ndarray:
    """From 0 to 1, also where the column is in percent."""
    values = pd.to_numeric(column(frame, "risk"), errors="coerce").to_numpy(dtype=float)
    risks = as_risks(values / 100 if values.max() >= SURELY_PERCENT else values)
    if risks is None:
        raise UnusableTable("Column 'risk' holds no risks: give every row a number from 0 to 1.")
    return risks


def cohort_prevalence(data: Predictions) -> float:
    return float(np.average(data.truth, weights=speaker_shares(data.speaker, data.truth)))


def _rates(data: Predictions, decisions: np.ndarray) -> list[Estimate]:
    """Sensitivity and specificity."""
    found = estimate_metrics(replace(data, correct=decisions == data.truth, ranking=None))
    return [
        allow_for_design(found[n], data.cross_validated) for n in ("sensitivity", "specificity")
    ]


def _predictive(own: Estimate, other: Estimate, prevalence: float) -> tuple[float, float, float]:
    """By Bayes's rule, from the interval of the likelihood ratio. NaN if nobody gets the result."""
    (right,), (wrong,) = own.parts, other.parts
    true, false = prevalence * right.value, (1 - prevalence) * (1 - wrong.value)
    if not true + false:
        return np.nan, np.nan, np.nan
    counts = right.value * right.n, right.n, (1 - wrong.value) * wrong.n, wrong.n
    ratios = confint_proportions_2indep(*counts, compare="ratio", method="log-adjusted")
    low, high = expit(logit(prevalence) + np.log(ratios))
    value = true / (true + false)
    return value, min(low, value), max(high, value)
