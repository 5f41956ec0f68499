"""For whom a model of a score fails: bias and error by subgroup, at equal true score.

Any imperfect model draws its estimates toward the mean. So a group that is more ill looks
underrated, though the model treats two equally ill people alike.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth
from scipy.stats import t

from voxaudit.stats.agreement import Scores, measured
from voxaudit.stats.groups import attribute_names, group_rows
from voxaudit.stats.intervals import ALPHA, POWER
from voxaudit.stats.overlap import Overlap, fit_overlap
from voxaudit.stats.permutation import holm
from voxaudit.stats.verdicts import MIN_TO_TEST, verdict

METRICS = ("bias", "mae")
COLUMNS = [
    *("attribute", "metric", "group_a", "group_b", "n_a", "n_b", "gap", "low", "high", "p"),
    *("p_holm", "value_a", "value_b", "raw_gap", "n_effective_a", "n_effective_b"),
    *("detectable_holm", "verdict"),
]


def group_table(frame: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """Each group's mean true score, and its bias and error as they are, with nothing made equal."""
    everyone, rows = Scores.from_frame(frame), []
    for attribute in attribute_names(by):
        for group, inside in group_rows(frame, attribute).items():
            if len(inside):
                data = everyone.rows(inside)
                row = {"attribute": attribute, "group": group, "n": data.speakers}
                row["truth"] = data.weights[0] @ data.truth
                rows += [row | {"metric": m, **measured(data, m)} for m in METRICS]
    columns = ["attribute", "group", "n", "truth", "metric", "value", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def gap_table(frame: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """A row for each attribute, pair of groups and metric, with `gap` = A − B in the score's unit.

    `frame` is as for `agreement_table`, with the columns of `by`. The two groups are weighted to
    have the same true scores, and `raw_gap` is without that. Holm's correction covers the table.
    """
    data = Scores.from_frame(frame)
    return _tested([*_gaps(frame, by, data, _errors(data))])


def perturbation_gap_table(
    before: pd.DataFrame, afters: Mapping[str, pd.DataFrame], by: Sequence[str]
) -> pd.DataFrame:
    """Whether a change to the audio moves one group's bias or error more than another's."""
    data, rows = Scores.from_frame(before), []
    for name, after in afters.items():
        old, new = _errors(data), _errors(Scores.from_frame(after))
        changes = {metric: new[metric] - old[metric] for metric in METRICS}
        rows += [{"perturbation": name, **row} for row in _gaps(before, by, data, changes)]
    return _tested(rows, "perturbation")


def _errors(data: Scores) -> dict[str, np.ndarray]:
    return {"bias": data.predicted - data.truth, "mae": np.abs(data.predicted - data.truth)}


def _gaps(
    frame: pd.DataFrame, by: str | Sequence[str], data: Scores, errors: Mapping[str, np.ndarray]
) -> Iterator[dict]:
    for attribute in attribute_names(by):
        groups = [(name, rows) for name, rows in group_rows(frame, attribute).items() if len(rows)]
        for (name_a, a), (name_b, b) in combinations(groups, 2):
            rows = np.r_[a, b]
            in_a, speaker = np.arange(len(rows)) < len(a), data.rows(rows).speaker
            overlap = fit_overlap(in_a, speaker, pd.DataFrame({"truth": data.truth[rows]}))
            pair: dict[str, Any] = {"attribute": attribute, "group_a": name_a, "group_b": name_b}
            pair |= {"n_a": data.rows(a).speakers, "n_b": data.rows(b).speakers}
            pair |= {"n_effective_a": overlap.size(True), "n_effective_b": overlap.size(False)}
            for metric, values in errors.items():
                yield pair | {"metric": metric} | _gap(overlap, values[rows])


def _gap(overlap: Overlap, values: np.ndarray) -> dict[str, float]:
    """A regression on the group and the score's terms, with the overlap weights."""
    in_a, weight = overlap.target, overlap.weight
    raw_a, raw_b = (np.average(values[own], weights=overlap.share[own]) for own in (in_a, ~in_a))
    if (fewest := min(overlap.size(True), overlap.size(False))) < MIN_TO_TEST:
        return {"raw_gap": raw_a - raw_b}
    root = np.sqrt(weight)
    basis = orth(root[:, None] * overlap.terms, rcond=1e-8)
    group, left = (root * x - basis @ (basis.T @ (root * x)) for x in (1.0 * in_a, values))
    gap = group @ left / (group @ group)
    leverage = np.bincount(overlap.speaker, (basis**2).sum(axis=1) + group**2 / (group @ group))
    pulls = np.bincount(overlap.speaker, group * (left - gap * group)) / (group @ group)
    error = np.linalg.norm(pulls / (1 - leverage.clip(max=0.9))) + 1e-12
    middle = np.mean([np.average(values[own], weights=weight[own]) for own in (in_a, ~in_a)])
    found = {"gap": gap, "value_a": middle + gap / 2, "value_b": middle - gap / 2}
    return found | {"raw_gap": raw_a - raw_b, "error": error, "freedom": fewest - 1}


def _tested(rows: list[dict], *keys: str) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*keys, *COLUMNS, "error", "freedom"])
    gap, error, freedom = (table[name].to_numpy(float) for name in ("gap", "error", "freedom"))
    reach, p = t.isf(ALPHA / 2, freedom) * error, 2 * t.sf(np.abs(gap) / error, freedom)
    strictest = ALPHA / 2 / max(1, int((~np.isnan(p)).sum()))
    fewest = table[["n_effective_a", "n_effective_b"]].min(axis=1)
    return table.assign(
        low=gap - reach,
        high=gap + reach,
        p=p,
        p_holm=holm(p),
        detectable_holm=(t.isf(strictest, freedom) + t.ppf(POWER, freedom)) * error,
        verdict=[*map(verdict, holm(p) < ALPHA, fewest)],
    ).drop(columns=["error", "freedom"])
