"""Trials of the small-group test, of case mix, of the features' test and of the clinical tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr, ndtri

from calibration_trials import PERMUTATIONS, Reading
from voxaudit.stats.association import signal_table
from voxaudit.stats.clinical import clinical_table, decision_table, roc_table
from voxaudit.stats.diagnosis import REPRESENTATION, diagnosis_table
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import performance_table
from voxaudit.stats.risk import risk_columns
from voxaudit.stats.severity import adjusted_gap_table


def small_group_trial(rng: np.random.Generator) -> Iterator[Reading]:
    """8 patients who are all right or all wrong, and 80 who are each right in 80% of 20 rows."""
    right = np.r_[np.repeat(rng.random(8) < 0.8, 20), rng.random(80 * 20) < 0.8]
    speaker = np.repeat(np.arange(88), 20)
    frame = pd.DataFrame({"speaker": speaker, "truth": 1, "predicted": right, "few": speaker < 8})
    row = gap_table(frame, "few", permutations=PERMUTATIONS).iloc[0]
    yield Reading(
        "sensitivity gap", "8 against 80", True, row["p"] < ALPHA, 0, row["low"], row["high"]
    )


def case_mix_trial(rng: np.random.Generator, milder: float, worse: float) -> Iterator[Reading]:
    """The women who are patients are `milder`, or the model hears their severity `worse`."""
    truth, female = np.arange(400) % 2, np.arange(400) // 200
    severity = np.where(truth, rng.normal(2.2 - milder * female, 0.7), np.nan)
    score = np.nan_to_num(severity) * (1 - worse * female) + rng.normal(size=400)
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": score > 0.9, "sex": female})
    gaps = gap_table(frame, "sex", permutations=PERMUTATIONS)
    adjusted = adjusted_gap_table(frame, "sex", pd.Series(severity))
    for row in adjusted[adjusted["metric"].isin(["sensitivity", "auc"])].itertuples():
        limits = () if worse else (0, row.low, row.high)
        yield Reading(f"adjusted {row.metric} gap", "sex", not worse, row.p < ALPHA, *limits)
    found = diagnosis_table(gaps, adjusted=adjusted).iloc[0]
    yield Reading("cause: representation", "sex", not worse, found["cause"] == REPRESENTATION)
    blamed = found["diagnosis"] == REPRESENTATION
    yield Reading("an AUC gap, unadjusted", "sex", not worse, blamed, held_to_level=False)


def signal_trial(rng: np.random.Generator, separation: float) -> Iterator[Reading]:
    """40 speakers and four sets of 16 features, of which the first has any signal."""
    truth, features = np.arange(40) % 2, rng.normal(size=(4, 40, 16))
    features[0, :, 0] += separation * truth
    table = signal_table(features, truth, shuffles=499)
    yield Reading("the features' test", "one set", not separation, table["p"][0] <= ALPHA)
    yield Reading(
        "the features' test", "any of 4", not separation, table["p_family"].min() <= ALPHA
    )
    # Beside it, a ridge regression on the right set, in five folds, against chance.
    fold, score = np.arange(40) // 8, np.empty(40)
    for number in range(5):
        seen, target = features[0, fold != number], truth[fold != number] - 0.5
        slope = np.linalg.solve(np.cov(seen.T) * 31 + 16 * np.eye(16), seen.T @ target)
        score[fold == number] = (features[0, fold == number] - seen.mean(axis=0)) @ slope
    found = performance_table(pd.DataFrame({"truth": truth, "predicted": score > 0, "fold": fold}))
    yield Reading("a model's UAR", "one set", not separation, found["above_chance"].iloc[-1])


def clinical_trial(rng: np.random.Generator) -> Iterator[Reading]:
    """40 patients and 80 controls, 1.5 SDs apart, with thresholds from as many others."""
    truth, apart, prevalence = np.arange(120) < 40, 1.5, 0.1
    known, score = rng.normal(size=(2, 120)) + apart * truth
    risks = risk_columns(score, (known, truth.astype(int), np.arange(120)), 0.9)
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": score > 0.75, **risks})
    sens = spec = ndtr(0.75)
    truths = {
        "ppv": prevalence * sens / (prevalence * sens + (1 - prevalence) * (1 - spec)),
        "npv": (1 - prevalence) * spec / ((1 - prevalence) * spec + prevalence * (1 - sens)),
    }
    table = clinical_table(frame, prevalence, 0.9).set_index(["threshold", "metric"])
    for metric, value in truths.items():
        yield Reading(
            metric, "own", False, np.nan, value, *table.loc["own", metric][["low", "high"]]
        )
    reached = table.loc["fixed specificity", "specificity"]["value"]
    yield Reading("specificity reached", "aim 90", False, np.nan, reached)
    for point in roc_table(frame).query("specificity in (0.5, 0.9)").itertuples():
        value = ndtr(apart - ndtri(point.specificity))
        yield Reading("ROC", f"at {point.specificity}", False, np.nan, value, point.low, point.high)
    # The risks are logistic in the score, so a risk threshold is a threshold on it.
    slope, intercept = np.polyfit(score, logit(frame["risk"]), 1)
    row = decision_table(frame, prevalence).query("threshold == 0.1").iloc[0]
    cut = (logit(frame["risk_prevalence"][0]) - intercept) / slope
    value = prevalence * ndtr(apart - cut) - (1 - prevalence) * ndtr(-cut) / 9
    yield Reading("net benefit", "at 0.1", False, np.nan, value, row["low"], row["high"])
