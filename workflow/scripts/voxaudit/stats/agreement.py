"""How closely a model's estimates agree with a true score. Each speaker counts once.

A measure is a function of `truth`, `predicted` and a matrix of weights, and gives a value for each
row of that. So one call gives both the estimate and its jackknife over speakers.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import t

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import CV_DESIGN_EFFECT
from voxaudit.stats.permutation import holm
from voxaudit.stats.predictions import column, speaker_codes
from voxaudit.stats.verdicts import MIN_TO_TEST

COLUMNS = ["metric", "value", "low", "high", "n"]
# Past this many speakers, the jackknife leaves several out at a time.
MOST_PARTS = 200
# A few large errors make up much of a mean error, and a small sample tends to miss them. So the
# jackknife's variance of one is multiplied by the first, or in cross-validation by the second.
ERROR_VARIANCE, CV_ERROR_VARIANCE = 1.25, 1.6
NEAR_ONE = 1 - 1e-12


@dataclass(frozen=True)
class Scores:
    """One entry a row. `speaker` numbers the speakers from 0, in the order of their IDs."""

    speaker: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray
    cross_validated: bool

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Scores":
        """Read `truth` and `predicted`, and `speaker` and `fold` if present."""
        speaker = speaker_codes(frame)
        if "speaker" in frame:
            speaker = pd.factorize(frame["speaker"].astype(str), sort=True)[0]
        return cls(speaker, _numbers(frame, "truth"), _numbers(frame, "predicted"), "fold" in frame)

    def rows(self, chosen: np.ndarray) -> "Scores":
        speaker = np.unique(self.speaker[chosen], return_inverse=True)[1]
        return Scores(speaker, self.truth[chosen], self.predicted[chosen], self.cross_validated)

    @cached_property
    def speakers(self) -> int:
        return len(np.unique(self.speaker))

    @cached_property
    def share(self) -> np.ndarray:
        return equal_shares(self.speaker)

    @cached_property
    def weights(self) -> np.ndarray:
        """Everyone's, and then those with each speaker left out. Each row sums to one."""
        parts = min(self.speakers, MOST_PARTS)
        kept = self.speaker % parts != np.arange(-1, parts if parts > 1 else 0)[:, None]
        return kept * self.share / (kept @ self.share)[:, None]


def equal_shares(speakers: np.ndarray) -> np.ndarray:
    """Each row's share of its speaker's rows."""
    speaker = np.unique(speakers, return_inverse=True)[1]
    return 1 / np.bincount(speaker)[speaker]


def _numbers(frame: pd.DataFrame, name: str) -> np.ndarray:
    values = pd.to_numeric(column(frame, name), errors="coerce").to_numpy(dtype=float)
    if not np.isfinite(values).all():
        raise UnusableTable(f"Column {name!r} has a cell that is empty or not a number.")
    return values


