"""What both studies' tables are made from, and their tables about the corpus.

A function here is called for any parameter of its name: see `voxaudit.workflow.calls`.
"""

from typing import Any

import pandas as pd

from voxaudit.corpora import confounds
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.recordings import labels
from voxaudit.errors import Skipped
from voxaudit.evaluation.evaluate import evaluate
from voxaudit.shortcuts.conditions import channel_columns
from voxaudit.shortcuts.confounds import confound_columns
from voxaudit.shortcuts.models import Split, shortcut_features, shortcut_table
from voxaudit.stats.adjusted import RECORDING
from voxaudit.tables.columns import own_columns
from voxaudit.tables.users import column_name


def attributes(listed: pd.DataFrame, grouping: dict[str, Any], label: str) -> pd.DataFrame:
    return attribute_table(listed, grouping["subgroups"], label, grouping["age_cutoff"])[0]


def labelled(recordings: pd.DataFrame, label: str) -> pd.DataFrame:
    truth = labels(recordings, label)
    return recordings.loc[truth.index].assign(truth=truth)


def confound_values(
    listed: pd.DataFrame,
    confound_names: list[str] | None,
    label: str,
    age_cutoff: int,
    symptoms: list[str],
) -> pd.DataFrame:
    return confounds.confound_values(listed, confound_names, label, age_cutoff, symptoms=symptoms)


def channel(conditions: pd.DataFrame | None, symptoms: list[str]) -> pd.DataFrame | None:
    """The recording conditions that the verdict adjusts for, if it has audio to measure."""
    if conditions is None or RECORDING in map(column_name, symptoms):
        return None
    return channel_columns(conditions)


def adjusted_for(confound_values: pd.DataFrame, channel: pd.DataFrame | None) -> pd.DataFrame:
    return confound_values if channel is None else confound_values.join(channel)


def others(
    labelled: pd.DataFrame,
    listed: pd.DataFrame,
    confound_values: pd.DataFrame,
    label: str,
    symptoms: list[str],
    severity_name: str | None,
) -> confounds.Others:
    named = [*symptoms, *filter(None, [severity_name])]
    return confounds.other_values(listed, labelled["truth"], list(confound_values), label, named)


def site_values(listed: pd.DataFrame, label: str) -> pd.Series | None:
    return confounds.site_values(listed, label)


def demographics(listed: pd.DataFrame, label: str) -> pd.DataFrame:
    return confounds.demographics(listed, label)


def run_settings(
    label: str,
    grouping: dict[str, Any],
    primary: dict[str, str] | None,
    confound_names: list[str] | None,
    symptoms: list[str],
    severity_name: str | None,
    prevalence: float | None,
) -> dict[str, Any]:
    """What `voxaudit evaluate` needs to judge a results folder as its own run did."""
    named = {"confounds": confound_names, "symptoms": symptoms, "severity": severity_name}
    return {"label": label, **grouping, "primary": primary, **named, "prevalence": prevalence}


def severities(listed: pd.DataFrame, severity_name: str | None, label: str) -> pd.Series | None:
    if severity_name is None:
        return None
    return confounds.named_column(listed, severity_name, label, "config: severity")


def evaluation(
    predictions: pd.DataFrame,
    attributes: pd.DataFrame,
    primary: dict[str, str] | None,
    severities: pd.Series | None,
) -> dict[str, pd.DataFrame | Skipped]:
    return evaluate(predictions, attributes, primary, severity=severities)


def headline(predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows of the model that the report's answers describe."""
    return own_columns(predictions[predictions["headline"]]).reset_index(drop=True)


def headline_recordings(headline: pd.DataFrame) -> pd.DataFrame:
    return headline


def best_of() -> int:
    """Of how many models the headline was the best, on the very speakers who test it."""
    return 1


def suspects(
    labelled: pd.DataFrame,
    audio_index: pd.DataFrame,
    grouping: dict[str, Any],
    label: str,
    confound_values: pd.DataFrame,
) -> pd.DataFrame:
    """Each column that might give the label away."""
    names = list({column_name(name): name for name in ["gender", *grouping["subgroups"]]}.values())
    groups, _ = attribute_table(labelled, names, label, grouping["age_cutoff"])
    others = confound_values.drop(columns=[*map(column_name, groups)], errors="ignore")
    return confound_columns(labelled, audio_index, groups.join(others))


def shortcuts(
    recordings: pd.DataFrame,
    measures: pd.DataFrame,
    headline_splits: list[Split],
    label: str,
    denoised: bool,
) -> pd.DataFrame:
    features = shortcut_features(recordings, measures, label, denoised=denoised)
    return shortcut_table(features, headline_splits)
