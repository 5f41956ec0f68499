"""Intervals for an estimate or a difference, and what a cohort could detect.

A rate has Wilson's interval. AUC has Wilson's at the larger of DeLong's and Hanley and McNeil's
variances.
"""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri
from statsmodels.stats.proportion import proportion_confint

from voxaudit.stats.estimates import Estimate

ALPHA = 0.05
POWER = 0.8
# The largest z that is searched for, which puts the smallest p-value near 1e-15.
MAX_Z = 8.0


def interval(
    estimate: Estimate, minus: Estimate | None = None, alpha: float = ALPHA
) -> tuple[float, float]:
    """The interval for `estimate`, or for `estimate` − `minus`; NaN if either is undefined.

    Wilson intervals are combined by recovering their variances (MOVER). For two independent
    rates that is Newcombe's interval. Speakers that the parts share add their correlation.
    """
    sides = [(estimate, 1)] if minus is None else [(estimate, 1), (minus, -1)]
    if not all(side.parts for side, _ in sides):
        return np.nan, np.nan
    parts = [part for side, _ in sides for part in side.parts]
    weights = np.array([sign / len(side.parts) for side, sign in sides for _ in side.parts])
    values = np.array([part.value for part in parts])
    n = np.array([part.n for part in parts])
    # At the limit of an average of k rates, each has moved only 1/√k of the way to its own limit.
    # Its variance is recovered there as well, and the larger is used: MOVER alone is too short.
    reach = np.sqrt([np.ones(len(parts)), np.abs(weights)])
    alphas = 2 * ndtr(ndtri(alpha / 2) * reach)
    low, high = proportion_confint(values * n, n, alphas, method="wilson")
    below, above = ((values - low) / reach).max(axis=0), ((high - values) / reach).max(axis=0)

    influence = np.stack([part.influence for part in parts])
    # Two pseudo-speakers who toss a coin keep a perfect correlation from giving no width.
    covariance = influence @ influence.T + np.diag(0.5 / n**2)
    spread = np.sqrt(np.diag(covariance))
    correlation = covariance / np.outer(spread, spread)

    down = weights * np.where(weights > 0, below, above)
    up = weights * np.where(weights > 0, above, below)
    centre = weights @ values
    return (
        float(max(centre - np.sqrt(down @ correlation @ down), -1)),
        float(min(centre + np.sqrt(up @ correlation @ up), 1)),
    )


def p_above(null: float, estimate: Estimate, minus: Estimate | None = None) -> float:
    """The smallest alpha whose two-sided interval lies wholly above `null`; 1 if none does."""

    def margin(z: float) -> float:
        return interval(estimate, minus, 2 * ndtr(-z))[0] - null

    at_estimate = margin(0)
    if np.isnan(at_estimate):
        return np.nan
    if at_estimate <= 1e-12:
        return 1.0
    z = MAX_Z if margin(MAX_Z) > 0 else brentq(margin, 0, MAX_Z, xtol=1e-6)
    return float(2 * ndtr(-z))


def p_different(a: Estimate, b: Estimate) -> float:
    """The smallest alpha whose interval for `a` − `b` excludes zero."""
    return p_above(0, a, b) if a.value >= b.value else p_above(0, b, a)


def speakers_needed(a: Estimate, b: Estimate, gap: float, alpha: float = ALPHA) -> float:
    """The speakers of a class, in each group, with which a `gap` is found 80% of the time.

    It is the count for a rate, placed around the groups' pooled value. UAR and AUC need no more.
    """
    parts = [part for side in (a, b) for part in side.parts]
    # Drawn towards a half: a few speakers who are all right would promise too much.
    pooled = (sum(p.value * p.n for p in parts) + 2) / (sum(p.n for p in parts) + 4)
    better = np.clip(pooled + gap / 2, gap, 1)
    distance = 2 * (np.arcsin(np.sqrt(better)) - np.arcsin(np.sqrt(better - gap)))
    return float(np.ceil(2 * ((ndtri(1 - alpha / 2) + ndtri(POWER)) / distance) ** 2))


def detectable_gap(a: Estimate, b: Estimate, alpha: float = ALPHA) -> float:
    """The smallest true gap that a test at `alpha` would find 80% of the time.

    The two groups are placed around their pooled value on the arcsine scale, with the smaller
    group the worse. 1 means that no gap could be found.
    """
    if not (a.parts and b.parts):
        return np.nan
    sizes = [len(side.parts) ** 2 / sum(1 / part.n for part in side.parts) for side in (a, b)]
    pooled = np.clip(np.average([a.value, b.value], weights=sizes), 0, 1)
    distance = (ndtri(1 - alpha / 2) + ndtri(POWER)) * np.sqrt(1 / sizes[0] + 1 / sizes[1])
    if distance >= np.pi:
        return 1.0
    better = 2 * np.arcsin(np.sqrt(pooled)) + distance * min(sizes) / sum(sizes)
    better = np.clip(better, distance, np.pi)
    return float(np.sin(better / 2) ** 2 - np.sin((better - distance) / 2) ** 2)
