"""The cohorts, and who takes part in a task."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from voxaudit.audit.design import MATCHED, OFFICIAL, Task
from voxaudit.corpora.recordings import labels, outcomes
from voxaudit.errors import InputError
from voxaudit.stats.folds import is_score
from voxaudit.stats.matching import matched_pairs

FULL_COHORT = "imbalanced"
MIN_SPEAKERS_PER_CLASS = 5


def draw_cohorts(
    recordings: pd.DataFrame,
    label: str,
    lists: Mapping[str, Sequence[str]],
    seed: int,
    split_by: str = "speaker",
) -> pd.DataFrame:
    """`dataset_config` and `recording`: the given lists, or else a seeded draw of speakers.

    An official test set stays whole in every cohort.
    """
    if is_score(outcomes(recordings, label)):  # it has no classes to balance
        lists = {FULL_COHORT: list(recordings.index)}
    elif not lists:
        tested = recordings.reindex(columns=["split"])["split"].eq("test") & (split_by == OFFICIAL)
        labelled = recordings.assign(truth=labels(recordings, label))
        speakers = labelled[~tested].drop_duplicates("speaker")
        classes = [speakers["truth"] == value for value in (0, 1)]
        genders = [speakers["gender"] == value for value in ("female", "male")]

        def balanced(strata: list[pd.Series]) -> list[str]:
            random, size = np.random.default_rng(seed), min(stratum.sum() for stratum in strata)
            pools = [speakers["speaker"][stratum].to_numpy() for stratum in strata]
            drawn = np.concatenate([random.permutation(pool)[:size] for pool in pools])
            return list(recordings.index[recordings["speaker"].isin(drawn) | tested])

        lists = {
            FULL_COHORT: list(recordings.index),
            "balanced": balanced(classes),
            "gender_balanced": balanced([c & g for c in classes for g in genders]),
        }
    rows = [(name, r) for name, listed in lists.items() for r in listed if r in recordings.index]
    return pd.DataFrame(rows, columns=["dataset_config", "recording"])


def matched_cohort(
    recordings: pd.DataFrame, label: str, confounds: pd.DataFrame, split_by: str = "speaker"
) -> pd.DataFrame:
    """Pairs of speakers who are alike at their first recording, with those of that label.

    An official test set is matched apart from the rest.
    """
    if confounds.empty:
        raise InputError(
            "config: audit.dataset_configs: `matched` has nothing to match on; give the corpus "
            "`age` or `gender`, or name columns in `confounds`."
        )
    truth = labels(recordings, label)
    rows = recordings.loc[truth.index].filter(["speaker", "split"]).assign(truth=truth)
    first = rows.drop_duplicates("speaker")
    on = confounds.loc[first.index].set_axis(range(confounds.shape[1]), axis=1)
    if split_by == OFFICIAL and "split" in first:
        on["tested"] = first["split"] == "test"
    paired = first.iloc[matched_pairs(first["truth"].to_numpy(), on).ravel()]
    kept = rows["speaker"].map(paired.set_index("speaker")["truth"]) == rows["truth"]
    return pd.DataFrame({"dataset_config": MATCHED, "recording": rows.index[kept]})


def members(
    recordings: pd.DataFrame, cohorts: pd.DataFrame, dataset_config: str, task: Task
) -> pd.DataFrame:
    """`recording`, `speaker`, any `split`, and `truth` of those who take part, in list order."""
    listed = cohorts["recording"][cohorts["dataset_config"] == dataset_config]
    cohort = recordings.loc[listed[listed.isin(recordings.index)].tolist()]
    if task.among:
        cohort = cohort[labels(cohort, task.among) == 1]
    truth = outcomes(cohort, task.label)
    return cohort.loc[truth.index].filter(["recording", "speaker", "split"]).assign(truth=truth)


def class_sizes(cohort: pd.DataFrame) -> tuple[int, int]:
    """Negative and positive speakers, each counted by their first recording."""
    first = cohort.drop_duplicates("speaker")["truth"]
    return int((first == 0).sum()), int((first == 1).sum())


def why_too_small(cohort: pd.DataFrame, name: str, split_by: str = "speaker") -> str | None:
    if is_score(cohort["truth"]):
        if (count := cohort["speaker"].nunique()) >= 2 * MIN_SPEAKERS_PER_CLASS:
            return None
        return (
            f"the cohort {name} is too small to split ({count} speakers); a model of a score "
            f"needs {2 * MIN_SPEAKERS_PER_CLASS} or more, so add recordings"
        )
    if split_by == OFFICIAL:
        if "split" not in cohort or cohort["truth"][cohort["split"] == "test"].nunique() < 2:
            return (
                f"the cohort {name} has no official test set with both classes; give its labels "
                "(`test_labels`, or a manifest's `split` column), or set `split_by: speaker`"
            )
        return why_too_small(cohort[cohort["split"] != "test"], f"{name}'s training set")
    negative, positive = class_sizes(cohort)
    if min(negative, positive) >= MIN_SPEAKERS_PER_CLASS:
        return None
    if cohort.groupby("truth")["speaker"].nunique().ge(MIN_SPEAKERS_PER_CLASS).sum() == 2:
        return (
            f"the cohort {name} cannot be stratified, since a speaker counts by their first "
            f"recording and only {min(negative, positive)} start in one of the classes; "
            "list the other label first for half of the speakers"
        )
    what = "has one class only" if bool(negative) != bool(positive) else "is too small to split"
    return (
        f"the cohort {name} {what} ({positive} positive and {negative} negative speakers); "
        f"a model needs {MIN_SPEAKERS_PER_CLASS} or more of each, so add recordings"
    )


def why_unfit(
    recordings: pd.DataFrame,
    cohort: pd.DataFrame,
    name: str,
    task: Task,
    dataset_config: str,
    split_by: str,
) -> str | None:
    """Why the grid cannot fit the task of this `name` on a cohort."""
    reason = why_too_small(cohort, f"{name}/{dataset_config}", split_by)
    if reason and dataset_config == "gender_balanced":
        if task.label == "gender":
            return "a cohort cannot be balanced for gender when gender is the label"
        if recordings["gender"].isna().all():
            return "the cohort gender_balanced needs a `gender` column; add one"
    return reason
