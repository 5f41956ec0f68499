"""From stored features to what a classifier is given: layers are fused, and gaps are filled."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.audit import fusion
from voxaudit.audit.fitting import Training
from voxaudit.audit.splits import unit_column
from voxaudit.features.stored import stacked_layers


class Imputation(NamedTuple):
    """It fills the gaps in a user's feature table with the training rows' medians."""

    medians: np.ndarray

    def __call__(self, values: np.ndarray) -> np.ndarray:
        lacking = np.isnan(values)
        return np.where(lacking, self.medians, values) if lacking.any() else values


Inputs = fusion.Fusion | Imputation


def fit_imputation(values: np.ndarray) -> Imputation:
    """A column with no value at all is filled with zeros."""
    if not np.isnan(values).any():
        return Imputation(np.median(values, axis=0))
    return Imputation(pd.DataFrame(values).median().fillna(0).to_numpy(values.dtype))


def filled(values: np.ndarray) -> np.ndarray:
    """For a test that shuffles the labels, which the medians never see."""
    return fit_imputation(values)(values)


def training_data(features: pd.DataFrame, rows: pd.DataFrame, split_by: str) -> Training:
    values = features.loc[rows["recording"]].to_numpy()
    return Training(values, rows["truth"].to_numpy(), rows[unit_column(split_by)].to_numpy())


def fit_inputs(
    features: pd.DataFrame, training: pd.DataFrame, split_by: str = "speaker"
) -> tuple[Training, Inputs]:
    """What a classifier is fitted on, and the map that makes the same of other rows' features.

    Stacked layers are fused, and gaps are filled, by what is learned from `training` alone.
    """
    data, layers = training_data(features, training, split_by), stacked_layers(features)
    inputs = fusion.fit_fusion(data, len(layers)) if layers else fit_imputation(data.features)
    return replace(data, features=inputs(data.features)), inputs


def classifier_inputs(
    features: pd.DataFrame, training: pd.DataFrame, unseen: pd.DataFrame, split_by: str = "speaker"
) -> tuple[Training, np.ndarray]:
    """Both sides' features."""
    data, inputs = fit_inputs(features, training, split_by)
    return data, inputs(features.loc[unseen["recording"]].to_numpy())
