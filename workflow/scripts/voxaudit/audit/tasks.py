"""One decision a person, from the several tasks that they did.

Each task gets a model of its own, whose output is its *evidence*: a log likelihood ratio, or an
estimate of the score. A person's is the weighted mean over their tasks, so one that they lack
counts neither way. The weights are learned from the training speakers' held-out evidence.

A task with too few training speakers goes to one more model, which is fitted on all tasks. So does
an external corpus's task that the main one lacks. A supplied model's outputs are averaged with
equal weights.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from voxaudit.audit.copies import OnCopies
from voxaudit.audit.design import Cell
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.corpora.decisions import DECISION, TASK, decisions, has_several_tasks, joined
from voxaudit.features.stored import Key
from voxaudit.stats.agreement import equal_shares
from voxaudit.stats.folds import is_score
from voxaudit.stats.tasks import ALONE, WITHOUT

Table: TypeAlias = pd.DataFrame
Stored: TypeAlias = Mapping[Key, Table]
# The model of all tasks together. It takes any that has too few speakers for one of its own.
ANY = ""
OTHER = "any other"
FEWEST_OF_A_CLASS = 10
# Of the largest weight. Whoever did only the weakest task still gets a decision from it.
LEAST_WEIGHT = 0.02


def with_tasks(cohort: Table, recordings: Table) -> Table:
    """With each row's task and decision, if people did several tasks. Such a cohort is fused."""
    found = with_decisions(cohort, recordings)
    return found if has_several_tasks(found) else cohort


def with_decisions(cohort: Table, recordings: Table) -> Table:
    # Whoever was recorded at two sites is tested at each, by another model.
    sites = {"speaker": cohort["speaker"] + "\0" + cohort[LEFT_OUT]} if LEFT_OUT in cohort else {}
    return cohort.join(decisions(cohort.assign(**sites), recordings))


def own_tasks(rows: Table) -> list[str]:
    """Those with enough speakers for a model of their own."""

    def is_enough(own: Table) -> bool:
        if is_score(rows["truth"]):
            return own["speaker"].nunique() >= 2 * FEWEST_OF_A_CLASS and own["truth"].nunique() > 1
        sizes = own.groupby("truth")["speaker"].nunique()
        return len(sizes) == 2 and sizes.min() >= FEWEST_OF_A_CLASS

    return [str(task) for task, own in rows.groupby(TASK) if task != ANY and is_enough(own)]


def by_model(rows: Table, tasks: list[str]) -> Iterator[tuple[str, np.ndarray]]:
    """Each model that some of the rows go to, with a mask of those."""
    model = rows[TASK].where(rows[TASK].isin(tasks), ANY)
    return ((name, (model == name).to_numpy()) for name in [*tasks, ANY] if (model == name).any())


def by_decision(rows: Table, evidence: np.ndarray, tasks: list[str]) -> Table:
    """A row for each decision, and a column for each model, of its recordings' mean evidence."""
    model = rows[TASK].where(rows[TASK].isin(tasks), ANY).to_numpy()
    means = pd.Series(evidence).groupby([rows[DECISION].to_numpy(), model]).mean().unstack()
    return means.reindex(index=rows[DECISION].unique(), columns=[*tasks, ANY])


def weighted_mean(evidence: Table, weights: pd.Series) -> np.ndarray:
    own = weights[evidence.columns]
    total = evidence.notna().astype(float) @ own
    return (evidence.fillna(0) @ own / total.where(total > 0)).to_numpy(dtype=float)


def decided(rows: Table, evidence: Table, weights: pd.Series) -> Table:
    """A row for each decision, with each task's evidence alone, and the others' without it."""
    did = rows[TASK].fillna(ANY).replace(ANY, "unknown").groupby(rows[DECISION]).agg(joined)
    first = rows.drop_duplicates(DECISION)
    columns = {TASK: did[first[DECISION]].to_numpy()}
    for task in evidence.dropna(axis=1, how="all"):
        others, name = weighted_mean(evidence.drop(columns=task), weights), task or OTHER
        columns[ALONE + name] = evidence[task].to_numpy()
        columns[WITHOUT + name] = np.where(evidence[task].notna(), others, np.nan)
    return first.drop(columns=DECISION).assign(**columns)


def task_weights(evidence: Table, people: Table) -> pd.Series:
    """Breiman's stacked regressions. They sum to one, and are equal if no task tells anything."""
    root, truth = np.sqrt(equal_shares(people["speaker"].to_numpy())), people["truth"].to_numpy()
    centred = (evidence - evidence.mean()).fillna(0).to_numpy()
    weights, _ = nnls(root[:, None] * centred, root * (truth - truth.mean()))
    weights = weights.clip(min=LEAST_WEIGHT * weights.max() or 1)
    return pd.Series(weights / weights.sum(), evidence.columns)


@dataclass(frozen=True)
class Fused:
    cell: Cell
    fits: Mapping[str, Any]  # by task, and last `ANY`
    weights: pd.Series
    conclude: Callable[[np.ndarray], dict]

    def predict(self, features: Stored, tested: Table) -> Table:
        """A row for each decision, under its first recording."""
        tasks, found = [*self.fits][:-1], np.empty(len(tested))
        for task, own in by_model(tested, tasks):
            found[own] = self.fits[task].evidence(features, tested[own])
        evidence = by_decision(tested, found, tasks)
        outcome = self.conclude(weighted_mean(evidence, self.weights))
        return decided(tested, evidence, self.weights).assign(**outcome, **self.cell._asdict())


@dataclass(frozen=True)
class ByTask:
    """A learner that fits one cell to each task, and fuses them."""

    learner: OnCopies

    def fit(self, cell: Cell, features: Stored, rows: Table) -> Fused:
        tasks, held_out = own_tasks(rows), np.empty(len(rows))
        fits = {t: self.learner.fit(cell, features, _seen_by(t, rows)) for t in [*tasks, ANY]}
        for task, own in by_model(rows, tasks):
            found = self.learner.held_out(fits[task], features, _seen_by(task, rows))
            held_out[own] = found[own] if task == ANY else found
        evidence, people = by_decision(rows, held_out, tasks), rows.drop_duplicates(DECISION)
        weights = task_weights(evidence, people)
        conclude = self.learner.conclusion(weighted_mean(evidence, weights), people)
        return Fused(cell, fits, weights, conclude)

    def guess(self, cell: Cell, features: Stored, rows: Table, unseen: Table) -> np.ndarray:
        """A cell is chosen by how it does on single recordings, which needs no weights."""
        found = np.empty(len(unseen))
        for task, own in by_model(unseen, own_tasks(rows)):
            found[own] = self.learner.guess(cell, features, _seen_by(task, rows), unseen[own])
        return found

    def merit(self, tested: Table) -> float:
        return self.learner.merit(tested)


def _seen_by(task: str, rows: Table) -> Table:
    return rows if task == ANY else rows[rows[TASK] == task]
