"""From stored features to what a classifier is given: layers are fused, and gaps are filled.

Neighbouring layers are much alike, so a fusion's weight of zero does not mean that a layer holds
nothing.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from sklearn.preprocessing import StandardScaler

from voxaudit.audit.fitting import Training
from voxaudit.audit.splits import inner_folds, score_splits, unit_column
from voxaudit.features.stored import stacked_layers
from voxaudit.stats.folds import is_score
from voxaudit.stats.verdicts import MIN_TO_TEST

# Training rows that have this column are weighted by it.
WEIGHT = "training_weight"


class Fusion(NamedTuple):
    """The map from stacked layers to the weighted sum of their standardised values."""

    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray

    def __call__(self, stacked: np.ndarray) -> np.ndarray:
        standard = (stacked - self.mean.astype(stacked.dtype)) / self.spread.astype(stacked.dtype)
        by_layer = standard.reshape(len(stacked), len(self.weights), -1)
        return (self.weights @ by_layer).astype(np.float32)


def layer_weights(training: Training, layers: int) -> np.ndarray:
    """They sum to one, and are equal where no layer predicts anything.

    With more dimensions than speakers, any layer separates the training set, so training loss
    cannot tell layers apart. These are therefore Breiman's stacked regressions: a non-negative
    least-squares fit of the labels to each layer's out-of-fold ridge predictions.
    """
    target = training.labels - training.labels.mean()
    split = score_splits if is_score(training.labels) else inner_folds
    folds = split(training.units, training.labels)
    guesses = np.empty((len(target), layers))
    for number, layer in enumerate(np.hsplit(training.features, layers)):
        scaled = StandardScaler().fit_transform(layer.astype(float))
        kernel = scaled @ scaled.T / scaled.shape[1]
        for train, test in folds:
            ridge = kernel[np.ix_(train, train)] + np.eye(len(train))
            dual = np.linalg.solve(ridge, target[train])
            guesses[test, number] = kernel[np.ix_(test, train)] @ dual
    weights, _ = nnls(guesses, target)
    return weights / weights.sum() if weights.any() else np.full(layers, 1 / layers)


def fit_fusion(training: Training, layers: int) -> Fusion:
    scaler = StandardScaler().fit(training.features)
    return Fusion(scaler.mean_, scaler.scale_, layer_weights(training, layers))


class Imputation(NamedTuple):
    """It fills the gaps in features with the training rows' medians. NaN zeroes a column."""

    medians: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        lacking = np.isnan(values) | np.isnan(self.medians)
        return np.where(lacking, np.nan_to_num(self.medians), values) if lacking.any() else values


Inputs = Fusion | Imputation


def fit_imputation(values: np.ndarray) -> Imputation:
    """A column with no value at all is filled with zeros."""
    if not np.isnan(values).any():
        return Imputation(np.median(values, axis=0))
    return Imputation(pd.DataFrame(values).median().fillna(0).to_numpy(values.dtype))


def without_rare(imputation: Imputation, data: Training) -> Imputation:
    """Among held vowels, two broken voices can have a speech rate. No weight can be learned for
    it, and its median would be theirs."""
    if (has := ~np.isnan(data.features)).all():
        return imputation
    speakers = pd.DataFrame(has).groupby(data.units).any().sum().to_numpy()
    rare = (speakers < MIN_TO_TEST) & ~has.all(axis=0)
    return Imputation(np.where(rare, np.nan, imputation.medians))


def filled(values: np.ndarray) -> np.ndarray:
    """For a test that shuffles the labels, which the medians never see."""
    return fit_imputation(values)(values)


def training_data(features: pd.DataFrame, rows: pd.DataFrame, split_by: str) -> Training:
    values = features.loc[rows["recording"]].to_numpy()
    units = rows[unit_column(split_by)].to_numpy()
    weights = rows[WEIGHT].to_numpy() if WEIGHT in rows else None
    return Training(values, rows["truth"].to_numpy(), units, weights)


def fit_inputs(
    features: pd.DataFrame, training: pd.DataFrame, split_by: str = "speaker"
) -> tuple[Training, Inputs]:
    """What a classifier is fitted on, and the map that makes the same of other rows' features.

    Stacked layers are fused, and gaps are filled, by what is learned from `training` alone.
    """
    data, layers = training_data(features, training, split_by), stacked_layers(features)
    inputs = fit_fusion(data, len(layers)) if layers else fit_imputation(data.features)
    inputs = without_rare(inputs, data) if isinstance(inputs, Imputation) else inputs
    return replace(data, features=inputs(data.features)), inputs


def classifier_inputs(
    features: pd.DataFrame, training: pd.DataFrame, unseen: pd.DataFrame, split_by: str = "speaker"
) -> tuple[Training, np.ndarray]:
    """Both sides' features."""
    data, inputs = fit_inputs(features, training, split_by)
    return data, inputs(features.loc[unseen["recording"]].to_numpy())
