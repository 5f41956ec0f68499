"""One simulated study for each family of methods. A trial draws a cohort and yields readings."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr, stdtrit

from calibration_cohorts import (
    LEVELS,
    Design,
    Fitted,
    cross_validation,
    draw_cohort,
    draw_features,
    fit,
    holdouts,
    true_metrics,
)
from voxaudit.stats.association import association_table
from voxaudit.stats.calibration import calibration_table
from voxaudit.stats.diagnosis import REPRESENTATION, diagnosis_table
from voxaudit.stats.estimates import METRICS
from voxaudit.stats.f1 import compare_f1, f1_table
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import compare_uar, performance_table
from voxaudit.stats.rates import paired_p
from voxaudit.stats.subgroups import delta_table, group_table

# A tenth of the default. Fewer permutations cost a little power and leave the level as it is.
PERMUTATIONS = 1000
NAN = float("nan")


class Reading(NamedTuple):
    """One method's answer on one cohort. `truth` is that of the models fitted to that cohort."""

    method: str
    subject: str
    # Whether a rejection is a false positive, and whether it rejected (NaN: no test was made).
    null: bool
    rejected: float
    truth: float = NAN
    low: float = NAN
    high: float = NAN
    # False for a method that is measured for comparison, and that voxaudit does not rely on.
    held_to_level: bool = True


def _rejects(p: float) -> float:
    return NAN if np.isnan(p) else float(p < ALPHA)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**32))


def _cross_validate(cohort: pd.DataFrame, design: Design, rng: np.random.Generator) -> Fitted:
    return fit(cohort, *draw_features(cohort, design, rng), cross_validation(cohort, design, rng))


def _group_truths(cohort: pd.DataFrame, fitted: Fitted, attribute: str) -> dict[str, dict]:
    truth, codes = cohort["truth"].to_numpy(), cohort[attribute].array.codes
    return {
        level: true_metrics(fitted.margins[:, codes == code], truth[codes == code])
        for code, level in enumerate(LEVELS[attribute])
    }


def gap_trial(
    rng: np.random.Generator,
    design: Design,
    by: Collection[str] = tuple(LEVELS),
    real: Collection[str] = (),
) -> Iterator[Reading]:
    """Gaps, Holm's correction, the diagnosis and δ. `real` names the metrics that truly differ."""
    cohort = draw_cohort(design, rng)
    fitted = _cross_validate(cohort, design, rng)
    truths = {attribute: _group_truths(cohort, fitted, attribute) for attribute in by}
    gaps = gap_table(fitted.predictions, list(by), permutations=PERMUTATIONS, seed=_seed(rng))
    for row in gaps.itertuples():
        a, b = (truths[row.attribute][group][row.metric] for group in (row.group_a, row.group_b))
        null, method = row.metric not in real, f"{row.metric} gap"
        yield Reading(method, row.attribute, null, _rejects(row.p), a - b, row.low, row.high)
    yield Reading("any gap, after Holm", f"{len(gaps)} gaps", not real, any(gaps["p_holm"] < ALPHA))
    if real:
        stated = gaps["detectable"][METRICS.index("specificity")]
        yield Reading("stated detectable gap", "specificity", False, NAN, stated)
        blamed = any(diagnosis_table(gaps)["diagnosis"] == REPRESENTATION)
        yield Reading("diagnosis: representation", design.affected, "auc" not in real, blamed)

    attribute = design.affected
    deltas = delta_table(fitted.predictions, attribute, permutations=PERMUTATIONS, seed=_seed(rng))
    for row in deltas.itertuples():
        rates = truths[attribute][row.group]
        truth, subject = rates["specificity"] - rates["sensitivity"], f"{attribute}: {row.group}"
        # With no signal the classifier leans towards the larger class, so δ is not zero.
        null = not real and design.separation > 0
        yield Reading("δ", subject, null, _rejects(row.p), truth, row.low, row.high)


