"""Choosing the rows of the paper's Tables II to VI, ours beside the published ones.

A result is the mean and the population standard deviation over the splits. A star in Table II marks
a two-sided paired t-test against the better baseline feature, with p under 0.05. Table IV has the
audited cells of the first audited classifier, and Table VI has the others.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from voxaudit.audit.design import CELL
from voxaudit.audit.paper import performance
from voxaudit.audit.paper.performance import CROSS, REMAINING, TEST
from voxaudit.audit.paper.published import beside, published_scores, published_subgroups
from voxaudit.errors import InputError, Skipped
from voxaudit.progress import log
from voxaudit.tables.columns import checked_predictions
from voxaudit.tables.results import read_result, stack

STAR_BELOW = 0.05
# What a predictions file's path says, from the folder `predictions` down.
PATH_KEYS = ["task", "dataset_config", *CELL, "seed"]
# By task and cohort, why it was not fitted. The first task is the main one.
Unfitted = Mapping[str, Mapping[str, str]]


def read_grid(paths: Iterable[str]) -> tuple[pd.DataFrame, Unfitted]:
    """Every file's rows, after the keys that its path holds."""
    parts = []
    unfitted: dict[str, dict[str, str]] = {}
    for path in paths:
        keys = dict(zip(PATH_KEYS, Path(path).with_suffix("").parts[-6:], strict=True))
        reasons = unfitted.setdefault(keys["task"], {})
        try:
            parts.append((keys, checked_predictions(read_result(path), path)))
        except Skipped as reason:
            reasons[keys["dataset_config"]] = str(reason)
    main = next(iter(unfitted))
    if not any(keys["task"] == main for keys, _ in parts):
        raise InputError(f"{next(iter(unfitted[main].values()))}.")
    for task, reasons in unfitted.items():
        for cohort, text in reasons.items():
            log.warning("%s/%s is skipped: %s.", task, cohort, text)
    return stack(parts).astype({"seed": int}), unfitted


def performance_table(
    name: str, scores: pd.DataFrame, unfitted: Unfitted, pitt: bool
) -> pd.DataFrame:
    """Table II, III or V, from each split's scores."""
    tasks, shown = {
        "Table II": ([next(iter(unfitted))], [TEST, REMAINING]),
        "Table III": (["depression"], [TEST, REMAINING]),
        "Table V": (["ci", "depression_all"], [CROSS]),
    }[name]
    if name != "Table II" and not pitt:
        raise Skipped("it needs Pitt's two labels, CI and depression, and this corpus has one.")
    rows = performance.top_rows(performance.summarise(scores), tasks, shown)
    if rows.empty:
        reasons = [reason for task in tasks for reason in unfitted.get(task, {}).values()]
        cross = "it needs the gender_balanced cohort, with depression labels"
        raise Skipped(f"{cross if name == 'Table V' else reasons[0]}.")
    if name == "Table II":
        rows = performance.against_baseline(rows, scores)
        rows = rows.assign(star=rows["p"] < STAR_BELOW)
    return beside(rows, published_scores(tasks, shown) if pitt else None)


def audited_subgroups_table(
    name: str, rates: pd.DataFrame, audited: pd.DataFrame, pitt: bool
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
