"""Weights under which two groups of speakers are alike in some confounds.

A speaker's propensity is their chance of being in the first group, given the confounds. Their
overlap weight is the chance of being in the other group than their own (Li, Morgan and Zaslavsky,
2018), so those count most who could have been in either.

The propensity is a mildly penalised logistic regression. It has a natural spline for each number,
with 3 to 8 degrees of freedom as the cohort grows, a term for each category, and pairwise
interactions: the three strongest, and any other that a score test finds. A site that has one class
only gets no weight.
"""

from dataclasses import dataclass
from itertools import combinations, compress

import numpy as np
import pandas as pd
from scipy.interpolate import CubicSpline
from scipy.linalg import orth
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.groups import MAX_GROUPS
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.risk import speaker_shares

# Prior SDs, in log-odds, of a confound's own terms and of those of a pair. They keep the fit
# finite where a confound separates the groups.
MAIN_SD, PAIR_SD = 5.0, 1.5
# A level with fewer speakers gets its own term, and none in pairs.
MIN_FOR_PAIRS = 10
# With more pairs than this, the fit would tell the groups apart by chance, and leave few alike.
PAIRS_ALWAYS_KEPT = 3


@dataclass(frozen=True)
class Overlap:
    """One entry a row. `share` divides a weight of 1 among a speaker's rows in a group."""

    speaker: np.ndarray
    target: np.ndarray
    share: np.ndarray
    terms: np.ndarray
    propensity: np.ndarray

    @property
    def weight(self) -> np.ndarray:
        return self.share * np.abs(self.target - self.propensity)

    @property
    def information(self) -> np.ndarray:
        return self.share * self.propensity * (1 - self.propensity)

    def size(self, group: bool) -> float:
        """A group's effective number of speakers, by Kish's formula.

        Where the groups do not overlap at all, the weights are equally tiny, and Kish's size would
        be the whole group. So it is also held to twice what their sum is worth.
        """
        own = self.target == group
        weights = np.bincount(self.speaker[own], self.weight[own])
        if not weights.any():
            return 0.0
        unconfounded = self.share[~own].sum() / self.share.sum()
        return min(weights.sum() ** 2 / (weights @ weights), 2 * weights.sum() / unconfounded)

    def curvature(self, penalty: float = 1.0) -> np.ndarray:
        """Of the penalised log-likelihood. The first term is the intercept."""
        ridge = np.diag(np.r_[1e-9, np.full(self.terms.shape[1] - 1, penalty)])
        return (self.terms.T * self.information) @ self.terms + ridge

    def refitted(self, pull: np.ndarray) -> np.ndarray:
        """Rows' pulls on a weighted mean, plus their pulls through the fit of the weights."""
        slope = (pull * (1 - self.target - self.propensity)) @ self.terms
        through_fit = self.terms @ np.linalg.solve(self.curvature(), slope)
        return pull + through_fit * self.share * (self.target - self.propensity)


def fit_overlap(target: np.ndarray, speaker: np.ndarray, confounds: pd.DataFrame) -> Overlap:
    """`target` is true for the first group. `confounds` has no missing value."""
    share, mixed = speaker_shares(speaker, target), _in_mixed_levels(target, confounds)

    def fitted(terms: np.ndarray) -> Overlap:
        propensity = target.astype(float)
        slope = (share * (target - 0.5))[mixed] @ terms[mixed]
        if np.allclose(slope, 0):  # as for exact pairs, where the solver has no step to take
            propensity[mixed] = 0.5
        else:
            model = LogisticRegression(solver="newton-cholesky", tol=1e-8, max_iter=200)
            model.fit(terms[mixed], target[mixed], sample_weight=share[mixed])
            propensity[mixed] = model.predict_proba(terms[mixed])[:, 1]
        return Overlap(speaker, target, share, terms, propensity)

    own, pairs = own_terms(confounds, share), pair_terms(confounds, share)
    if len(pairs) > PAIRS_ALWAYS_KEPT:
        pairs = _telling_pairs(fitted(own), pairs)
    return fitted(np.hstack([own, *pairs]))


def own_terms(confounds: pd.DataFrame, share: np.ndarray) -> np.ndarray:
    """A column of ones, and each confound's terms times their prior SD."""
    terms = [MAIN_SD * _terms(values, share) for _, values in confounds.items()]
    return np.hstack([np.ones((len(share), 1)), *terms])


