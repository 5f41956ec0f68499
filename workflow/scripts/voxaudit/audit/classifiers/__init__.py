"""The classifiers. Each module has `fit(training, settings)`, which returns an estimator.

One that the target `model` can save also has `arrays(estimator)`, and `apply(arrays, features)`,
which gives the estimator's scores and their `screening.margins` from those arrays alone.

`shareable(model, features)` gives arrays for `apply` that hold nobody's features. It gets the whole
pipeline and its training rows. The arrays take unscaled features, since the scaler's minimum and
maximum are participants' own values.

The estimator must be one that scikit-learn can clone, and whose own `fit` takes `sample_weight`,
since it is refitted to calibrate its scores. Seed it, and fit it with `training.row_weights()`,
which holds the class weights and a mitigation's. Tune it as `logistic` does, since the report's
methods say so. A setting's value is checked only if the audit's schema declares it. The names
`nested` and `supplied` are taken.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler

from voxaudit.audit.classifiers import forest, logistic, mlp, svm
from voxaudit.audit.fitting import Training
from voxaudit.audit.names import GIVE_PROBABILITIES

MODULES = {"svm": svm, "rf": forest, "mlp": mlp, "logistic": logistic}


def fit_model(classifier: str, settings: Mapping[str, Any], training: Training) -> Pipeline:
    scaler = MinMaxScaler().fit(training.features)
    scaled = replace(training, features=scaler.transform(training.features))
    model = make_pipeline(scaler, MODULES[classifier].fit(scaled, settings))
    # The calibration tables and a saved model's threshold go by the table of names.
    if (gives := hasattr(model, "predict_proba")) != (classifier in GIVE_PROBABILITIES):
        raise TypeError(f"the classifier `{classifier}`: set its `gives_probabilities` to {gives}.")
    return model