def _moments(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """The two variances and the covariance."""
    x, y = (values - (weights * values).sum(axis=1, keepdims=True) for values in (a, b))
    # What rounding leaves of a constant is no variation.
    x, y = (d * (np.ptp(values, axis=-1, keepdims=True) > 0) for d, values in ((x, a), (y, b)))
    return [(weights * product).sum(axis=1) for product in (x * x, y * y, x * y)]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.divide(above, below, out=np.zeros(len(above)), where=below > 1e-300)


def pearson(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """It is 0 where either does not vary."""
    first, second, both = _moments(truth, predicted, weights)
    return _ratio(both, np.sqrt(first * second))


def ccc(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Lin's concordance: the correlation, lowered for any difference in mean or spread."""
    first, second, both = _moments(truth, predicted, weights)
    return _ratio(2 * both, first + second + bias(truth, predicted, weights) ** 2)


def spearman(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The correlation of ranks. Ties share their mean rank."""

    def ranks(values: np.ndarray) -> np.ndarray:
        level = np.unique(values, return_inverse=True)[1]
        mass = np.stack([np.bincount(level, row) for row in weights])
        return (mass.cumsum(axis=1) - mass / 2)[:, level]

    return pearson(ranks(truth), ranks(predicted), weights)


def rmse(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.sqrt(weights @ (predicted - truth) ** 2)


def mae(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return weights @ np.abs(predicted - truth)


def bias(truth: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Above zero, the estimates are too high."""
    return weights @ (predicted - truth)


def fisher(r: np.ndarray | float) -> np.ndarray:
    return np.arctanh(np.clip(r, -NEAR_ONE, NEAR_ONE))


class Scale(NamedTuple):
    """One on which a measure's errors are about normal."""

    to: Callable[[np.ndarray], np.ndarray]
    back: Callable[[np.ndarray], np.ndarray]
    variances: tuple[float, float]  # the jackknife's factor in a test set, and in cross-validation


CORRELATION = Scale(fisher, np.tanh, (1.0, CV_DESIGN_EFFECT))
SIZE = Scale(
    lambda value: np.log(np.maximum(value, 1e-300)), np.exp, (ERROR_VARIANCE, CV_ERROR_VARIANCE)
)
PLAIN = Scale(np.asarray, np.asarray, (ERROR_VARIANCE, CV_ERROR_VARIANCE))
MEASURES = {
    "ccc": (ccc, CORRELATION),
    "rmse": (rmse, SIZE),
    "mae": (mae, SIZE),
    "spearman": (spearman, CORRELATION),
    "r": (pearson, CORRELATION),
    "bias": (bias, PLAIN),
}
HEADLINE = ("ccc", "rmse", "mae", "spearman")


def jackknifed(values: np.ndarray, scale: Scale, cross_validated: bool) -> dict[str, float]:
    """`values` are for `Scores.weights`. `p` is two-sided, against zero on the scale."""
    found = {"value": float(values[0]), "low": np.nan, "high": np.nan, "p": np.nan}
    centre, left_out = scale.to(values[0]), scale.to(values[1:])
    if (parts := len(left_out)) < MIN_TO_TEST:
        return found
    variance = (parts - 1) * left_out.var() * scale.variances[cross_validated]
    reach = t.isf(ALPHA / 2, parts - 1) * np.sqrt(variance)
    low, high = scale.back(centre + np.array([-reach, reach]))
    p = 2 * t.sf(abs(centre) / (np.sqrt(variance) + 1e-12), parts - 1)
    return found | {"low": float(low), "high": float(high), "p": float(p)}


def measured(data: Scores, metric: str) -> dict[str, float]:
    measure, scale = MEASURES[metric]
    values = measure(data.truth, data.predicted, data.weights)
    return jackknifed(values, scale, data.cross_validated)


def agreement_table(frame: pd.DataFrame, metrics: tuple[str, ...] = HEADLINE) -> pd.DataFrame:
    """A row for each metric, with its 95% interval over the `n` speakers.

    `frame` has the numbers `truth` and `predicted`, and optionally `speaker` (without it each row
    is a speaker). Cross-validated predictions also have `fold`.
    """
    data = Scores.from_frame(frame)
    rows = [{"metric": name, **measured(data, name), "n": data.speakers} for name in metrics]
    return pd.DataFrame(rows, columns=COLUMNS)


def differences(data: Scores, other: np.ndarray, metrics: tuple[str, ...]) -> pd.DataFrame:
    """Each metric `after`, for `data`, less the same `before`, for `other` estimates of it."""
    rows = []
    for name in metrics:
        measure, scale = MEASURES[name]
        after, before = (measure(data.truth, p, data.weights) for p in (data.predicted, other))
        paired = PLAIN._replace(variances=scale.variances)
        found = jackknifed(after - before, paired, data.cross_validated)
        row = {"metric": name, "n": data.speakers, "before": before[0], "after": after[0]}
        rows.append(row | {"change": found.pop("value"), **found})
    return pd.DataFrame(rows)


def perturbation_table(before: pd.DataFrame, afters: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each metric's paired change. The frames have the same rows. Holm's correction covers all."""
    old = Scores.from_frame(before).predicted
    parts = {
        name: differences(Scores.from_frame(after), old, (*HEADLINE, "bias"))
        for name, after in afters.items()
    }
    table = pd.concat(parts, names=["perturbation"]).reset_index("perturbation")
    return table.assign(p_holm=holm(table["p"].to_numpy(float))).reset_index(drop=True)
