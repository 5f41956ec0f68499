"""How the config's names read in a table or a figure."""

import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

import pandas as pd

from voxaudit.audit.names import CLASSIFIERS, REGRESSORS
from voxaudit.nusd.catalogue import MODELS

METHODS = {"baseline": "Baseline", "reseeded": "Baseline, reseeded", "usd": "USD"}
EVALUATIONS = {
    ("dev", "selected"): "dev, epoch chosen on dev",
    ("dev", "last"): "dev, last epoch",
    ("test", "selected"): "test, epoch chosen on dev",
    ("test", "last"): "test, last epoch",
}
LAYERS = {
    **{f"se_res2_{n}": f"SE-Res2-{n}" for n in (1, 2, 3)},
    **{f"{name.lower()}{n}": f"{name} {n}" for name in ("Conv", "LSTM") for n in (1, 2)},
    "input": "Input layer",
    "concat_conv": "Concat-Conv",
}
METRIC_NAMES = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "uar": "UAR",
    "auc": "AUC",
}
NAMES = {
    "imbalanced": "Full",
    "balanced": "Balanced",
    "gender_balanced": "Gender-balanced",
    "mfcc": "MFCC",
    "egemaps": "eGeMAPS",
    "clinical": "clinical measures",
    **{name: classifier.title for name, classifier in CLASSIFIERS.items()},
    **REGRESSORS,
    "ccc": "concordance",
    "rmse": "RMSE",
    "mae": "MAE",
    "spearman": "Spearman's ρ",
    "r": "correlation",
    "matched": "Matched",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "truth": "the label",
    "ci": "CI",
    "ad": "AD",
    "age_group": "age group",
    "mmse": "MMSE",
    "hamd": "HAM-D",
    "uar": "UAR",
    "auc": "AUC",
    "sample_rate": "sample rate",
    "level_db": "level in dB",
    "seconds": "length in seconds",
    "recording": "recording conditions",
}
GENDERS = {"female": "women", "male": "men"}
PERTURBATIONS = {
    "telephone": "a telephone line",
    "codec": "a lossy codec",
    "reverberation": "reverberation",
    "level": "a level 20 dB lower",
}


def model_title(model: str) -> str:
    return MODELS[model].title


def method_title(setting: str) -> str:
    return f"NUSD, β = {setting}" if is_beta(setting) else METHODS.get(setting, setting)


def is_beta(setting: str) -> bool:
    return setting[0].isdigit()


def is_variant(setting: str) -> bool:
    return not is_beta(setting) and setting not in METHODS


def layer_title(layer: str) -> str:
    return LAYERS.get(layer, layer.capitalize())


def title(name: str) -> str:
    return NAMES.get(name, name)


def task_title(task: str) -> str:
    return title(unquote(task))


def feature_title(feature: str, layer: str) -> str:
    if layer == "all":
        return title(feature)
    return f"{title(feature)} {layer if layer == 'latent' else f'layer {layer}'}"


def cell_title(feature: str, layer: str, classifier: str) -> str:
    if classifier == "nested":
        return "the nested choice"
    if classifier == "supplied":
        return f"the supplied model {feature}"
    return f"{feature_title(feature, layer)}, {title(classifier)}"


def perturbation_title(name: str) -> str:
    if name.startswith("noise_"):
        return f"noise at {name[6:-2].replace('-', '−')} dB SNR"
    return PERTURBATIONS[name]


def model_name(row: Any) -> str:
    """By the keys that either study gives a model."""
    if "setting" in row:
        return f"{model_title(row['model'])} ({method_title(row['setting'])})"
    if "feature" not in row:
        return "the model"
    return cell_title(row["feature"], row["layer"], row["classifier"])


def model_titles(table: pd.DataFrame) -> pd.Series:
    return pd.Series(map(model_name, table.to_dict("records")), table.index, dtype=str)


def listed(names: Iterable[str]) -> str:
    """Such as `age, gender and site`."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: float, noun: str) -> str:
    """Such as `1 recording` or `3 recordings`."""
    return f"{count:,.0f} {noun}{'s' * int(count != 1)}"


def group_title(attribute: str, group: str) -> str:
    """Such as `women`, or `speakers whose site is north`."""
    if attribute == "gender" and group in GENDERS:
        return GENDERS[group]
    if title(attribute) == "age group" and re.fullmatch(r"(over )?\d[\d\s–+-]*(or under)?", group):
        return f"speakers aged {group}"
    if "*" in attribute:
        return f"speakers whose {listed(map(title, attribute.split('*')))} are {group}"
    return f"speakers whose {title(attribute)} is {group}"


def people(label: str) -> tuple[str, str]:
    """What a sentence calls those whose label is 1, and 0."""
    return ("women", "men") if label == "gender" else ("patients", "controls")


def class_titles(task: str) -> dict[int, str]:
    special = {"ci": ("CI", "NCI"), "gender": ("female", "male")}
    positive, negative = special.get(task, (f"{task_title(task)} = 1", f"{task_title(task)} = 0"))
    return {1: positive, 0: negative}


def axis_rows(cells: list[tuple[str, str]]) -> list[str]:
    """Short labels for (feature, layer) pairs: a layer's name is enough with one encoder."""
    encoders = {feature for feature, layer in cells if layer != "all"}
    return [
        layer if layer != "all" and len(encoders) == 1 else feature_title(feature, layer)
        for feature, layer in cells
    ]


def pair_name(group_a: str, group_b: str) -> str:
    if group_b:
        return f"{group_a} − {group_b}"
    return f"{group_a} is the only group" if group_a else "no values"
