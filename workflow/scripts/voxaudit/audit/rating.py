"""A cell as a rater of a score: the sibling of `procedure`, which screens for a label."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from voxaudit.audit.design import Cell
from voxaudit.audit.fitting import Settings, Training
from voxaudit.audit.inputs import Inputs, fit_inputs, training_data
from voxaudit.audit.procedure import refit
from voxaudit.audit.regressors import fit_regressor
from voxaudit.audit.splits import score_splits
from voxaudit.features.stored import Key
from voxaudit.stats.agreement import equal_shares, rmse


@dataclass(frozen=True)
class Rater:
    cell: Cell
    inputs: Inputs
    model: Pipeline  # it gives 0 for the lower of the `ends`, and 1 for the higher
    ends: tuple[float, float]

    def evidence(self, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame) -> np.ndarray:
        stored = features[self.cell.feature, self.cell.layer]
        values = self.inputs(stored.loc[rows["recording"]].to_numpy())
        return between(self.ends, self.model.predict(values))

    def predict(self, features: Mapping[Key, pd.DataFrame], tested: pd.DataFrame) -> pd.DataFrame:
        return tested.assign(predicted=self.evidence(features, tested), **self.cell._asdict())


@dataclass(frozen=True)
class Rating:
    """The learner of a score. Each speaker weighs the same in every fit."""

    classifiers: Settings

    def fit(self, cell: Cell, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame) -> Rater:
        data, inputs = fit_inputs(features[cell.feature, cell.layer], rows)
        ends = round_ends(data.labels)
        model = fit_regressor(
            cell.classifier, self.classifiers[cell.classifier], _scaled(data, ends)
        )
        return Rater(cell, inputs, model, ends)

    def guess(
        self,
        cell: Cell,
        features: Mapping[Key, pd.DataFrame],
        rows: pd.DataFrame,
        unseen: pd.DataFrame,
    ) -> np.ndarray:
        return self.fit(cell, features, rows).evidence(features, unseen)

    def merit(self, tested: pd.DataFrame) -> float:
        """The RMSE, negated."""
        share = equal_shares(tested["speaker"].to_numpy())
        truth, predicted = tested[["truth", "predicted"]].to_numpy(float).T
        return -float(rmse(truth, predicted, share / share.sum()))

    def held_out(
        self, fit: Rater, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame
    ) -> np.ndarray:
        data = training_data(features[fit.cell.feature, fit.cell.layer], rows, "speaker")
        data, found = replace(data, features=fit.inputs(data.features)), np.empty(len(rows))
        data = _scaled(data, fit.ends)
        for train, test in score_splits(data.units, data.labels):
            found[test] = refit(fit.model, data.rows(train)).predict(data.features[test])
        return between(fit.ends, found)

    def conclusion(self, held_out: np.ndarray, rows: pd.DataFrame) -> Callable[..., dict]:
        return as_estimates


def as_estimates(evidence: np.ndarray) -> dict[str, Any]:
    return {"predicted": evidence}


def round_ends(scores: np.ndarray) -> tuple[float, float]:
    """Round numbers around the scores. A line can run past any scale, so estimates stop here."""
    step = 10 ** np.floor(np.log10(np.ptp(scores) / 2 or 1))
    low, high = step * np.floor(scores.min() / step), step * np.ceil(scores.max() / step)
    return float(low), float(max(high, low + step))


def between(ends: tuple[float, float], outputs: np.ndarray) -> np.ndarray:
    return ends[0] + (ends[1] - ends[0]) * outputs.astype(float).clip(0, 1)


def _scaled(data: Training, ends: tuple[float, float]) -> Training:
    scores = (data.labels - ends[0]) / (ends[1] - ends[0])
    # Copies divide their recording's weight, so each speaker's rows still add up to one.
    within = 1 if data.weights is None else data.weights / data.weights.mean()
    return replace(data, labels=scores, weights=equal_shares(data.units) * within)
