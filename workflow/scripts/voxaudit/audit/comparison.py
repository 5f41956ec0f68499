"""Features side by side: each one's accuracy, gaps and speaker leakage, and a fusion's weights."""

from collections.abc import Sequence

import pandas as pd

from voxaudit.audit.fusion import layer_weights
from voxaudit.audit.inputs import training_data
from voxaudit.audit.splits import cohort_split
from voxaudit.evaluation.evaluate import with_attributes
from voxaudit.features.stored import Features, stacked_layers
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.performance import performance_table

COLUMNS = ["aspect", "metric", "attribute", "group_a", "group_b", "value", "low", "high", "chance"]
SHOWN_ATTACKS = ["linear_probe", "verification"]


def usual_layer(nested: pd.DataFrame) -> str:
    """The layer that most folds chose."""
    return nested.drop_duplicates(["repeat", "fold"])["layer"].value_counts().index[0]


def feature_profile(
    nested: pd.DataFrame, attributes: pd.DataFrame, attacks: pd.DataFrame
) -> pd.DataFrame:
    """One feature's rows, from predictions whose layer and classifier were chosen without them."""
    uar = performance_table(nested).query("metric == 'uar'")
    parts = [uar.assign(aspect="accuracy", chance=0.5)]
    if not attributes.empty:
        gaps = gap_table(with_attributes(nested, attributes), list(attributes))
        gaps = gaps[gaps["metric"].isin(["sensitivity", "specificity"])]
        parts.append(gaps.assign(aspect="gap", value=gaps["gap"], chance=0.0))
    shown = attacks[attacks["attack"].isin(SHOWN_ATTACKS)]
    parts.append(shown.assign(aspect="leakage", metric=shown["attack"]))
    return pd.concat(parts, ignore_index=True).reindex(columns=[*COLUMNS, "verdict"])


def fusion_weights(
    fusions: Features, everyone: pd.DataFrame, seeds: Sequence[int], split_by: str
) -> pd.DataFrame:
    rows = []
    for (feature, _), stacked in fusions.items():
        layers = stacked_layers(stacked)
        for seed in seeds:
            training = everyone.iloc[cohort_split(everyone, split_by, seed)[0]]
            weights = layer_weights(training_data(stacked, training, split_by), len(layers))
            rows += [(feature, seed, *pair) for pair in zip(layers, weights, strict=True)]
    return pd.DataFrame(rows, columns=["feature", "seed", "layer", "weight"])
