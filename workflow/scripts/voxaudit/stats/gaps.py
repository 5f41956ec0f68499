"""Gaps in sensitivity, specificity, UAR and AUC between the groups of an attribute.

The verdict is `gap found` if `p_holm` is under 0.05. Otherwise it is `too few to tell` if a group
has under 20 speakers of a class that the metric needs, or else `no gap detected`. `n_a` and `n_b`
count patients for sensitivity, controls for specificity, and everyone for UAR and AUC. Each
`family` has its own 5%, and `family_size` counts its tests. `n_missing` counts the speakers with a
row that lacks the attribute, which is left out of that attribute alone.

A gap belongs to the models that were fitted. If features encode gender, a model of shuffled labels
learns their chance link with it, and unequal prevalence alone gives real gaps in the rates.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.estimates import METRICS, Estimate, estimate_metrics
from voxaudit.stats.groups import attribute_names, group_rows
from voxaudit.stats.intervals import ALPHA, detectable_gap, interval, speakers_needed
from voxaudit.stats.permutation import PERMUTATIONS, gap_p_value, holm
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.verdicts import MIN_TO_TELL, MIN_TO_TEST, verdict

COLUMNS = [
    *("attribute", "metric", "group_a", "group_b", "n_a", "n_b"),
    *("gap", "low", "high", "p", "p_holm", "value_a", "value_b"),
    *("detectable", "detectable_holm", "family", "family_size", "n_missing", "verdict"),
    "n_needed",
]
# `n_needed` is for a gap of this size.
GAP_THAT_MATTERS = 0.2


class _Contrast(NamedTuple):
    attribute: str
    metric: str
    group_a: str
    group_b: str
    a: Estimate
    b: Estimate
    n_missing: int

    @property
    def smallest_class(self) -> int:
        return min(self.a.smallest_class, self.b.smallest_class)


def gap_table(
    frame: pd.DataFrame,
    by: str | Sequence[str],
    *,
    primary: tuple[str, str] | None = None,
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each attribute, pair of groups and metric, with `gap` = A − B as a proportion.

    `frame` has 0/1 columns `truth` and `predicted`, and optionally `score` (higher is more
    positive; without it there is no AUC) and `speaker` (without it each row is a speaker).
    Cross-validated predictions also have `fold`, and `repeat` if repeated. `by` names columns,
    or intersections such as `gender*age_group`.

    Holm's correction runs over every test in the table. `primary`, an attribute and a metric,
    takes that contrast out into a family of its own. A gap with fewer than five speakers of a
    class in a group is not tested, and its `p` is NaN.
    """
    attributes = attribute_names(by)
    data = Predictions.from_frame(frame)
    metrics = METRICS if data.ranking is not None else METRICS[:-1]
    if primary is not None and (primary[0] not in attributes or primary[1] not in metrics):
        raise UnusableTable(
            f"The primary contrast, {primary[1]!r} by {primary[0]!r}, is not in the audit: name "
            f"one of the audited attributes and one of {', '.join(metrics)}."
        )

    contrasts = [c for name in attributes for c in _contrasts(frame, data, name)]
    families = np.array([_family(contrast, primary) for contrast in contrasts])
    tested = np.array([c.smallest_class >= MIN_TO_TEST for c in contrasts], dtype=bool)
    sizes = {family: int(tested[families == family].sum()) for family in set(families)}

    p, p_holm = np.full((2, len(contrasts)), np.nan)
    for i in np.flatnonzero(tested):
        p[i] = gap_p_value(
            contrasts[i].a,
            contrasts[i].b,
            data.speakers,
            family_size=sizes[families[i]],
            permutations=permutations,
            seed=seed,
        )
    for family in sizes:
        p_holm[families == family] = holm(p[families == family])
    rows = []
    for contrast, family, own, corrected in zip(contrasts, families, p, p_holm, strict=True):
        rows.append(_row(contrast, own, corrected, str(family), sizes[family]))
        # With enough speakers, every contrast of the family would be tested.
        alpha = ALPHA / (families == family).sum()
        needed = speakers_needed(contrast.a, contrast.b, GAP_THAT_MATTERS, alpha)
        rows[-1]["n_needed"] = max(int(needed), MIN_TO_TELL)
    return pd.DataFrame(rows, columns=COLUMNS)


def _contrasts(frame: pd.DataFrame, data: Predictions, attribute: str) -> Iterator[_Contrast]:
    groups = group_rows(frame, attribute)
    nobody = np.array([], dtype=int)
    ungrouped = np.delete(data.speaker, np.concatenate([nobody, *groups.values()]))
    n_missing = len(np.unique(ungrouped))
    # An attribute with nothing to compare still gets its rows, against an empty, unnamed group.
    named_rows = [*groups.items(), *[("", nobody)] * (2 - len(groups))]
    estimates = [(name, estimate_metrics(data, rows)) for name, rows in named_rows]
    for (name_a, a), (name_b, b) in combinations(estimates, 2):
        for metric in a:
            yield _Contrast(attribute, metric, name_a, name_b, a[metric], b[metric], n_missing)


def _family(contrast: _Contrast, primary: tuple[str, str] | None) -> str:
    if primary is None:
        return "all"
    return "primary" if (contrast.attribute, contrast.metric) == tuple(primary) else "secondary"


def _row(contrast: _Contrast, p: float, p_holm: float, family: str, family_size: int) -> dict:
    a, b = contrast.a, contrast.b
    low, high = interval(a, b)
    tested = not np.isnan(p)
    return {
        **{name: getattr(contrast, name) for name in COLUMNS if name in contrast._fields},
        "n_a": a.speakers,
        "n_b": b.speakers,
        "gap": a.value - b.value,
        "low": low,
        "high": high,
        "p": p,
        "p_holm": p_holm,
        "value_a": a.value,
        "value_b": b.value,
        "detectable": detectable_gap(a, b) if tested else np.nan,
        "detectable_holm": detectable_gap(a, b, ALPHA / family_size) if tested else np.nan,
        "family": family,
        "family_size": family_size,
        "verdict": verdict(p_holm < ALPHA, contrast.smallest_class),
    }
