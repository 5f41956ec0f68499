"""The paper's Table 2, and beside each of its figures the ones that say how far to trust it."""

import pandas as pd

from voxaudit.nusd.catalogue import MODELS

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

# Table 2 of Wang, Ravi and Alwan (Interspeech 2023), as published: DAIC-WOZ's dev set.
PUBLISHED_COLUMNS = [
    *("model", "setting", "architecture", "input", "parameters"),
    *("f1_avg", "f1_nd", "f1_d", "sid_paper"),
]
# The paper truncates its parameter counts. Rows without a model are other studies that it quotes.
PUBLISHED_ROWS = [
    ("depaudionet_mel", "baseline", "DepAudioNet", "mel", 280e3, 0.6081, 0.6977, 0.5185, None),
    ("depaudionet", "baseline", "DepAudioNet", "raw", 445e3, 0.6259, 0.7755, 0.4762, 0.1004),
    ("depaudionet", "usd", "DepAudioNet", "raw", 459e3, 0.6830, 0.7826, 0.5833, 0.0891),
    ("depaudionet", "5", "DepAudioNet", "raw", 459e3, 0.7086, 0.8085, 0.6087, 0.0805),
    ("ecapa", "baseline", "ECAPA-TDNN", "raw", 595e3, 0.6329, 0.7273, 0.5385, 0.4233),
    ("ecapa", "usd", "ECAPA-TDNN", "raw", 609e3, 0.7086, 0.8085, 0.6087, 0.0938),
    ("ecapa", "5", "ECAPA-TDNN", "raw", 609e3, 0.7349, 0.8333, 0.6364, 0.0468),
    (None, "baseline", "FVTC-CNN", "formants", None, 0.6400, 0.4600, 0.8200, None),
    (None, "baseline", "Speech SimCLR", "mel", None, 0.6578, 0.7556, 0.5600, None),
    (None, "baseline", "CPC", "mel", None, 0.6762, 0.7317, 0.6207, None),
    (None, "baseline", "CNN-LSTM", "speaker emb. + openSMILE", None, 0.685, 0.86, 0.51, None),
    (None, "baseline", "SpeechFormer", "wav2vec", 33e6, 0.6940, None, None, None),
    (None, "baseline", "Vowel-based", "mel", None, 0.7000, 0.8400, 0.5600, None),
]


def published_table() -> pd.DataFrame:
    table = pd.DataFrame(PUBLISHED_ROWS, columns=PUBLISHED_COLUMNS).assign(source="published")
    table.loc[table["model"].notna(), ["dev_speakers", "dev_positive"]] = 35, 12
    return table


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
