"""A cell as a screening test: its risks and thresholds come from training speakers alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from voxaudit.audit.classifiers import fit_model
from voxaudit.audit.design import Cell
from voxaudit.audit.fitting import Settings, Training, scores_and_decisions
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.inputs import Inputs, classifier_inputs, fit_inputs
from voxaudit.audit.splits import mixed_folds
from voxaudit.features.stored import Key
from voxaudit.stats.rates import uar
from voxaudit.stats.risk import Scale, fit_scale, log_odds, scale_columns, specific_cut


class Screener(BaseEstimator):
    """Its score is the risk, and it decides for the best UAR.

    `held_out` is how the training rows score under fits that had not seen them. With `ratio` the
    score is the log likelihood ratio, which does not move with the training set's prevalence. A
    model that was not `balanced` keeps its own decisions.
    """

    def __init__(
        self,
        model: Pipeline,
        scale: Scale,
        held_out: np.ndarray,
        ratio: bool = False,
        balanced: bool = True,
    ) -> None:
        self.model, self.scale, self.held_out = model, scale, held_out
        self.ratio, self.balanced = ratio, balanced

    def fit(self, features: np.ndarray, labels: np.ndarray) -> "Screener":
        """Again on other rows, with the same settings and scale."""
        rows = Training(features, labels, np.arange(len(labels)), balanced=self.balanced)
        self.model = refit(self.model, rows)
        return self

    def decision_function(self, features: np.ndarray) -> np.ndarray:
        convert = self.scale.log_ratio if self.ratio else self.scale.risk
        return convert(margins(self.model, features))

    def predict(self, features: np.ndarray) -> np.ndarray:
        if not self.balanced:
            return scores_and_decisions(self.model, features)[1]
        return self.scale.decide(margins(self.model, features))


@dataclass(frozen=True)
class Procedure:
    cell: Cell
    inputs: Inputs
    screener: Screener
    cut: float  # the margin above which a recording is flagged, at the fixed specificity
    nested: bool  # a cell that the config names keeps its classifier's scores and decisions

    def evidence(self, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame) -> np.ndarray:
        """The log of how much likelier each recording is from a patient than from a control."""
        values = self._values(features, rows)
        return self.screener.scale.log_ratio(margins(self.screener.model, values))

    def predict(self, features: Mapping[Key, pd.DataFrame], tested: pd.DataFrame) -> pd.DataFrame:
        values, model = self._values(features, tested), self.screener.model
        calibrated = self.nested or self.screener.ratio
        score, predicted = scores_and_decisions(self.screener if calibrated else model, values)
        risks = scale_columns(margins(model, values), self.screener.scale, self.cut)
        return tested.assign(score=score, predicted=predicted, **risks, **self.cell._asdict())

    def _values(self, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame) -> np.ndarray:
        stored = features[self.cell.feature, self.cell.layer]
        return self.inputs(stored.loc[rows["recording"]].to_numpy())


class Decision(NamedTuple):
    """From evidence to a score, a risk and both decisions. `ratio` is as for a `Screener`."""

    scale: Scale
    cut: float
    ratio: bool = False

    def __call__(self, evidence: np.ndarray) -> dict[str, Any]:
        score = (self.scale.log_ratio if self.ratio else self.scale.risk)(evidence)
        found = {"score": score, "predicted": self.scale.decide(evidence)}
        return found | scale_columns(evidence, self.scale, self.cut)


@dataclass(frozen=True)
class Screening:
    """The learner of a label."""

    classifiers: Settings
    specificity: float
    nested: bool

    def fit(
        self, cell: Cell, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame
    ) -> Procedure:
        return fit_procedure(cell, features, rows, self.classifiers, self.specificity, self.nested)

    def guess(
        self,
        cell: Cell,
        features: Mapping[Key, pd.DataFrame],
        rows: pd.DataFrame,
        unseen: pd.DataFrame,
    ) -> np.ndarray:
        """With class weights, and without the fits that calibrate."""
        data, values = classifier_inputs(features[cell.feature, cell.layer], rows, unseen)
        settings = self.classifiers[cell.classifier]
        model = fit_model(cell.classifier, settings, replace(data, balanced=True))
        return scores_and_decisions(model, values)[1]

    def merit(self, tested: pd.DataFrame) -> float:
        return uar(*tested[["truth", "predicted"]].to_numpy(int).T)

    def held_out(
        self, fit: Procedure, features: Mapping[Key, pd.DataFrame], rows: pd.DataFrame
    ) -> np.ndarray:
        return fit.screener.scale.log_ratio(fit.screener.held_out)

    def conclusion(self, held_out: np.ndarray, rows: pd.DataFrame) -> Decision:
        known = held_out, rows["truth"].to_numpy(), rows["speaker"].to_numpy()
        return Decision(fit_scale(*known), specific_cut(*known, self.specificity), LEFT_OUT in rows)


def fit_procedure(
    cell: Cell,
    features: Mapping[Key, pd.DataFrame],
    training: pd.DataFrame,
    classifiers: Mapping[str, Mapping[str, Any]],
    specificity: float,
    nested: bool,
) -> Procedure:
    data, inputs = fit_inputs(features[cell.feature, cell.layer], training)
    settings = classifiers[cell.classifier]
    screener = fit_screener(cell.classifier, settings, data, LEFT_OUT in training, nested)
    cut = specific_cut(screener.held_out, data.labels, data.units, specificity)
    return Procedure(cell, inputs, screener, cut, nested)


def fit_screener(
    classifier: str,
    settings: Mapping[str, Any],
    training: Training,
    ratio: bool = False,
    balanced: bool = True,
) -> Screener:
    """If `balanced`, it has class weights and is tuned for UAR."""
    training = replace(training, balanced=balanced)
    model = fit_model(classifier, settings, training)
    held_out = held_out_margins(model, training)
    scale = fit_scale(held_out, training.labels, training.units)
    return Screener(model, scale, held_out, ratio, balanced)


def held_out_margins(model: Pipeline, training: Training) -> np.ndarray:
    """The training rows, each scored by a fit without its speaker.

    The settings stay as they were tuned, since others would give scores on another scale.
    """
    found = margins(model, training.features)  # all there is, if a class has a single speaker
    for train, test in mixed_folds(training.units, training.labels):
        found[test] = margins(refit(model, training.rows(train)), training.features[test])
    return found


def margins(model: Pipeline, features: np.ndarray) -> np.ndarray:
    """Scores on an open scale."""
    if hasattr(model, "decision_function"):
        return model.decision_function(features).astype(float)
    return log_odds(scores_and_decisions(model, features)[0])


def refit(model: Pipeline, training: Training) -> Pipeline:
    fresh, path = clone(model), ""
    last = fresh
    while isinstance(last, Pipeline):
        name, last = last.steps[-1]
        path += f"{name}__"
    weighs_itself = getattr(last, "class_weight", None)
    weights = training.weights if weighs_itself else training.row_weights()
    return fresh.fit(training.features, training.labels, **{f"{path}sample_weight": weights})
