"""Who took part: the table behind a paper's Table 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.corpora.attributes import MAX_GROUPS
from voxaudit.evaluation.covariates import EVERYONE, Covariates
from voxaudit.stats.folds import is_score
from voxaudit.stats.groups import INTERSECTION
from voxaudit.stats.overlap import is_numeric
from voxaudit.tables.users import column_name

COLUMNS = ["among", "kind", "attribute", "group", "n", "n_missing", "mean", "sd"]
SPEAKERS, RECORDINGS, SCORE, NUMBER, CATEGORY = (
    *("speakers", "recordings"),
    *("score", "number", "category"),
)
CLASSES = {"positives": 1, "negatives": 0}
THIRDS = ("lowest third", "middle third", "highest third")


def divisions(known: Covariates) -> dict[str, np.ndarray]:
    """The table's columns, as masks over the labelled recordings.

    A score has no classes. Its speakers are divided by any label beside it, or else into thirds.
    """
    rows = known.labelled
    if not is_score(rows["truth"]):
        return {name: (rows["truth"] == truth).to_numpy() for name, truth in CLASSES.items()}
    if known.diagnosis is not None:
        label = known.diagnosis.reindex(rows.index)
        parts = {name: (label == truth).to_numpy() for name, truth in CLASSES.items()}
    else:
        means = rows.groupby("speaker")["truth"].mean()
        third = np.searchsorted(means.quantile([1 / 3, 2 / 3]), rows["speaker"].map(means))
        parts = {name: third == n for n, name in enumerate(THIRDS)}
    some = {name: inside for name, inside in parts.items() if inside.any() and not inside.all()}
    return {EVERYONE: np.ones(len(rows), dtype=bool), **some}


def characteristics(known: Covariates, split: bool) -> pd.DataFrame:
    """By labelled recording: age, gender, the confounds, the subgroups and any severity."""
    columns = dict(known.listed.filter(["age", "gender", *["split"] * split]).items())
    further = [*known.confounds.items(), *known.attributes.items()]
    further += [(known.severities.name, known.severities)] if known.severities is not None else []
    for name, values in further:
        if INTERSECTION not in str(name):
            columns.setdefault(column_name(str(name)), values)
    table = pd.DataFrame(columns).reindex(known.labelled.index).dropna(axis=1, how="all")
    repeated = [column_name(known.label), *["age_group"] * ("age" in table)]
    few = [name for name in table if is_numeric(table[name]) or table[name].nunique() <= MAX_GROUPS]
    return table[few].drop(columns=repeated, errors="ignore")


def first_recordings(rows: pd.DataFrame, inside: np.ndarray) -> np.ndarray:
    """Each speaker's first among those `inside`."""
    return inside & ~rows["speaker"].where(inside).duplicated().to_numpy()


def participant_table(known: Covariates, split: bool) -> pd.DataFrame:
    """`n` counts speakers, but for the `kind` recordings. `split` adds the corpus's own sets."""
    described = characteristics(known, split)
    rows = [
        {"among": name, **row}
        for name, inside in divisions(known).items()
        for row in _described(known, described, inside)
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"n_missing": "Int64"})


def _described(
    known: Covariates, described: pd.DataFrame, inside: np.ndarray
) -> Iterator[dict[str, Any]]:
    rows, speakers = known.labelled, known.labelled["speaker"]
    size = speakers[inside].nunique()

    def summary(kind: str, name: str, values: pd.Series) -> dict[str, Any]:
        counts = {"n": values.count(), "n_missing": size - values.count()}
        return {
            "kind": kind,
            "attribute": name,
            **counts,
            "mean": values.mean(),
            "sd": values.std(),
        }

    yield {"kind": SPEAKERS, "n": size}
    yield {"kind": RECORDINGS, "n": inside.sum()}
    if is_score(rows["truth"]):
        yield summary(SCORE, known.label, rows[inside].groupby("speaker")["truth"].mean())
    for name, values in described.items():
        has = inside & values.notna().to_numpy()
        if is_numeric(values):
            yield summary(NUMBER, str(name), values[first_recordings(rows, has)])
            continue
        shared = {"kind": CATEGORY, "attribute": name, "n_missing": size - speakers[has].nunique()}
        for level in sorted(values.dropna().unique(), key=str):
            yield shared | {"group": level, "n": speakers[has & (values == level)].nunique()}
