"""The permutation test for a gap, and Holm's correction.

With one row a speaker, a gap in sensitivity or specificity gets Fisher's exact test. For AUC, the
values permuted are each speaker's DeLong placement within their own group. A p-value under 0.01 is
measured again with 100,000 permutations, or 100 for each test in the family if that is more. The
test and the interval can disagree near the boundary, and the test then decides.
"""

from math import ceil, sqrt

import numpy as np

from voxaudit.stats.estimates import Estimate, Sample
from voxaudit.stats.intervals import ALPHA, p_different

PERMUTATIONS = 10_000
# A tail that holds fewer draws than this is measured again with more.
ENOUGH_IN_TAIL = 10
# Each group's variance borrows this many speakers from the pooled one, so it is never zero.
BORROWED = 2
SMALL_GROUP = 30


def gap_p_value(
    a: Estimate,
    b: Estimate,
    speakers: int,
    *,
    family_size: int = 1,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> float:
    """Twice the smaller tail of the studentised gap, with group labels permuted within class.

    A small p-value is refined until Holm's strictest step over `family_size` tests can reject.

    Speakers are not exchangeable if they differ in their number of rows, or are in two classes or
    groups. Studentising, with the observed gap's standard error clustered by speaker, mends that
    only in large groups, so the p-value is then also held to at least the interval's own. So it is
    for a small group with several rows each, whose speakers may be all right or all wrong where
    the other group's are each right in part.
    """
    classes = list(zip(a.samples, b.samples, strict=True))
    observed = _observed(classes, speakers)
    rng = np.random.default_rng(seed)
    for draws in (permutations, max(10 * permutations, 5 * family_size / ALPHA)):
        permuted = _permuted(classes, ceil(sqrt(draws)), rng)
        permuted[0, 0] = observed
        tail = min((permuted >= observed - 1e-9).sum(), (permuted <= observed + 1e-9).sum())
        if tail >= max(ENOUGH_IN_TAIL, 0.005 * permuted.size):
            break
    p = min(1.0, 2 * int(tail) / permuted.size)
    return p if _exchangeable(classes) else max(p, p_different(a, b))


def holm(p: np.ndarray) -> np.ndarray:
    """Holm-adjusted p-values. A NaN is a test not made: it stays NaN and is not counted."""
    adjusted = np.full(len(p), np.nan)
    # statsmodels gives the same, but collects garbage in each call, which takes up to 0.3 s.
    rising = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted[rising] = np.maximum.accumulate(p[rising] * np.arange(len(rising), 0, -1)).clip(max=1)
    return adjusted


def _exchangeable(classes: list[tuple[Sample, Sample]]) -> bool:
    speakers = np.concatenate([sample.speakers for pair in classes for sample in pair])
    same_rows = all(np.ptp(np.concatenate([a.rows, b.rows])) == 0 for a, b in classes)
    small = any(len(s) < SMALL_GROUP and s.rows.max() > 1 for pair in classes for s in pair)
    return same_rows and not small and len(np.unique(speakers)) == len(speakers)


def _borrowed_squares(a: Sample, b: Sample) -> float:
    return BORROWED * float(np.concatenate([a.values, b.values]).var()) + 1e-9


def _observed(classes: list[tuple[Sample, Sample]], speakers: int) -> float:
    gap = sum(a.values.mean() - b.values.mean() for a, b in classes)
    influence = np.sum([a.influence(speakers) - b.influence(speakers) for a, b in classes], axis=0)
    borrowed = sum(_borrowed_squares(a, b) * (len(a) ** -2 + len(b) ** -2) for a, b in classes)
    return float(gap / np.sqrt(influence @ influence + borrowed))


def _permuted(
    classes: list[tuple[Sample, Sample]], side: int, rng: np.random.Generator
) -> np.ndarray:
    """The statistic for each of `side` shuffles of the labels with each of `side` of the values.

    A matrix product turns 2 × side shuffles into side² pairwise independent permutations. Entry
    [0, 0] is unshuffled; rows and columns are exchangeable, so its rank is an exact p-value.
    """
    gap, variance = np.zeros((2, side, side))
    for a, b in classes:
        # Sorted, so that the p-value does not depend on the order of the table's rows.
        values = np.concatenate([np.sort(a.values), np.sort(b.values)])
        values -= values.mean()
        in_a = _shuffles((np.arange(len(values)) < len(a)).astype(float), side, rng)
        shuffled = _shuffles(values, side, rng).T
        total_a, squares_a = in_a @ shuffled, in_a @ shuffled**2
        gap += total_a * (1 / len(a) + 1 / len(b))
        borrowed = _borrowed_squares(a, b)
        for n, squares in ((len(a), squares_a), (len(b), values @ values - squares_a)):
            variance += (squares - total_a**2 / n + borrowed) / n**2
    return gap / np.sqrt(variance)


def _shuffles(values: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    rows = np.tile(values, (count, 1))
    rng.permuted(rows[1:], axis=1, out=rows[1:])
    return rows
