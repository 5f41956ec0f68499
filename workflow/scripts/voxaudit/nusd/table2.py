"""The paper's Table 2, and beside each of its figures the ones that say how far to trust it."""

import pandas as pd

from voxaudit.nusd.catalogue import MODELS
from voxaudit.nusd.published import published_table

# Our column: the set, epoch, metric and field of the scores table that fill it.
SCORES = {
    "dev_speakers": ("dev", "selected", "f1_macro", "speakers"),
    "dev_positive": ("dev", "selected", "f1_macro", "positive"),
    "f1_avg": ("dev", "selected", "f1_macro", "value"),
    "f1_avg_low": ("dev", "selected", "f1_macro", "low"),
    "f1_avg_high": ("dev", "selected", "f1_macro", "high"),
    "f1_nd": ("dev", "selected", "f1_negative", "value"),
    "f1_d": ("dev", "selected", "f1_positive", "value"),
    "f1_avg_last": ("dev", "last", "f1_macro", "value"),
    "test_speakers": ("test", "selected", "f1_macro", "speakers"),
    "f1_avg_test": ("test", "selected", "f1_macro", "value"),
    "f1_avg_test_low": ("test", "selected", "f1_macro", "low"),
    "f1_avg_test_high": ("test", "selected", "f1_macro", "high"),
}
PROBES = {
    "sid_paper": ("paper_probe", "value"),
    "sid_refitted": ("paper_probe_refitted", "value"),
    "sid_linear": ("linear_probe", "value"),
    "sid_chance": ("paper_probe", "chance"),
    "sid_speakers": ("paper_probe", "speakers"),
    "sid_skipped": ("paper_probe", "skipped"),
    "sid_linear_chance": ("linear_probe", "chance"),
}
COUNTS = ["parameters", "dev_speakers", "dev_positive", "test_speakers", "sid_speakers"]


def table2(
    scores: pd.DataFrame, privacy: pd.DataFrame, runs: pd.DataFrame, *, published: bool
) -> pd.DataFrame:
    """A row for each model and reported setting, and the paper's rows if they apply."""
    score = scores.set_index(["model", "setting", "set", "epoch", "metric"]).to_dict("index")
    probe = privacy.set_index(["model", "setting", "attack"]).to_dict("index")
    parameters = runs.groupby(["model", "setting"])["parameters"].first()
    reported = scores.loc[scores["reported"], ["model", "setting"]].drop_duplicates()
    table = pd.DataFrame(
        {
            "source": "ours",
            "model": model,
            "setting": setting,
            "architecture": MODELS[model].architecture,
            "input": MODELS[model].input_feature,
            "parameters": parameters[model, setting],
            **{
                name: score.get((model, setting, *key), {}).get(field)
                for name, (*key, field) in SCORES.items()
            },
            **{name: probe[model, setting, key][field] for name, (key, field) in PROBES.items()},
            "sid_reseeded": probe[model, "reseeded", "paper_probe"]["value"],
        }
        for model, setting in reported.itertuples(index=False)
    )
    if published:
        table = pd.concat([table, published_table()], ignore_index=True)
    return table.astype(dict.fromkeys(COUNTS, "Int64"))
