"""Whom the audit tests, and what to refuse or warn of before any long work.

A cohort with under five speakers of a class is skipped, with the reason. If that follows only from
a fault in decoding, the run stops.
"""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from voxaudit.audit import design
from voxaudit.audit.cohorts import (
    FULL_COHORT,
    MIN_SPEAKERS_PER_CLASS,
    class_sizes,
    members,
    why_too_small,
    why_unfit,
)
from voxaudit.audit.hold_out import require_trainable, why_untrainable, with_sites
from voxaudit.audit.tasks import with_tasks
from voxaudit.corpora.attributes import LACKED, ONE_GROUP, attribute_table
from voxaudit.corpora.confounds import check_named
from voxaudit.corpora.model import Problem
from voxaudit.errors import InputError, Skipped
from voxaudit.stats.folds import is_score

SMALL_CLASS = 15
SMALL_SUBGROUP_CLASS = 10


def plan_audit(
    recordings: pd.DataFrame,
    cohorts: pd.DataFrame,
    study: Mapping[str, Any],
    lacking_layers: Mapping[str, list[str]],
) -> tuple[str | None, list[Problem]]:
    """Why the audit cannot run, if it cannot, and the warnings."""
    tasks = design.tasks(study["corpus"])
    main, main_task = next(iter(tasks.items()))
    tested, split_by = [(main, FULL_COHORT)], "speaker"
    if study["replication"]:
        tested, split_by = design.grid_cohorts(study), study["split_by"]
    reasons, warnings = {}, []
    for name, dataset_config in tested:
        cohort = members(recordings, cohorts, dataset_config, tasks[name])
        reason = why_unfit(recordings, cohort, name, tasks[name], dataset_config, split_by)
        reasons[name, dataset_config] = reason
        if reason:
            warnings.append(reason)
        else:
            warnings += _small(cohort, f"{name}/{dataset_config}")
    own = [reason for (name, _), reason in reasons.items() if name == main]
    refusal = own[0] if all(own) else None
    everyone = members(recordings, cohorts, FULL_COHORT, main_task)
    attributes, unusable = attribute_table(
        recordings, study["subgroups"], main_task.label, study["age_cutoff"]
    )
    check_named(recordings, study, main_task.label)
    if not refusal:
        sites = study.get("hold_out")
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
    return refusal, problems


def tested_members(
    recordings: pd.DataFrame,
    cohorts: pd.DataFrame,
    name: str,
    dataset_config: str,
    study: Mapping[str, Any],
) -> pd.DataFrame:
    """Those whom cross-validation tests in the task of this `name`, with any site of theirs.

    The audit can do without any task or cohort but the main task's full one.
    """
    tasks, sites = design.tasks(study["corpus"]), study.get("hold_out")
    cohort = members(recordings, cohorts, dataset_config, tasks[name])
    is_main = (name, dataset_config) == (next(iter(tasks)), FULL_COHORT)
    if dataset_config == design.MATCHED:
        if (pairs := min(class_sizes(cohort))) < max(MIN_SPEAKERS_PER_CLASS, study["folds"]):
            raise Skipped(f"only {pairs} patients have a control who is like them.")
    elif reason := why_too_small(cohort, f"{name}/{dataset_config}"):
        raise (InputError if is_main else Skipped)(f"{reason}.")
    cohort = with_sites(cohort, recordings, sites, tasks[name].label)
    if not (is_main or sites) and (smaller := min(class_sizes(cohort))) < study["folds"]:
        raise Skipped(f"the smaller class has {smaller} speakers, which is fewer than the folds.")
    if not is_main and (reason := why_untrainable(cohort)):
        whom = "matched" if dataset_config == design.MATCHED else "task's"
        raise Skipped(f"among the {whom} speakers, {reason}.")
    return require_trainable(with_tasks(cohort, recordings) if study["fuse_tasks"] else cohort)


def _small(cohort: pd.DataFrame, name: str) -> list[str]:
    if is_score(cohort["truth"]):
        count = cohort["speaker"].nunique()
        text = f"small cohort: {name} has {count} speakers, so its figures will be rough"
        return [text] * (count < 2 * SMALL_CLASS)
    smaller = min(class_sizes(cohort))
    text = f"small cohort: {name} has {smaller} speakers in its smaller class"
    return [f"{text}, so its rates will be rough"] * (smaller < SMALL_CLASS)


def _thin(everyone: pd.DataFrame, attributes: pd.DataFrame) -> list[str]:
    warnings = []
    for attribute, groups in attributes.loc[everyone.index].items():
        for group in groups.cat.categories:
            own = everyone[groups == group]
            negative, positive = class_sizes(own)
            fewest, size = min(negative, positive), f"{positive} positive and {negative} negative"
            if is_score(everyone["truth"]):
                fewest = size = own["speaker"].nunique()
            if fewest < SMALL_SUBGROUP_CLASS:
                warnings.append(f"small subgroup: {attribute} = {group} has {size} speakers")
        if missing := groups.isna().sum():
            warnings.append(f"{missing} recordings lack {attribute}, and are in none of its groups")
    return warnings
