"""The paper's grid: every cell, fitted and tested in each 70/30 split of each cohort.

Its Train-Bal/Test-Rem trains on a balanced cohort, and tests on that cohort's `test` rows and the
`remaining` ones. Its cross-condition test scores the model of one of Pitt's labels against the
other label, on the `gender_balanced` cohort.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from voxaudit.audit.classifiers import fit_model
from voxaudit.audit.cohorts import FULL_COHORT, members, why_unfit
from voxaudit.audit.design import Cell, Task
from voxaudit.audit.fitting import Settings, in_parallel, scores_and_decisions
from voxaudit.audit.inputs import classifier_inputs
from voxaudit.audit.splits import cohort_split, unit_column
from voxaudit.errors import Skipped
from voxaudit.features.stored import Features

Sides = tuple[pd.DataFrame, pd.DataFrame]


def task_sides(
    recordings: pd.DataFrame,
    cohorts: pd.DataFrame,
    name: str,
    task: Task,
    dataset_config: str,
    split_by: str,
    seed: int,
) -> Sides:
    """One split of a cohort for the task of this `name`, unless the cohort is too small."""
    cohort = members(recordings, cohorts, dataset_config, task)
    if reason := why_unfit(recordings, cohort, name, task, dataset_config, split_by):
        raise Skipped(reason)
    return split_cohort(cohort, members(recordings, cohorts, FULL_COHORT, task), split_by, seed)


def split_cohort(cohort: pd.DataFrame, everyone: pd.DataFrame, split_by: str, seed: int) -> Sides:
    """The training rows, and the rows to score with their `set`.

    `remaining` rows are those of `everyone` outside the cohort, less any that share their
    `split_by` column with a training row.
    """
    train, test = cohort_split(cohort, split_by, seed)
    training, unit = cohort.iloc[train], unit_column(split_by)
    outside = everyone[~everyone["recording"].isin(cohort["recording"])]
    remaining = outside[~outside[unit].isin(training[unit])]
    unseen = pd.concat([cohort.iloc[test].assign(set="test"), remaining.assign(set="remaining")])
    return training, unseen[["recording", "speaker", "set", "truth"]]


def predict(
    features: pd.DataFrame,
    training: pd.DataFrame,
    unseen: pd.DataFrame,
    classifier: str,
    settings: Mapping[str, Any],
    split_by: str = "speaker",
) -> pd.DataFrame:
    """`unseen` with the `score` and `predicted` of a classifier fitted on `training`."""
    data, values = classifier_inputs(features, training, unseen, split_by)
    scores, predicted = scores_and_decisions(fit_model(classifier, settings, data), values)
    return unseen.assign(score=scores, predicted=predicted)


def split_predictions(
    cells: Sequence[Cell],
    features: Features,
    sides: Sides,
    classifiers: Settings,
    split_by: str,
    processes: int = 1,
) -> dict[Cell, pd.DataFrame]:
    fit = partial(_predict_cell, features, sides, classifiers, split_by)
    return dict(zip(cells, in_parallel(fit, cells, processes), strict=True))


def _predict_cell(
    features: Features, sides: Sides, classifiers: Settings, split_by: str, cell: Cell
) -> pd.DataFrame:
    name = cell.classifier
    return predict(features[cell[:2]], *sides, name, classifiers[name], split_by)
