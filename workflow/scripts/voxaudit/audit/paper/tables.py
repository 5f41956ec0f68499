"""Choosing the rows of the paper's Tables II to VI, ours beside the published ones."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from voxaudit.audit import performance
from voxaudit.audit.paper.published import beside, published_scores, published_subgroups
from voxaudit.audit.performance import CROSS, REMAINING, TEST
from voxaudit.audit.predictions import CELL
from voxaudit.errors import Skipped

STAR_BELOW = 0.05


def performance_table(
    name: str, scores: pd.DataFrame, plan: Mapping[str, Any], *, pitt: bool
) -> pd.DataFrame:
    """Table II, III or V, from each split's scores and the plan of what could be fitted."""
    tasks, shown = {
        "Table II": ([next(iter(plan["fitted"]))], [TEST, REMAINING]),
        "Table III": (["depression"], [TEST, REMAINING]),
        "Table V": (["ci", "depression_all"], [CROSS]),
    }[name]
    if name != "Table II" and not pitt:
        raise Skipped("it needs Pitt's two labels, CI and depression, and this corpus has one.")
    rows = performance.top_rows(performance.summarise(scores), tasks, shown)
    if rows.empty:
        reasons = [reason for task in tasks for reason in plan["skipped"][task].values()]
        cross = "it needs the gender_balanced cohort, with depression labels"
        raise Skipped(f"{cross if name == 'Table V' else reasons[0]}.")
    if name == "Table II":
        rows = performance.against_baseline(rows, scores)
        rows = rows.assign(star=rows["p"] < STAR_BELOW)
    return beside(rows, published_scores(tasks, shown) if pitt else None)


def audited_subgroups_table(
    name: str, rates: pd.DataFrame, audited: pd.DataFrame, *, pitt: bool
) -> pd.DataFrame:
    """Table IV holds the first audited classifier's cells, and Table VI the others."""
    first = audited["classifier"] == audited["classifier"].iloc[0]
    cells = audited[first if name == "Table IV" else ~first]
    if rates.empty:
        raise Skipped("the corpus has none of the attributes that `subgroups` names.")
    if cells.empty:
        raise Skipped("it is for a second audited classifier, and only one is audited.")
    rows = cells.merge(rates.drop(columns="data", errors="ignore"), on=CELL)
    published = published_subgroups(*(("9", "svm") if name == "Table IV" else ("10", "mlp")))
    return beside(rows.assign(star=rows["p"] < STAR_BELOW), published if pitt else None)