def paper_trial(rng: np.random.Generator, design: Design) -> Iterator[Reading]:
    """The paper's paired t-test over five 70/30 splits, on Table IV's six gaps."""
    cohort = draw_cohort(design, rng)
    fitted = fit(cohort, *draw_features(cohort, design, rng), holdouts(cohort, rng))
    truth, predicted, split = fitted.predictions[["truth", "predicted", "repeat"]].to_numpy(int).T
    null, stars = not design.control_shift, []
    for attribute in LEVELS:
        a, b = _group_truths(cohort, fitted, attribute).values()
        cell = 2 * split + fitted.predictions[attribute].array.codes
        for metric, label in (("sensitivity", 1), ("specificity", 0)):
            rows = truth == label
            counts = np.bincount(cell[rows], minlength=10).reshape(5, 2)
            hits = np.bincount(cell[rows], predicted[rows] == label, minlength=10).reshape(5, 2)
            usable = counts.all(axis=1)
            rates_a, rates_b = (hits[usable] / counts[usable]).T
            p, (low, high) = paired_p(rates_a, rates_b), _t_interval(rates_a - rates_b)
            stars.append(p < ALPHA)
            if null or (attribute, metric) == (design.affected, "specificity"):
                method, gap = f"paper's t-test, {metric}", a[metric] - b[metric]
                yield Reading(method, attribute, null, _rejects(p), gap, low, high, False)
    yield Reading("paper's t-test, any star", "6 gaps", null, any(stars), held_to_level=False)


def _t_interval(differences: np.ndarray) -> tuple[float, float]:
    n, mean = len(differences), differences.mean()
    margin = stdtrit(n - 1, 1 - ALPHA / 2) * differences.std(ddof=1) / np.sqrt(n)
    return mean - margin, mean + margin


def group_trial(rng: np.random.Generator, design: Design) -> Iterator[Reading]:
    """Each group's own intervals, and calibration of probabilities that are exactly right."""
    cohort = draw_cohort(design, rng)
    fitted = _cross_validate(cohort, design, rng)
    truths = _group_truths(cohort, fitted, design.affected)
    for row in group_table(fitted.predictions, design.affected).itertuples():
        truth, subject = truths[row.group][row.metric], f"{design.affected}: {row.group}"
        yield Reading(row.metric, subject, False, NAN, truth, row.low, row.high)
    risk = expit(rng.normal(0.4, 1.5, len(cohort)))
    calibrated = cohort.assign(score=risk, truth=rng.random(len(cohort)) < risk)
    for row in calibration_table(calibrated, design.affected).itertuples():
        missed = not row.low <= row.predicted <= row.high
        yield Reading("miscalibration", f"{design.affected}: {row.group}", True, missed)


def overall_trial(rng: np.random.Generator, design: Design) -> Iterator[Reading]:
    """Overall performance and its test against chance, with and without the allowance for CV."""
    cohort = draw_cohort(design, rng)
    fitted = _cross_validate(cohort, design, rng)
    truths, null = true_metrics(fitted.margins, cohort["truth"].to_numpy()), not design.separation
    table = performance_table(fitted.predictions)
    for row in table.itertuples():
        # A shuffle's chance link between label and gender would not recur in new speakers.
        truth = 0.5 if null and row.metric in ("uar", "auc") else truths[row.metric]
        yield Reading(row.metric, "overall", null, _rejects(row.p), truth, row.low, row.high)
    if design.gender_encoding:
        gaps = gap_table(fitted.predictions, "gender", permutations=PERMUTATIONS, seed=_seed(rng))
        found, works = any(gaps["p_holm"] < ALPHA), table["above_chance"][METRICS.index("uar")]
        yield Reading("any gap, after Holm", "gender", null, found, held_to_level=False)
        yield Reading("any gap, and UAR above chance", "gender", null, found and works)
    elif null and not design.visits:
        for row in performance_table(fitted.predictions.drop(columns="fold"))[2:].itertuples():
            method, bounds = f"{row.metric}, ignoring CV", (row.low, row.high)
            yield Reading(method, "overall", null, _rejects(row.p), 0.5, *bounds, False)


