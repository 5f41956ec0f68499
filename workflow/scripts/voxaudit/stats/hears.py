"""Which measures a model's score follows, and how much of its accuracy they account for.

All is in ranks. The covariance of the score's rank with the outcome's is in proportion to the
AUC's lead over chance, or for a numeric outcome to Spearman's correlation. So a regression can
split the accuracy into parts (after Oaxaca and Blinder, 1973).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import orth
from scipy.spatial.distance import squareform
from scipy.stats import norm, t

from voxaudit.stats.adjusted import CV_VARIANCE, comparable_scores
from voxaudit.stats.folds import is_score
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.overlap import own_terms, pair_terms
from voxaudit.stats.permutation import holm
from voxaudit.stats.predictions import column, share_below, speaker_codes

SHARE = ["share", "share_low", "share_high"]
COLUMNS = [
    *("measure", "r", "low", "high", "p", "p_alone", "follows", "group", "n"),
    *SHARE,
    *(f"all_{name}" for name in SHARE),
]
# Speakers, beyond one for each term that is fitted.
LEAST_FREEDOM = 10
# Any two measures of a group have at least this correlation, among speakers who are alike.
TOGETHER = 0.6
# What the curves miss of age and of the truth stays in both ranks. In benchmarks/hearing.py's
# cohorts that gives correlations of up to this, which a large cohort would take for real.
MISFIT = 0.02
NO_SPREAD = 1e-9


def hears_table(frame: pd.DataFrame, measures: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """A row for each measure that enough speakers have, the strongest of those it `follows` first.

    `frame` has one model's predictions, of a label or of a number. `measures` and `people` have
    the same rows, and can have gaps. A row that lacks a column of `people` is left out.

    `r` is the rank correlation with the score among speakers who are alike in the truth and in
    `people`. Its interval is for one measure, and `p` has Holm's correction for their number.
    `group` names the first of the measures that move together with it.

    `share` is the part of the accuracy that would go if the measure did not differ with the truth.
    `all_share` is that of all measures together, and the same in every row. Both are NaN for a
    model that is not shown to beat chance.
    """
    rows = Rows.of(frame, people)
    values = measures.to_numpy(dtype=float)
    known = people.notna().all(axis=1).to_numpy()
    has = np.isfinite(values) & known[:, None]
    cohorts: dict[bytes, Cohort | None] = {}

    def cohort_of(chosen: np.ndarray) -> Cohort | None:
        if (key := chosen.tobytes()) not in cohorts:
            cohorts[key] = Cohort.of(rows, chosen)
        return cohorts[key]

    found, left, common = [], {}, []
    for name, own, present in zip(measures, values.T, has.T, strict=True):
        if (cohort := cohort_of(present)) is None:
            continue
        ranks = cohort.ranks(own)
        if cohort.spread(beyond := cohort.left(ranks)) > NO_SPREAD:
            shared = cohort.share(ranks[:, None])
            found.append({"measure": name, **cohort.correlation(beyond), **shared})
            left[name] = pd.Series(beyond, cohort.units)
            if 2 * present.sum() >= known.sum():
                common.append(own)
    if not found:
        return pd.DataFrame(columns=COLUMNS)

    table = pd.DataFrame(found)
    table["p"] = holm(table["p_alone"].to_numpy())
    table["follows"] = table["p"] < ALPHA
    table = table.iloc[np.lexsort((-table["r"].abs(), ~table["follows"]))].reset_index(drop=True)
    table["group"] = _groups(pd.DataFrame(left)[table["measure"]])
    if common and (everyone := cohort_of(known)):
        shared = everyone.share(np.column_stack([*map(everyone.ranks, common)]))
        table = table.assign(**{f"all_{name}": value for name, value in shared.items()})
    return table.reindex(columns=COLUMNS)


@dataclass(frozen=True)
class Rows:
    """A unit is a speaker with one truth. Most speakers are one unit."""

    speaker: np.ndarray
    unit: np.ndarray
    truth: np.ndarray
    score: np.ndarray
    people: pd.DataFrame  # with the truth
    cross_validated: bool

    @classmethod
    def of(cls, frame: pd.DataFrame, people: pd.DataFrame) -> "Rows":
        speaker, truth = speaker_codes(frame), column(frame, "truth").to_numpy(dtype=float)
        is_label = not is_score(truth)
        score = comparable_scores(frame) if is_label else frame["predicted"].to_numpy(dtype=float)
        unit = pd.Series(truth).groupby([speaker, truth]).ngroup().to_numpy()
        alike = people.reset_index(drop=True).add_prefix("<")  # a user's column has any name
        alike["truth"] = pd.Categorical(truth) if is_label else truth
        return cls(speaker, unit, truth, score, alike, "fold" in frame)


class Cohort:
    """Some of the rows, as one mean for each unit. Every speaker weighs the same."""

    def __init__(self, rows: Rows, chosen: np.ndarray) -> None:
        self.chosen, self.cross_validated = chosen, rows.cross_validated
        self.units, first, self.unit, self.sizes = np.unique(
            rows.unit[chosen], return_index=True, return_inverse=True, return_counts=True
        )
        self.speaker = np.unique(rows.speaker[chosen][first], return_inverse=True)[1]
        self.speakers = int(self.speaker.max()) + 1
        share = 1 / np.bincount(self.speaker)[self.speaker]
        self.weight = share / self.speakers
        self.truth, self.score = self.ranks(rows.truth), self.ranks(rows.score)
        self.basis = self._basis(_by_unit(rows.people[chosen], self.unit), share)
        self.freedom = self.speakers - self.basis.shape[1] - 1

    @classmethod
    def of(cls, rows: Rows, chosen: np.ndarray) -> "Cohort | None":
        """None if there are too few speakers."""
        if len(np.unique(rows.speaker[chosen])) <= LEAST_FREEDOM:
            return None
        cohort = cls(rows, chosen)
        return cohort if cohort.freedom >= LEAST_FREEDOM else None

    def _basis(self, people: pd.DataFrame, share: np.ndarray) -> np.ndarray:
        """With the terms of pairs, such as an age curve for each gender, if it can afford them."""
        root, own = np.sqrt(self.weight)[:, None], own_terms(people, share)
        rich = orth(root * np.hstack([own, *pair_terms(people, share)]), rcond=1e-8)
        return rich if 3 * rich.shape[1] <= self.speakers else orth(root * own, rcond=1e-8)

    def ranks(self, values: np.ndarray) -> np.ndarray:
        """Each unit's mean rank, about zero. A gap counts as the middle."""
        values, weights = values[self.chosen], (self.weight / self.sizes)[self.unit]
        has, ranks = ~np.isnan(values), np.zeros(len(values))
        ranks[has] = share_below(values[has], values[has], weights[has]) - 0.5
        return np.bincount(self.unit, ranks) / self.sizes

    def left(self, values: np.ndarray) -> np.ndarray:
        """What the truth and the people's columns do not explain."""
        root = np.sqrt(self.weight)
        return values - self.basis @ (self.basis.T @ (root * values)) / root

    def spread(self, values: np.ndarray) -> float:
        return float(np.sqrt(self.weight @ values**2))

    def error(self, pulls: np.ndarray) -> float:
        """The standard error of a mean of these, which are about zero, clustered by speaker."""
        return float(np.linalg.norm(np.bincount(self.speaker, self.weight * pulls)))

    def _kept(self, more: np.ndarray | float = 0) -> np.ndarray:
        """The part of a unit's residual that is left when its speaker drew the fit to them."""
        leverage = np.bincount(self.speaker, (self.basis**2).sum(axis=1) + more)
        return 1 - leverage.clip(max=0.9)[self.speaker]

    def correlation(self, measure: np.ndarray) -> dict[str, float]:
        """Of the score, with what is `left` of a measure."""
        score = self.left(self.score)
        x = measure / self.spread(measure)
        y = score / self.spread(score) if self.spread(score) > NO_SPREAD else 0 * score
        r = float(np.clip(self.weight @ (x * y), -1 + 1e-9, 1 - 1e-9))
        # Patients vary more than controls, in both, which the usual error knows nothing of.
        seen = self.error((x * y - r * (x**2 + y**2) / 2) / np.sqrt(self._kept())) / (1 - r**2)
        error, z = max(seen, self.freedom**-0.5), np.arctanh(r)
        reach = MISFIT + t.isf(ALPHA / 2, self.freedom) * error
        low, high = np.tanh([z - reach, z + reach])
        p = 2 * t.sf(max(abs(z) - MISFIT, 0) / error, self.freedom)
        return {"r": r, "low": low, "high": high, "p_alone": p, "n": self.speakers}

    def share(self, measures: np.ndarray) -> dict[str, float]:
        """The score's slopes on these among alike speakers, times how they go with the truth."""
        freedom, total = (
            self.freedom + 1 - measures.shape[1],
            self.weight @ (self.score * self.truth),
        )
        doubt = self.error(self.score * self.truth - total)
        doubt *= np.sqrt(CV_VARIANCE if self.cross_validated else 1)
        if freedom < LEAST_FREEDOM or total <= max(norm.isf(ALPHA / 2) * doubt, NO_SPREAD):
            return {}
        x, y = np.column_stack([*map(self.left, measures.T)]), self.left(self.score)
        solved = x @ np.linalg.pinv((self.weight * x.T) @ x, rcond=1e-8, hermitian=True)
        slopes, gaps = (self.weight * y) @ solved, (self.weight * self.truth) @ measures
        share = float(slopes @ gaps / total)
        misfit = (y - x @ slopes) / self._kept(self.weight * (solved * x).sum(axis=1))
        pulls = solved @ gaps * misfit + (measures @ slopes - share * self.score) * self.truth
        reach = t.isf(ALPHA / 2, freedom) * self.error(pulls) / total
        return dict(zip(SHARE, (share, share - reach, share + reach), strict=True))


def _by_unit(people: pd.DataFrame, unit: np.ndarray) -> pd.DataFrame:
    """A number's mean, and a category's first value."""
    table, numbers = people.groupby(unit).first(), people.select_dtypes("number")
    return table.assign(**numbers.groupby(unit).mean())


def _groups(left: pd.DataFrame) -> Sequence[str]:
    """For each column, the first one of its group."""
    if left.shape[1] == 1:
        return [*left]
    apart = 1 - left.corr(min_periods=LEAST_FREEDOM).abs().fillna(0).clip(upper=1).to_numpy()
    tree = linkage(squareform(apart, checks=False), "complete")
    return [
        *pd.Series(left.columns)
        .groupby(fcluster(tree, 1 - TOGETHER, "distance"))
        .transform("first")
    ]
