"""Does each setting work, and is one better than another?

`predictions` stacks every setting's averaged predictions, under `model`, `setting` and `epoch`.
"""

from collections.abc import Sequence
from itertools import combinations

import pandas as pd

from voxaudit.nusd.ensemble import by_speaker, is_unbiased, scorable
from voxaudit.stats.f1 import compare_f1, f1_table
from voxaudit.stats.performance import Comparison, performance_table
from voxaudit.stats.permutation import holm

EVALUATION = ["set", "epoch", "headline"]


def score_table(predictions: pd.DataFrame, reported: Sequence[str]) -> pd.DataFrame:
    """F1, rates and AUC with intervals, for each setting, set and epoch."""
    keys, parts = ["model", "setting", *EVALUATION], []
    for values, rows in _evaluated(predictions).groupby(keys, sort=False):
        speakers = by_speaker(rows)
        table = pd.concat([f1_table(speakers), performance_table(speakers)], ignore_index=True)
        table["above_chance"] = table["above_chance"].where(table["p"].notna())
        counts = {"speakers": rows["speaker"].nunique(), "positive": speakers["truth"].sum()}
        labels = {**dict(zip(keys, values, strict=True)), "reported": values[1] in reported}
        parts.append(_prefixed(table.drop(columns="n"), {**labels, **counts}))
    return pd.concat(parts, ignore_index=True)


def comparison_table(predictions: pd.DataFrame, reported: Sequence[str]) -> pd.DataFrame:
    """Each pair of a model's reported settings in F1-AVG: the later one (A) less the earlier (B).

    Holm's correction runs over the pairs of all models, for each set and epoch.
    """
    keys, rows = ["model", *EVALUATION], []
    for values, group in _evaluated(predictions).groupby(keys, sort=False):
        frames = {name: by_speaker(part) for name, part in group.groupby("setting")}
        for b, a in combinations([name for name in reported if name in frames], 2):
            comparison = compare_f1(frames[a], frames[b]).set_index("metric").loc["f1_macro"]
            rows.append((*values, a, b, *comparison))
    table = pd.DataFrame(rows, columns=[*keys, "setting_a", "setting_b", *Comparison._fields])
    table["p_holm"] = table.groupby(EVALUATION)["p"].transform(lambda p: holm(p.to_numpy(float)))
    return table.astype({"n": int})


def _evaluated(predictions: pd.DataFrame) -> pd.DataFrame:
    rows = scorable(predictions)
    return rows.assign(headline=is_unbiased(rows))


def _prefixed(table: pd.DataFrame, labels: dict) -> pd.DataFrame:
    return table.assign(**labels)[[*labels, *table.columns]]