def rival_trial(rng: np.random.Generator, design: Design, rival: float) -> Iterator[Reading]:
    """Two models on the same speakers and folds. The second's features have separation `rival`."""
    cohort = draw_cohort(design, rng)
    folds = cross_validation(cohort, design, rng)
    a, b = (
        fit(cohort, *draw_features(cohort, each, rng), folds)
        for each in (design, replace(design, separation=rival))
    )
    uar_a, uar_b = (true_metrics(m.margins, cohort["truth"].to_numpy())["uar"] for m in (a, b))
    result, null = compare_uar(a.predictions, b.predictions), rival == design.separation
    bounds = (result.low, result.high)
    yield Reading("paired UAR", "two models", null, _rejects(result.p), uar_a - uar_b, *bounds)


def f1_trial(rng: np.random.Generator, design: Design, rival: float) -> Iterator[Reading]:
    """F1 on 35 held-out speakers, 12 positive, for two methods that share half of their noise."""
    truth = np.repeat([1, 0], [48, 92])
    gender = pd.Categorical(["male"] * len(truth))
    cohort = pd.DataFrame({"speaker": np.arange(len(truth)), "truth": truth, "gender": gender})
    split = holdouts(cohort, rng, splits=1, share=0.25)
    shared = rng.standard_normal((len(truth), design.features))
    fits = []
    for separation in (design.separation, rival):
        features, means = draw_features(cohort, replace(design, separation=separation), rng)
        fits.append(fit(cohort, means + (features - means + shared) / np.sqrt(2), means, split))
    a, b = (_true_f1(true_metrics(each.margins, truth), 12, 23) for each in fits)
    tables = [each.predictions[["speaker", "truth", "predicted"]] for each in fits]
    for row in f1_table(tables[0], draws=2000, seed=_seed(rng)).itertuples():
        yield Reading(row.metric, "one method", False, NAN, a[row.metric], row.low, row.high)
    for row in compare_f1(*tables, draws=2000, seed=_seed(rng)).itertuples():
        null, gap = rival == design.separation, a[row.metric] - b[row.metric]
        yield Reading(row.metric, "two methods", null, _rejects(row.p), gap, row.low, row.high)


def _true_f1(rates: dict[str, float], patients: int, controls: int) -> dict[str, float]:
    hits = np.array([patients * rates["sensitivity"], controls * rates["specificity"]])
    f1 = 2 * hits / (2 * hits + patients + controls - hits.sum())
    return {"f1_macro": f1.mean(), "f1_positive": f1[0], "f1_negative": f1[1]}


def association_trial(rng: np.random.Generator, design: Design) -> Iterator[Reading]:
    """A measurement that follows the label by `separation`, and the same cut into eight batches."""
    cohort = draw_cohort(design, rng)
    level = draw_features(cohort, replace(design, features=1), rng)[0][:, 0]
    edges = np.array([-np.inf, *np.linspace(-1.5, 1.5, 7), np.inf])
    batch = np.digitize(level, edges) - 1
    # The true UAR is that of the rule "guess the batch's commoner class", learnt on this cohort.
    controls, patients = (batch[cohort["truth"] == label] for label in (0, 1))
    seen = [np.bincount(rows, minlength=8) / len(rows) for rows in (controls, patients)]
    expected = [np.diff(ndtr(edges + sign * design.separation / 2)) for sign in (1, -1)]
    truths = {
        "auc": ndtr(design.separation / np.sqrt(2)),
        "uar": np.where(seen[1] > seen[0], expected[1], expected[0]).sum() / 2,
    }
    frame, null = cohort.assign(level=level, batch=pd.Categorical(batch)), not design.separation
    table = association_table(frame, ["level", "batch"], permutations=399, seed=_seed(rng))
    for row in table.itertuples():
        bounds = (row.low, row.high)
        yield Reading("association", row.kind, null, _rejects(row.p), truths[row.metric], *bounds)
