"""Subgroup thresholds for equalised odds (Hardt, Price and Srebro, 2016), through fairlearn.

It suits scores that are shifted for one group. Where a group's scores separate the classes less
well, it equalises by deciding some of the better group's cases at random.
"""

import zlib

import numpy as np
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator, clone

from voxaudit.audit.fitting import Training, scores_and_decisions
from voxaudit.audit.mitigations import MISSING, Fit, Groups, ScoresAndDecisions
from voxaudit.audit.splits import inner_folds


class _Scores(BaseEstimator):
    """fairlearn wants an estimator, and the scores are already made."""

    def fit(self, *_: object) -> "_Scores":
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, column: np.ndarray) -> np.ndarray:
        return column[:, 0]


def mitigate(
    fit: Fit, training: Training, unseen: np.ndarray, groups: Groups
) -> ScoresAndDecisions:
    """Groups that lack a class in training, and rows without a group, keep the usual threshold."""
    model, labels = fit(training), training.labels
    scores, decisions = scores_and_decisions(model, unseen)
    with_both = np.intersect1d(*(groups.training[labels == label] for label in (0, 1)))
    with_both = with_both[with_both != MISSING]
    fitted, applied = np.isin(groups.training, with_both), np.isin(groups.unseen, with_both)
    if len(with_both) < 2 or not applied.any():
        return scores, decisions

    # A model's scores on its own training rows are too good to set a threshold by.
    held_out = np.empty(len(labels))
    for train, test in inner_folds(training.units, labels):
        inner = clone(model).fit(training.features[train], labels[train])
        held_out[test], _ = scores_and_decisions(inner, training.features[test])
    rule = ThresholdOptimizer(
        estimator=_Scores(),
        constraints="equalized_odds",
        objective="balanced_accuracy_score",
        predict_method="predict",
    ).fit(held_out[fitted, None], labels[fitted], sensitive_features=groups.training[fitted])
    # The coin is seeded by who trained, so that each fold tosses its own, the same in every run.
    decisions[applied] = rule.predict(
        scores[applied, None].astype(float),
        sensitive_features=groups.unseen[applied],
        random_state=zlib.crc32(" ".join(map(str, training.units)).encode()),
    )
    return scores, decisions
