"""Features side by side: accuracy, gaps and speaker leakage, with each one's best cell."""

import pandas as pd

from voxaudit.evaluation.evaluate import with_attributes
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.performance import performance_table

COLUMNS = ["aspect", "metric", "attribute", "group_a", "group_b", "value", "low", "high", "chance"]
SHOWN_ATTACKS = ["linear_probe", "verification"]


def usual_layer(nested: pd.DataFrame) -> str:
    """The layer that most folds chose."""
    return nested.drop_duplicates("fold")["layer"].value_counts().index[0]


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
