"""What both studies' tables are made from, and their tables about the corpus.

A function here is called for any parameter of its name: see `voxaudit.workflow.calls`.
"""

from typing import Any

import pandas as pd

from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import labels
from voxaudit.shortcuts.confounds import confound_columns
from voxaudit.shortcuts.models import Split, shortcut_features, shortcut_table
from voxaudit.tables.columns import model_keys


def attributes(listed: pd.DataFrame, grouping: dict[str, Any], label: str) -> pd.DataFrame:
    return attribute_table(listed, grouping["subgroups"], label, grouping["age_cutoff"])[0]


def labelled(recordings: pd.DataFrame, label: str) -> pd.DataFrame:
    truth = labels(recordings, label)
    return recordings.loc[truth.index].assign(truth=truth)


def suspects(
    labelled: pd.DataFrame, audio_index: pd.DataFrame, grouping: dict[str, Any], label: str
) -> pd.DataFrame:
    """Each column that might give the label away."""
    names = list(dict.fromkeys(["gender", *grouping["subgroups"]]))
    groups, _ = attribute_table(labelled, names, label, grouping["age_cutoff"])
    return confound_columns(labelled, audio_index, groups)


def confusion(predictions: pd.DataFrame) -> pd.DataFrame:
    """The headline model's confusion matrix. A speaker's recordings and repeats share one vote."""
    rows = predictions[predictions["headline"]]
    votes = rows.groupby([*model_keys(rows), "truth", "speaker"])["predicted"].mean()
    sides = pd.DataFrame({"predicted_0": 1 - votes, "predicted_1": votes})
    return sides.groupby(votes.index.names[:-1]).sum().reset_index()


def shortcuts(
    recordings: pd.DataFrame,
    measures: pd.DataFrame,
    headline_splits: list[Split],
    label: str,
    denoised: bool,
) -> pd.DataFrame:
    features = shortcut_features(recordings, measures, label, denoised=denoised)
    return shortcut_table(features, headline_splits)
