"""Cross-validation, in repeated speaker-grouped folds or with one site left out at a time.

Each fold fits a named cell, or the one that did best in trials on that fold's training speakers.
The trials also pick a cell with nobody held out, under the repeat and fold `EVERYONE`.

That nested choice costs 55 fits for each cell at 5 folds and 5 repeats, which is why logistic
regression is the only default classifier outside the replication. Different cells score on
different scales, so each fold's scores are turned into risks before they are pooled. In the tables,
the choice has `nested` as its `feature` and `classifier`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import combinations, product
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from voxaudit.audit.copies import OnCopies, with_copies
from voxaudit.audit.design import CELL, Cell
from voxaudit.audit.fitting import Settings, in_parallel
from voxaudit.audit.hold_out import LEFT_OUT, cohort_folds
from voxaudit.audit.procedure import Procedure, Screening
from voxaudit.audit.rating import Rater, Rating
from voxaudit.audit.splits import mixed_folds, score_splits
from voxaudit.audit.tasks import ByTask, Fused
from voxaudit.corpora.decisions import DECISION
from voxaudit.features.stored import Key
from voxaudit.stats.folds import Fold, is_score, outcome_folds
from voxaudit.tables.columns import select

EVERYONE = -1
# With this many folds, a fit without two of them serves both, which halves the cost.
SHARING = range(5, 11)

# One cell for every fold, or a table with each `repeat` and `fold`'s own.
Chosen: TypeAlias = Cell | pd.DataFrame
# A learner can `fit` a cell, `guess` quickly for a trial, and give those guesses' `merit`.
Learner: TypeAlias = OnCopies | ByTask
Fit: TypeAlias = Procedure | Rater | Fused


def learner_for(
    cohort: pd.DataFrame, classifiers: Settings, specificity: float, nested: bool
) -> Learner:
    """The cohort says whether its outcome is a label or a score, and whether tasks are fused.

    The features that it is then given say whether there are degraded copies.
    """
    scored = is_score(cohort["truth"])
    learner = OnCopies(
        Rating(classifiers) if scored else Screening(classifiers, specificity, nested)
    )
    return ByTask(learner) if DECISION in cohort else learner


class Trial(NamedTuple):
    """One inner fit, and the rows that it is tested on for each (repeat, fold) that it serves."""

    train: np.ndarray
    tests: dict[tuple[int, int], np.ndarray]


@dataclass(frozen=True)
class Validation:
    features: Mapping[Key, pd.DataFrame]
    cohort: pd.DataFrame
    classifiers: Settings
    folding: Mapping[str, Any]  # `folds`, `repeats` and `seed`
    specificity: float = 0.9
    nested: bool = False  # whether each fit has class weights, and its score is the calibrated risk
    processes: int = 1

    @cached_property
    def learner(self) -> Learner:
        return learner_for(self.cohort, self.classifiers, self.specificity, self.nested)

    def trial_scores(self) -> pd.DataFrame:
        """Each cell's merit in each inner test: its UAR, or for a score its negated RMSE."""
        cells = [Cell(*key, name) for name in self.classifiers for key in self.features]
        fits = in_parallel(self._try, [*product(cells, self._trials())], self.processes)
        rows = [row for fit in fits for row in fit]
        return pd.DataFrame(rows, columns=[*CELL, "repeat", "fold", "merit"])

    def fold_fits(self, chosen: Chosen) -> list[tuple[Fit, pd.DataFrame]]:
        """Each fold's fit, with the rows to test it on."""
        folds = cohort_folds(self.cohort, self.folding)
        return in_parallel(partial(self._fit, chosen), folds, self.processes)

    def predictions(self, chosen: Chosen) -> pd.DataFrame:
        """The cohort's rows once for each repeat, each scored by a fit that had not seen them."""
        parts = [fit.predict(self.features, rows) for fit, rows in self.fold_fits(chosen)]
        return pd.concat(parts, ignore_index=True)

    def _trials(self) -> Iterator[Trial]:
        speakers, truth = self.cohort["speaker"].to_numpy(), self.cohort["truth"].to_numpy()
        folds = outcome_folds(speakers, truth, **self.folding)
        for fold in folds[: self.folding["folds"]]:
            yield Trial(fold.train, {(EVERYONE, EVERYONE): fold.test})
        if self.folding["folds"] in SHARING and LEFT_OUT not in self.cohort:
            for a, b in combinations(folds, 2):
                if a.repeat == b.repeat:
                    yield Trial(np.intersect1d(a.train, b.train), {a[:2]: b.test, b[:2]: a.test})
            return
        inner = score_splits if is_score(truth) else mixed_folds
        for fold in cohort_folds(self.cohort, self.folding):
            for train, test in inner(speakers[fold.train], truth[fold.train]):
                yield Trial(fold.train[train], {fold[:2]: fold.train[test]})

    def _try(self, fit: tuple[Cell, Trial]) -> list[tuple]:
        (cell, trial), rows = fit, self.cohort
        unseen = pd.concat({key: rows.iloc[at] for key, at in trial.tests.items()})
        # A cell that is to bear degraded audio is chosen by how it does on that too.
        unseen = with_copies(unseen, self.features[cell[:2]])
        unseen["predicted"] = self.learner.guess(
            cell, self.features, rows.iloc[trial.train], unseen
        )
        tests = unseen.groupby(level=[0, 1])
        return [(*cell, *key, self.learner.merit(tested)) for key, tested in tests]

    def _fit(self, chosen: Chosen, fold: Fold) -> tuple[Fit, pd.DataFrame]:
        cell, training = chosen_cell(chosen, fold.repeat, fold.fold), self.cohort.iloc[fold.train]
        return (
            self.learner.fit(cell, self.features, training),
            self.cohort.iloc[fold.test].assign(repeat=fold.repeat, fold=fold.fold),
        )


