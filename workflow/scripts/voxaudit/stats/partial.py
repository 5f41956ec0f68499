"""Does a model follow a score beyond the confounds, and how much of its correlation is left?

It is the sibling of `adjusted`, which asks the same of a label.

The adjusted correlation is that of what the confounds leave of the score and of the estimate, and
the test is the generalised covariance measure. The effective number of speakers is their number
times the share of the score's variance that the confounds leave, and a verdict needs 20.

What is owed to the confounds is the fall in the correlation or in the estimates' slope on the
truth, whichever is less. People of one age differ less in their scores, which lowers even a clean
model's correlation, but not its slope.
"""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import t
from sklearn.tree import DecisionTreeRegressor

from voxaudit.stats.adjusted import CV_VARIANCE, LARGE_PART, confound_rows, verdict_of
from voxaudit.stats.agreement import Scores, fisher
from voxaudit.stats.bands import MARGIN, coarse_columns
from voxaudit.stats.folds import score_folds
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.overlap import is_numeric, own_terms, p_follows, pair_terms
from voxaudit.stats.verdicts import INSEPARABLE, MIN_TO_TELL, MIN_TO_TEST, WORKING

COLUMNS = [
    *("confound", "r", "adjusted_r", "low", "high", "n_effective", "p_beyond", "p_uses"),
    *("verdict", "n", "n_missing", "n_needed", "fall", "fall_low", "fall_high", "owed_high"),
    "too_coarse",
]
# An estimate that is a function of the confounds leaves only their misfit, which is tiny and can
# still go with the score. This much noise, in SDs of the estimates, is always allowed for.
NOISE = 0.2
TREE_FOLDS, TREE_LEAVES = 5, 12


def partial_table(
    frame: pd.DataFrame,
    confounds: pd.DataFrame,
    *,
    conditions: pd.DataFrame | None = None,
    best_of: int = 1,
) -> pd.DataFrame:
    """As `adjusted_table`, for a `frame` that is as for `agreement_table`.

    `r` is the correlation of the estimates with the truth, and `adjusted_r` is that of what the
    confounds leave of each.
    """
    rows = confound_rows(lambda each: partial_row(frame, each, best_of), confounds, conditions)
    return pd.DataFrame(rows, columns=[*COLUMNS, "kind"]).astype({"n_needed": "Int64"})


@dataclass(frozen=True)
class Left:
    """What some terms leave of the truth and of the estimates, each of which had an SD of one."""

    data: Scores
    truth: np.ndarray
    predicted: np.ndarray
    leverage: np.ndarray  # by speaker
    rank: int

    @classmethod
    def by(cls, terms: np.ndarray, data: Scores) -> "Left":
        root = np.sqrt(data.share)[:, None]
        both = np.c_[_standard(data.truth, data.share), _standard(data.predicted, data.share)]
        basis = orth(root * terms, rcond=1e-8)
        left = both - basis @ (basis.T @ (root * both)) / root
        leverage = np.bincount(data.speaker, (basis**2).sum(axis=1)).clip(max=0.9)
        return cls(data, left[:, 0], left[:, 1], leverage, basis.shape[1])

    def mean(self, values: np.ndarray) -> float:
        return float(np.average(values, weights=self.data.share))

    def pulls(self, values: np.ndarray) -> np.ndarray:
        """Each speaker's on the mean of `values`, larger for one who drew the fit to themselves."""
        sums = np.bincount(self.data.speaker, self.data.share * values)
        return sums / self.data.speakers / (1 - self.leverage)

    @property
    def covariance(self) -> float:
        return self.mean(self.truth * self.predicted)

    @property
    def spreads(self) -> np.ndarray:
        return np.sqrt([self.mean(self.truth**2), self.mean(self.predicted**2)])

    def correlation(self) -> tuple[float, np.ndarray]:
        """With each speaker's pull on it."""
        if self.spreads.min() < 1e-6:
            return 0.0, np.zeros(self.data.speakers)
        x, y = self.truth / self.spreads[0], self.predicted / self.spreads[1]
        r = self.mean(x * y)
        return r, self.pulls(x * y - r * (x**2 + y**2) / 2)

    def slope(self) -> tuple[float, np.ndarray]:
        """Of the estimates on the truth, with each speaker's pull on it."""
        variance = self.spreads[0] ** 2
        slope = self.covariance / variance
        return slope, self.pulls(self.truth * (self.predicted - slope * self.truth) / variance)


def _standard(values: np.ndarray, share: np.ndarray) -> np.ndarray:
    centred = values - np.average(values, weights=share)
    return (
        centred / np.sqrt(np.average(centred**2, weights=share)) if np.ptp(values) else 0 * values
    )


