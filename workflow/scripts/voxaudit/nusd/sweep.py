"""The runs that a config asks for, and what each one trains with. `study` is its `nusd` section.

A setting is `baseline`, `usd`, a β as text or a variant's name. It is the `beta` in a run's path.
"""

import math
from collections.abc import Mapping
from typing import Any

from voxaudit.errors import InputError, require_known
from voxaudit.nusd.catalogue import MODELS, OBJECTIVE_NAMES

Study = Mapping[str, Any]

BASELINE, USD, RESEEDED = "baseline", "usd", "reseeded"
DAIC_WOZ_SEGMENTS_PER_CLASS = 468
PROTECTING_KEYS = ("lambda", "dimensions", "components", "noise")
HOPS_PER_SECOND, HOP = 31.25, 512


def check_sweep(study: Study) -> None:
    require_known("nusd.models", study["models"], MODELS)
    for model in study["models"]:
        needed = ["learning_rates"] + ([] if MODELS[model].baseline_only else ["lambdas"])
        if missing := [key for key in needed if model not in study[key]]:
            raise InputError(f"config: nusd.{missing[0]} lacks `{model}`; add it.")
    trainable = [model for model in study["models"] if not MODELS[model].baseline_only]
    for name, variant in study["variants"].items():
        key, model = f"nusd.variants.{name}", variant["model"]
        if name in (BASELINE, USD, RESEEDED):
            raise InputError(f"config: {key}: that name is taken; choose another.")
        if model not in trainable:
            raise InputError(f"config: {key}.model: name a raw-audio model of `nusd.models`.")
        require_known(f"{key}.objective", [variant["objective"]], OBJECTIVE_NAMES)
        require_known(f"{key}.blocks", variant["blocks"], MODELS[model].blocks)
        if not (any(variant["blocks"].values()) or any(map(variant.get, PROTECTING_KEYS))):
            keys = ", ".join(f"`{name}`" for name in PROTECTING_KEYS)
            raise InputError(f"config: {key}: it is the baseline; set one of {keys}.")
        if variant.get("components", 0) > variant.get("dimensions", math.inf):
            raise InputError(f"config: {key}.components: it may be at most `dimensions`.")
    if keep := kept_setting(study):
        require_known("nusd.keep.model", [keep["model"]], study["models"])
        require_known("nusd.keep.setting", [keep["setting"]], settings(study, keep["model"]))


def kept_setting(study: Study) -> dict[str, str] | None:
    if (keep := study.get("keep")) is None:
        return None
    setting = keep["setting"]
    return keep | {"setting": setting if isinstance(setting, str) else setting_name(setting)}


def setting_name(beta: float) -> str:
    return f"{beta:.12g}"


def settings(study: Study, model: str) -> list[str]:
    if MODELS[model].baseline_only:
        return [BASELINE]
    variants = [name for name, variant in study["variants"].items() if variant["model"] == model]
    return [BASELINE, USD, *map(setting_name, sorted(study["betas"])), *variants]


def sweep(study: Study) -> list[tuple[str, str]]:
    """Every model and setting, with the models in the order of the paper's table."""
    models = [model for model in MODELS if model in study["models"]]
    return [(model, setting) for model in models for setting in settings(study, model)]


def reported_settings(study: Study) -> list[str]:
    """The settings of Table 2 and Figure 2. If `report_beta` is not run, the nearest β stands."""
    by_distance = sorted(study["betas"], key=lambda b: abs(math.log(b / study["report_beta"])))
    return [BASELINE, USD, *map(setting_name, by_distance[:1]), *study["variants"]]


def control_seeds(study: Study) -> list[int]:
    """For each seed, another whose baseline is the control. A lone seed needs one more run."""
    seeds = study["seeds"]
    return [*seeds[1:], seeds[0]] if len(seeds) > 1 else [seeds[0] + 1]


def lambdas(study: Study, model: str, setting: str) -> tuple[float, float] | None:
    """λ for feature extraction and for feature processing."""
    if setting == BASELINE:
        return None
    if variant := study["variants"].get(setting):
        in_use = variant["lambda"] or any(variant["blocks"].values())
        return (variant["lambda"], variant["lambda"]) if in_use else None
    given = study["lambdas"][model]
    if setting == USD:
        return given["usd"], given["usd"]
    return float(setting) * given["fp"], given["fp"]


def recipe(study: Study, model: str, setting: str, seed: int) -> dict[str, Any]:
    """The fields of a `training.Recipe`."""
    per_class = study["segments_per_class"]
    if per_class is None and study["corpus"]["format"] == "daic-woz":
        per_class = DAIC_WOZ_SEGMENTS_PER_CLASS
    return {
        "model": model,
        "seed": seed,
        "epochs": study["epochs"],
        "learning_rate": study["learning_rates"][model],
        "lambdas": lambdas(study, model, setting),
        "segment_samples": segment_samples(study),
        "segments_per_class": per_class,
        **(variant_fields(study["variants"][setting]) if setting in study["variants"] else {}),
    }


def variant_fields(variant: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "objective": variant["objective"],
        "blocks": variant["blocks"],
        "dimensions": variant.get("dimensions"),
        "components": variant.get("components"),
        "noise": variant.get("noise", 0),
    }


def segment_samples(study: Study) -> int:
    """A whole number of the networks' hops, so that raw and mel segments hold the same audio."""
    return round(study["segment_seconds"] * HOPS_PER_SECOND) * HOP
