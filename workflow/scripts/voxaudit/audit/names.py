"""What the config may name as a classifier or a mitigation. The Snakefile imports this."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class Classifier(NamedTuple):
    title: str  # in the report
    # Whether its score is the probability of 1, cut at a half, and not a decision value, cut at 0.
    gives_probabilities: bool
    # Its `classifier_settings` and their defaults, unless the config's schema declares them.
    settings: Mapping[str, Any] | None = None


CLASSIFIERS = {
    "svm": Classifier("SVM", False),
    "rf": Classifier("RF", True),
    "mlp": Classifier("MLP", True),
    "logistic": Classifier("logistic regression", True),
}
# What `classifiers` may name where the outcome is a score, with the titles in the report.
REGRESSORS = {"ridge": "ridge regression", "svm": "SVM", "rf": "RF", "mlp": "MLP"}
GIVE_PROBABILITIES = tuple(name for name in CLASSIFIERS if CLASSIFIERS[name].gives_probabilities)

MITIGATIONS = ("reweighting", "thresholds", "erasure")
NEED_THE_ATTRIBUTE = ("thresholds",)  # at prediction time
