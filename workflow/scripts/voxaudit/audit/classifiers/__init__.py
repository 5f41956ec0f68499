"""The classifiers. Each module has `fit(training, settings)`, which returns an estimator.

One that the target `model` can save also has `arrays(estimator)`, and `apply(arrays, features)`,
which gives the estimator's scores and their `screening.margins` from those arrays alone.

`shareable(model, features)` gives arrays for `apply` that hold nobody's features. It gets the whole
pipeline and its training rows. The arrays take unscaled features, since the scaler's minimum and
maximum are participants' own values.
"""