def partial_row(frame: pd.DataFrame, confounds: pd.DataFrame, best_of: int = 1) -> dict:
    """For these confounds together. What cannot be computed is absent."""
    everyone, known = Scores.from_frame(frame), confounds.notna().all(axis=1).to_numpy()
    data, confounds = everyone.rows(known), confounds[known]
    row: dict[str, Any] = {"n": data.speakers, "n_missing": everyone.speakers - data.speakers}
    row |= {"n_effective": 0.0, "verdict": INSEPARABLE}
    if data.speakers < MIN_TO_TEST or not np.ptp(data.truth):
        return row

    terms = confound_terms(data, confounds)
    plain, left = Left.by(terms[:, :1], data), Left.by(terms, data)
    row["r"], raw_pulls = plain.correlation()
    row["p_uses"] = p_follows(data.predicted, terms, _truth_terms(data), data.speaker)
    # Where the confounds all but fix the score, few speakers differ in it alone.
    row["n_effective"] = size = data.speakers * left.spreads[0] ** 2
    if min(size, freedom := data.speakers - left.rank - 1) < 2:
        return row

    value, pulls = left.correlation()
    widened = np.sqrt(CV_VARIANCE if data.cross_validated else 1.0)
    # On Fisher's scale. The variance that is seen in few speakers can be far too small.
    error = widened * max(np.linalg.norm(pulls) / max(1 - value**2, 1e-9), freedom**-0.5)
    z = _beyond(left) / widened
    coarse = {name: _hidden_in_bands(left, confounds[name]) for name in coarse_columns(confounds)}
    hidden = sum(coarse.values())

    def p_beyond(chance: float) -> float:
        """The covariance test and the interval must both pass, so that they never disagree."""
        weaker = min(z, (fisher(value) - fisher(chance)) / error)
        return min(1.0, best_of * float(t.sf(weaker, freedom)))

    reach = t.isf(ALPHA / 2, freedom)
    fall, doubt = row["r"] - value, reach * float(np.linalg.norm(raw_pulls - pulls))
    row |= {"adjusted_r": value, "p_beyond": p_beyond(hidden), "fall": fall}
    row |= {"fall_low": fall - doubt, "fall_high": fall + doubt + hidden}
    # Speakers who are alike in age differ less in their scores, which lowers even a clean model's
    # correlation. It leaves that model's slope on the truth as it was.
    (raw_slope, raw_lean), (slope, lean) = plain.slope(), left.slope()
    lost_slope = raw_slope - slope + reach * float(np.linalg.norm(raw_lean - lean))
    row["owed_high"] = hidden + min(fall + doubt, lost_slope)

    if min(size, freedom) < MIN_TO_TELL:
        row["n_needed"] = ceil(data.speakers * MIN_TO_TELL / min(size, freedom))
    else:
        owes_little = row["owed_high"] < LARGE_PART * row["r"]
        row |= verdict_of(row["p_beyond"], p_beyond(0), owes_little, coarse)
    low = np.tanh(fisher(value) - t.isf(ALPHA / 2 / best_of, freedom) * error) - hidden
    # An interval holds every value that has not been ruled out.
    row["low"] = max(-1.0, low if row["verdict"] in WORKING else min(low, 0.0))
    return row | {"high": float(np.tanh(fisher(value) + reach * error))}


def confound_terms(data: Scores, confounds: pd.DataFrame) -> np.ndarray:
    """A column of ones and each confound's own terms, and any others that are shown to matter.

    Those are of pairs of confounds, and of a tree, which follows the steps that a spline cannot.
    """
    own = own_terms(confounds, data.share)
    if confounds.empty:
        return own
    sides, pairs = (data.truth, data.predicted), pair_terms(confounds, data.share)
    level = ALPHA / (len(pairs) + len(sides))
    kept = [p for p in pairs if min(p_follows(v, p, own, data.speaker) for v in sides) < level]
    for values in sides:
        tree = _by_tree(values, data, confounds)
        # A tree that finds nothing new runs against the speakers that it was not grown on.
        helps = Left.by(own, Scores(data.speaker, values, tree[:, 0], False)).covariance > 0
        kept += [tree] * (helps and p_follows(values, tree, own, data.speaker) < level)
    return np.hstack([own, *kept])


def _by_tree(values: np.ndarray, data: Scores, confounds: pd.DataFrame) -> np.ndarray:
    """Guesses at `values` from the confounds, by trees that were grown on other speakers."""
    parts = [each if is_numeric(each) else pd.get_dummies(each) for _, each in confounds.items()]
    given, guesses = pd.concat(parts, axis=1).to_numpy(dtype=float), np.zeros((len(values), 1))
    least = min(0.5, MIN_TO_TEST / data.speakers)
    tree = DecisionTreeRegressor(
        max_leaf_nodes=TREE_LEAVES, min_weight_fraction_leaf=least, random_state=0
    )
    for _, _, train, test in score_folds(data.speaker, values, folds=TREE_FOLDS, repeats=1):
        tree.fit(given[train], values[train], sample_weight=data.share[train])
        guesses[test, 0] = tree.predict(given[test])
    return _standard(guesses[:, 0], data.share)[:, None]


def _truth_terms(data: Scores) -> np.ndarray:
    return own_terms(pd.DataFrame({"truth": data.truth}), data.share)


def _beyond(left: Left) -> float:
    """The generalised covariance measure (Shah and Peters, 2020), as a z."""
    seen = left.pulls(left.truth * left.predicted - left.covariance)
    allowed = (NOISE * left.spreads[0]) ** 2 / left.data.speakers
    return left.covariance / float(np.sqrt(seen @ seen + allowed))


def _hidden_in_bands(left: Left, bands: pd.Series) -> float:
    """The correlation that a model could draw from within the bands, if it follows them."""
    data, band = left.data, pd.factorize(bands)[0]
    members = np.eye(band.max() + 1)[band]
    if not band.any() or left.spreads.min() < 1e-6:
        return 0.0
    if p_follows(data.predicted, members, _truth_terms(data), data.speaker) >= ALPHA:
        return 0.0
    between = Left.by(np.ones((len(band), 1)), data).covariance - Left.by(members, data).covariance
    # Of the variance of the number that was cut, about this share lies within its bands.
    within = float(((data.share @ members / data.speakers) ** 3).sum())
    return min(1.0, max(0.0, MARGIN * between * within / (1 - within) / left.spreads.prod()))