def best_cells(trial_scores: pd.DataFrame, classifiers: Sequence[str]) -> pd.DataFrame:
    """The cell with the best mean merit, for each repeat and fold.

    A tie goes to the earlier of the `classifiers`, and then to the earlier rows.
    """
    ordered = pd.concat(select(trial_scores, classifier=name) for name in classifiers)
    means = ordered.groupby(["repeat", "fold", *CELL], sort=False)["merit"].mean().round(9)
    return means[means.groupby(["repeat", "fold"]).idxmax()].reset_index()


def chosen_cell(chosen: Chosen, repeat: int, fold: int) -> Cell:
    if isinstance(chosen, Cell):
        return chosen
    return Cell(*select(chosen, repeat=repeat, fold=fold)[CELL].iloc[0])


def choice_table(predictions: pd.DataFrame, chosen: Chosen) -> pd.DataFrame:
    """How many folds chose each cell, and which one is `picked` on everyone."""
    counts = predictions.drop_duplicates(["repeat", "fold"]).value_counts(CELL)
    picked = chosen_cell(chosen, EVERYONE, EVERYONE)
    rows = {picked: 0} | counts.to_dict()
    table = [(*cell, count, cell == picked) for cell, count in rows.items()]
    return pd.DataFrame(table, columns=[*CELL, "folds", "picked"])


def final_procedure(
    choices: pd.DataFrame,
    features: Mapping[Key, pd.DataFrame],
    cohort: pd.DataFrame,
    classifiers: Settings,
    specificity: float,
    nested: bool,
) -> Fit:
    """The cell that a `choice_table` picks, fitted on everyone: for other corpora, and to keep."""
    cell = Cell(*choices.loc[choices["picked"], CELL].iloc[0])
    training = cohort.drop(columns=LEFT_OUT, errors="ignore")
    return learner_for(cohort, classifiers, specificity, nested).fit(cell, features, training)
