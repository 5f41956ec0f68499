"""Which of the configured cohorts can be fitted, and what to warn of before any long work."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from voxaudit.audit import design
from voxaudit.audit.cohorts import FULL_COHORT, class_sizes, members, why_too_small
from voxaudit.audit.hold_out import require_trainable, with_sites
from voxaudit.corpora.attributes import LACKED, ONE_GROUP, attribute_table
from voxaudit.corpora.confounds import check_named
from voxaudit.corpora.model import Problem
from voxaudit.errors import InputError

SMALL_CLASS = 15
SMALL_SUBGROUP_CLASS = 10


def plan_grid(
    recordings: pd.DataFrame,
    cohorts: pd.DataFrame,
    study: Mapping[str, Any],
    lacking_layers: Mapping[str, list[str]],
) -> tuple[dict[str, Any], list[Problem]]:
    """`fitted`: task → its cohorts. `skipped`: task → cohort → why. And the warnings."""
    tasks = design.tasks(study["corpus"])
    fitted: dict[str, list[str]] = {name: [] for name in tasks}
    skipped: dict[str, dict[str, str]] = {name: {} for name in tasks}
    warnings = []
    for name, task in tasks.items():
        for dataset_config in study["dataset_configs"]:
            if name == "depression_all" and dataset_config != design.CROSS_CONDITION_COHORT:
                continue
            cohort = members(recordings, cohorts, dataset_config, task)
            reason = why_too_small(cohort, f"{name}/{dataset_config}", study["split_by"])
            if reason and dataset_config == "gender_balanced":
                if task.label == "gender":
                    reason = "a cohort cannot be balanced for gender when gender is the label"
                elif recordings["gender"].isna().all():
                    reason = "the cohort gender_balanced needs a `gender` column; add one"
            if reason:
                skipped[name][dataset_config] = reason
                warnings.append(reason)
                continue
            fitted[name].append(dataset_config)
            if (smaller := min(class_sizes(cohort))) < SMALL_CLASS:
                warnings.append(
                    f"small cohort: {name}/{dataset_config} has {smaller} speakers in its "
                    "smaller class, so its rates will be rough"
                )
    main_task = next(iter(tasks.values()))
    everyone = members(recordings, cohorts, FULL_COHORT, main_task)
    attributes, unusable = attribute_table(
        recordings, study["subgroups"], main_task.label, study["age_cutoff"]
    )
    check_named(recordings, study, main_task.label)
    if any(fitted.values()):
        sites = study.get("cross_validation", {}).get("hold_out")
        require_trainable(with_sites(everyone, recordings, sites, main_task.label))
    if "age_group" in recordings:
        warnings.append("the manifest's own `age_group` column is used, and `age_cutoff` is not")
    named = {study.get("primary_contrast", {}).get("attribute"): "primary_contrast"}
    if study["mitigation"]["methods"]:
        named |= dict.fromkeys(study["mitigation"]["attributes"], "mitigation.attributes")
    for attribute in sorted(named.keys() & unusable.keys()):
        raise InputError(
            f"config: audit.{named[attribute]}: `{attribute}` gives no subgroups, since "
            f"{unusable[attribute]}; name another attribute."
        )
    warnings += [
        f"the encoder {name} lacks these layers, and runs without them: {', '.join(layers)}"
        for name, layers in lacking_layers.items()
    ]
    problems = [Problem("warning", "", "", w) for w in warnings + _thin(everyone, attributes)]
    if "depression" not in recordings:  # it is a default subgroup for Pitt's sake
        unusable.pop("depression", None)
    if unusable.get("site") in (LACKED, ONE_GROUP):
        del unusable["site"]
    problems += [Problem("note", "", "", f"no subgroups by {a}: {w}") for a, w in unusable.items()]
    return {"fitted": fitted, "skipped": skipped}, problems


def _thin(everyone: pd.DataFrame, attributes: pd.DataFrame) -> list[str]:
    warnings = []
    for attribute, groups in attributes.loc[everyone.index].items():
        for group in groups.cat.categories:
            negative, positive = class_sizes(everyone[groups == group])
            if min(negative, positive) < SMALL_SUBGROUP_CLASS:
                warnings.append(
                    f"small subgroup: {attribute} = {group} has {positive} positive and "
                    f"{negative} negative speakers"
                )
        if missing := groups.isna().sum():
            warnings.append(f"{missing} recordings lack {attribute}, and are in none of its groups")
    return warnings