def pair_terms(confounds: pd.DataFrame, share: np.ndarray) -> list[np.ndarray]:
    """For each pair of confounds, the products of their terms times a prior SD."""
    common = [_terms(values, share, MIN_FOR_PAIRS) for _, values in confounds.items()]
    pairs = [(a[:, :, None] * b[:, None]).reshape(len(a), -1) for a, b in combinations(common, 2)]
    return [PAIR_SD * terms for terms in pairs if terms.size]


def _terms(values: pd.Series, share: np.ndarray, fewest: int = 0) -> np.ndarray:
    if is_numeric(values):
        return _spline(values.to_numpy(dtype=float), share.sum())
    if (count := values.nunique()) > MAX_GROUPS:
        raise UnusableTable(
            f"Confound {values.name!r} has {count} different values: "
            f"merge them into {MAX_GROUPS} or fewer."
        )
    levels = pd.get_dummies(values).to_numpy(dtype=float)
    return (levels - levels.mean(axis=0))[:, share @ levels >= fewest]


def _telling_pairs(plain: Overlap, pairs: list[np.ndarray]) -> list[np.ndarray]:
    """The pairs that add most to a fit without any, and all that a score test shows to add."""
    root = np.sqrt(plain.information)
    misfit = plain.share * (plain.target - plain.propensity) / np.maximum(root, 1e-12)
    known, p = orth(root[:, None] * plain.terms, rcond=1e-8), []
    for terms in pairs:
        weighted = root[:, None] * terms
        basis, spread, _ = np.linalg.svd(weighted - known @ (known.T @ weighted), False)
        new = basis[:, spread > 1e-6]
        p.append(chi2.sf(((misfit @ new) ** 2).sum(), new.shape[1]) if new.size else 1.0)
    kept = np.array(p) < ALPHA / len(pairs)
    kept[np.argsort(p, kind="stable")[:PAIRS_ALWAYS_KEPT]] = True
    return list(compress(pairs, kept))


def p_follows(
    values: np.ndarray, column: np.ndarray, given: np.ndarray, speaker: np.ndarray
) -> float:
    """Whether `values` vary with a column's terms, beyond the `given` ones.

    It is a score test in which each speaker counts once, and needs no equal variances.
    """
    root = np.sqrt(1 / np.bincount(speaker)[speaker])[:, None]
    known, both = orth(root * given, rcond=1e-8), root * np.c_[values, column]
    left = both - known @ (known.T @ both)
    scores = pd.DataFrame(left[:, :1] * left[:, 1:]).groupby(speaker).sum().to_numpy()
    basis, spread, _ = np.linalg.svd(scores, full_matrices=False)
    new = basis[:, spread > 1e-8 * np.abs(both[:, 0]).max() * np.abs(both).max()]
    freedom = max(0.0, 1 - known.shape[1] / len(scores))
    return float(chi2.sf(freedom * (new.sum(axis=0) ** 2).sum(), new.shape[1])) if new.size else 1.0


def is_numeric(values: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)


def _spline(values: np.ndarray, speakers: float) -> np.ndarray:
    """A natural cubic spline, as uncorrelated columns of unit variance.

    It gets more knots in a larger cohort, where a smaller misfit would pass for an effect.
    """
    freedom = int(np.clip(round(speakers**0.25), 3, 8))
    distinct = np.unique(values)
    knots = np.unique(np.quantile(values, np.linspace(0, 1, freedom + 1)))
    if len(knots) <= freedom:  # many ties
        knots = np.quantile(distinct, np.linspace(0, 1, min(freedom + 1, len(distinct))))
    if len(knots) < 2:
        return np.empty((len(values), 0))
    curves = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(values)
    return orth(curves - curves.mean(axis=0), rcond=1e-8) * np.sqrt(len(values))


def _in_mixed_levels(target: np.ndarray, confounds: pd.DataFrame) -> np.ndarray:
    """A site with patients only, say, has nobody to compare them with, and so no weight."""
    levels = [pd.factorize(values)[0] for _, values in confounds.items() if not is_numeric(values)]
    kept, count = np.ones(len(target), dtype=bool), -1
    while kept.sum() != count:
        count = kept.sum()
        for level in [np.zeros(len(target), dtype=int), *levels]:
            kept &= np.isin(level, np.intersect1d(level[kept & target], level[kept & ~target]))
    return kept
