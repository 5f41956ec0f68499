"""Which recordings make one decision: those of one person at one visit, whatever the tasks."""

import re

import pandas as pd

from voxaudit.stats.groups import MAX_GROUPS
from voxaudit.stats.overlap import is_numeric
from voxaudit.stats.verdicts import MIN_TO_TEST
from voxaudit.tables.groups import as_groups

TASK, DECISION = "task", "decision"
VISITS = re.compile(r"(visit|session|occasion|wave|time[ _.-]?point)([ _.-]?(id|number|no|nr))?")
RARE_MIX = "a rare mix"


def decisions(rows: pd.DataFrame, recordings: pd.DataFrame) -> pd.DataFrame:
    """For `rows` that have `speaker` and `truth`: each one's `task`, and its `decision`.

    A decision is named after its first recording. Recordings with different outcomes never share
    one. A task that is not known is empty text.
    """
    listed = recordings.loc[rows.index]
    tasks = as_groups(listed.reindex(columns=[TASK])[TASK].astype("str")).astype("str").fillna("")
    person = [rows["speaker"], rows["truth"]]
    keys = person + visits(listed)
    # Where each task is a session of its own, sessions are no visits.
    if _have_several(tasks, person).any() and not _have_several(tasks, keys).any():
        keys = person
    first = rows.index.to_series().groupby(keys).transform("first")
    return pd.DataFrame({TASK: tasks, DECISION: first})


def visits(listed: pd.DataFrame) -> list[pd.Series]:
    """The columns that tell one person's visits apart."""
    return [listed[name].fillna("") for name in listed if VISITS.fullmatch(name)]


def has_several_tasks(rows: pd.DataFrame) -> bool:
    """Whether enough people did several tasks to learn how to weigh them."""
    several = _have_several(rows[TASK], [rows[DECISION]])
    return bool(rows["speaker"][several].nunique() >= MIN_TO_TEST)


def _have_several(tasks: pd.Series, keys: list[pd.Series]) -> pd.Series:
    return tasks.mask(tasks == "").groupby(keys).transform("nunique") > 1


def together(table: pd.DataFrame, decision: pd.Series) -> pd.DataFrame:
    """Each recording gets its decision's values: a number's mean, or a category's several levels.

    So the column `task` becomes the tasks that someone did.
    """
    decision = decision.reindex(table.index).fillna(table.index.to_series())

    def shared(values: pd.Series) -> pd.Series:
        if is_numeric(values):
            return values.groupby(decision).transform("mean")
        mixes = decision.map(values.dropna().astype(str).groupby(decision).agg(joined))
        common = mixes[~decision.duplicated()].value_counts().index[: MAX_GROUPS // 2]
        kept = mixes.isin([*common, *values.astype(str).unique()]) | mixes.isna()
        return mixes.where(kept, RARE_MIX).astype("category")

    return pd.DataFrame({name: shared(values) for name, values in table.items()}, table.index)


def as_confounds(table: pd.DataFrame, decision: pd.Series) -> pd.DataFrame:
    """As `together`, but a column with too many mixes becomes one for each of its levels.

    Pooled as rare, the mixes could hide a task that only patients did.
    """
    columns = {}
    for name, mixes in together(table, decision).items():
        if not (mixes == RARE_MIX).any():
            columns[name] = mixes
            continue
        has = pd.get_dummies(table[name]).groupby(decision.reindex(table.index)).transform("max")
        for level, values in has.items():
            columns[f"{name} “{level}”"] = (
                values.mask(mixes.isna()).astype("str").astype("category")
            )
    return pd.DataFrame(columns, table.index)


def joined(names: pd.Series) -> str:
    return " + ".join(sorted(set(names)))
