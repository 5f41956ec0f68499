"""Before and after a mitigation, on the same speakers: what changed, and whether a gap narrowed.

A gap that was found is `narrowed` if it is significantly smaller, `reversed` if it has changed sign
and is not shown to be smaller, and otherwise `not shown`. Any gap is `widened` if it is
significantly larger. The worst rate is the lowest sensitivity or specificity that rests on five or
more speakers.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.estimates import Estimate, estimate_metrics
from voxaudit.stats.groups import group_rows
from voxaudit.stats.intervals import ALPHA, interval, p_different
from voxaudit.stats.performance import allow_for_design
from voxaudit.stats.permutation import holm
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.verdicts import FOUND, MIN_TO_TEST, NOT_SHOWN, TOO_FEW

NO_GAP, NARROWED, WIDENED = "none detected before", "narrowed", "widened"
LOWER, REVERSED = "lower", "reversed"
PAIR = ["metric", "group_a", "group_b"]
COLUMNS = ["quantity", *PAIR, "before", "after", "change", "low", "high", "p", "p_mirrored"]

# An estimate before, and the same after.
Both = tuple[Estimate, Estimate]


def change_table(
    before: pd.DataFrame, afters: Mapping[str, pd.DataFrame], attribute: str, gaps: pd.DataFrame
) -> pd.DataFrame:
    """For each method in `afters`: rows for `uar`, the `worst_rate` and each `gap`.

    The frames are as for `gap_table`, with the same rows in the same order, and `gaps` is that
    table for `before`. A gap counts as narrowed only if it was found there: a chance gap shrinks
    under any refit. One that changes sign must also be shown not to mirror itself. Holm's
    correction covers all the methods' changes in gaps, and apart from those their changes in UAR.
    """
    parts = {
        method: pd.DataFrame(_rows(before, after, attribute), columns=COLUMNS)
        for method, after in afters.items()
    }
    table = pd.concat(parts, names=["method"]).reset_index("method").reset_index(drop=True)
    table["p_holm"] = table.groupby("quantity")["p"].transform(lambda p: holm(p.to_numpy(float)))

    earlier = gaps[gaps["attribute"] == attribute].set_index(PAIR)["verdict"]
    had_gap, too_few = (
        table.set_index(PAIR).index.isin(earlier.index[earlier == verdict])
        for verdict in (FOUND, TOO_FEW)
    )
    changed, gap = table["p_holm"] < ALPHA, table["quantity"] == "gap"
    # Rounding must neither turn a closed gap round nor order two gaps of one size.
    was, now = (table[side].astype(float).round(12) for side in ("before", "after"))
    smaller, flipped = now.abs() < was.abs(), was * now < 0
    mirrored = flipped & ~(table.pop("p_mirrored") < ALPHA)
    verdicts = {
        REVERSED: gap & changed & had_gap & (mirrored | (flipped & ~smaller)),
        WIDENED: gap & changed & ~smaller & ~mirrored,
        TOO_FEW: gap & too_few,
        NO_GAP: gap & ~had_gap,
        NARROWED: gap & changed,
        NOT_SHOWN: gap,
        LOWER: changed & (table["change"] < 0),
    }
    return table.assign(verdict=np.select(list(verdicts.values()), list(verdicts), ""))


def same_rows(before: pd.DataFrame, after: pd.DataFrame) -> tuple[Predictions, Predictions]:
    old, new = map(Predictions.from_frame, (before, after))
    if not (np.array_equal(old.speaker, new.speaker) and np.array_equal(old.truth, new.truth)):
        raise UnusableTable("Before and after must hold the same rows in the same order.")
    return old, new


def _rows(before: pd.DataFrame, after: pd.DataFrame, attribute: str) -> Iterator[tuple]:
    old, new = same_rows(before, after)

    def both(rows: np.ndarray | None) -> dict[str, Both]:
        first, second = estimate_metrics(old, rows), estimate_metrics(new, rows)
        return {metric: (first[metric], second[metric]) for metric in first}

    was, now = (allow_for_design(side, old.cross_validated) for side in both(None)["uar"])
    yield "uar", "uar", None, None, was.value, now.value, *_change(now, was), np.nan

    groups = {name: both(rows) for name, rows in group_rows(before, attribute).items()}
    rates = [group[name] for group in groups.values() for name in ("sensitivity", "specificity")]
    if rates := [rate for rate in rates if rate[0].smallest_class >= MIN_TO_TEST]:
        yield "worst_rate", None, None, None, *_worst(rates), np.nan, np.nan
    for (name_a, a), (name_b, b) in combinations(groups.items(), 2):
        for metric in a:
            yield "gap", metric, name_a, name_b, *gap_change(a[metric], b[metric])


def _change(now: Estimate, was: Estimate) -> tuple[float, ...]:
    return now.value - was.value, *interval(now, was), p_different(now, was)


def gap_change(a: Both, b: Both) -> tuple[float, ...]:
    """(a − b) after less (a − b) before is twice a difference between two averages."""
    before, after = (a[side].value - b[side].value for side in (0, 1))
    if min(a[0].smallest_class, b[0].smallest_class) < MIN_TO_TEST:
        return before, after, after - before, *[np.nan] * 4
    *halves, p = _change(_average(a[1], b[0]), _average(b[1], a[0]))
    p_mirrored = p_different(_average(*a), _average(*b))
    return before, after, *(2 * half for half in halves), p, p_mirrored


def _average(first: Estimate, second: Estimate) -> Estimate:
    return replace(first, parts=first.parts + second.parts)


def _worst(rates: Sequence[Both]) -> tuple[float, ...]:
    """The lowest rate on each side, and an interval that allows for not knowing which that is.

    The change is the least, over rates i, of the most, over rates j, of after(i) − before(j).
    """
    alpha = ALPHA / len(rates)
    limits = np.array([[interval(now, was, alpha) for was, _ in rates] for _, now in rates])
    low, high = limits.max(axis=1).min(axis=0)
    before, after = (min(rate[side].value for rate in rates) for side in (0, 1))
    return before, after, after - before, low, high
