"""A saved model of several tasks: a fit for each, and the weights that make one decision of them.

Its facts list the `tasks`, each with its fit's own facts, and last the fit of all tasks together.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit.procedure import Decision
from voxaudit.audit.tasks import ANY, Fused, by_decision, by_model, weighted_mean
from voxaudit.corpora.decisions import TASK
from voxaudit.errors import InputError
from voxaudit.saved import audit
from voxaudit.saved.folder import Saved, prefixed
from voxaudit.tables.groups import as_groups


def combined(
    fit: Fused,
    everyone: pd.DataFrame,
    facts: Mapping[str, Any],
    keep: Callable[[Any, pd.DataFrame], Saved],
) -> Saved:
    """`keep` saves one task's fit, given the rows that it was fitted on."""
    listed, arrays = [], dict[str, np.ndarray]()
    for number, (task, own) in enumerate(fit.fits.items()):
        try:
            part = keep(own, everyone if task == ANY else everyone[everyone[TASK] == task])
        except InputError as error:
            which = f"the task {task}" if task else "all tasks together"
            raise InputError(f"for {which}, {error}") from error
        added = {name: value for name, value in part.facts.items() if name not in facts}
        listed.append({TASK: task, "weight": float(fit.weights[task]), **added})
        arrays |= prefixed(_prefix(number), part.arrays)
    whole = {**facts, **added, "tasks": listed}
    if isinstance(fit.conclude, Decision):
        whole |= audit.decision_facts(fit.conclude.scale, fit.conclude.cut)
    if copies := [each["closeness"] for each in listed if "closeness" in each]:
        whole["closeness"] = max(copies, key=lambda found: found["mean_risk"])
    return Saved(whole, arrays)


def _prefix(number: int) -> str:
    return f"task{number}."


def task_names(facts: Mapping[str, Any]) -> list[str]:
    """Those with a fit of their own."""
    return [each[TASK] for each in facts.get("tasks", [])[:-1]]


def of_task(model: Saved, task: str) -> Saved:
    """What judges and scores one recording of this task. Most models do so for any."""
    if "tasks" not in model.facts:
        return model
    names = task_names(model.facts)
    number = names.index(task) if task in names else len(names)
    own = model.facts["tasks"][number]
    facts = model.facts | own | model.facts.get("sounds", {}).get(own[TASK], {})
    del facts["tasks"]
    if site := facts.pop("adaptation", {}).get("tasks", {}).get(own[TASK]):
        facts["adaptation"] = site
    return Saved(facts, model.part(_prefix(number)))


def as_trained(cells: pd.Series, facts: Mapping[str, Any]) -> pd.Series:
    """Each row's task as training spelled it, or empty text for one that is not given."""
    known = task_names(facts)
    groups = as_groups(pd.Series([*known, *cells], dtype="str")).astype("str").fillna(ANY)
    spelled = dict(zip(groups[: len(known)], known, strict=True))
    return groups[len(known) :].map(lambda name: spelled.get(name, name)).set_axis(cells.index)


def predict(model: Saved, features: np.ndarray, tasks: pd.Series | None) -> pd.DataFrame:
    """`audit.predict`, with each row scored by the fit for its task."""
    if tasks is None:
        return audit.predict(model, features)
    parts = [
        audit.predict(of_task(model, task), features[own]).set_axis(np.flatnonzero(own))
        for task, own in by_model(tasks.to_frame(TASK), task_names(model.facts))
    ]
    return pd.concat(parts).sort_index()


def decide(model: Saved, rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each `decision`, from its recordings' `task` and `evidence`."""
    evidence = by_decision(rows, rows["evidence"].to_numpy(float), task_names(model.facts))
    weights = pd.Series({each[TASK]: each["weight"] for each in model.facts["tasks"]})
    mean = weighted_mean(evidence, weights)
    if "ends" in model.facts:
        return pd.DataFrame({"predicted": mean}, evidence.index)
    return pd.DataFrame(audit.screened(model.facts, mean, mean), evidence.index)
