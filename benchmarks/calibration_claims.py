"""Trials of the attackers, of test–retest reliability, of leave-one-out and of `compare`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from calibration_cohorts import fit
from calibration_trials import NAN, Reading
from voxaudit.privacy.attacks import attack_table
from voxaudit.report.answers.table import LEAVE_ONE_OUT, below_chance
from voxaudit.stats.comparison import ADJUSTED_AUC, with_adjusted_auc
from voxaudit.stats.folds import Fold, speaker_folds
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import comparison_table, one_class_folds, performance_table
from voxaudit.stats.robustness import retest_table

RELIABILITY = 0.7


def attack_trial(
    rng: np.random.Generator, carries: str, identity: float = 0.0
) -> Iterator[Reading]:
    """60 speakers at three sites, with 8 pieces each. More of the patients are women."""
    truth, who = np.arange(60) % 2, np.arange(480) // 8
    gender = np.where(rng.random(60) < 0.25 + 0.5 * truth, "female", "male")
    people = pd.DataFrame({"truth": truth, "gender": gender, "site": rng.integers(3, size=60)})
    pieces = people.iloc[who].reset_index(drop=True)
    pieces = pieces.assign(speaker=who, recording=who, order=pieces.index)
    features = rng.normal(size=(480, 16)) + identity * rng.normal(size=(60, 16))[who]
    features += 2 * rng.normal(size=(3, 16))[pieces[carries]]
    leaks = attack_table(features, pieces).set_index("attack")["verdict"] == "leaks"
    for attack, found in leaks.items():
        yield Reading(str(attack), "speakers", attack == "gender" or not identity, found)
    yield Reading("any attack", "speakers", not identity, leaks.any())


def _one_speaker_a_fold(speaker: np.ndarray) -> list[Fold]:
    sides = (speaker == one for one in np.unique(speaker))
    return [Fold(0, n, np.flatnonzero(~own), np.flatnonzero(own)) for n, own in enumerate(sides)]


def retest_trial(
    rng: np.random.Generator, speakers: int, leave_one_out: bool = False, tasks: int = 1
) -> Iterator[Reading]:
    """Each task is recorded twice. Within a class, every feature and so any fit has ICC 0.70."""
    speaker, task, _ = np.indices((speakers, tasks, 2)).reshape(3, -1)
    cohort = pd.DataFrame({"speaker": speaker, "truth": speaker % 2, "task": task})
    means = np.outer(1.85 * (speaker % 2) + 2 * task, np.arange(8) == 0)
    features = means + np.sqrt(RELIABILITY) * rng.normal(size=(speakers, 8))[speaker]
    features += np.sqrt(1 - RELIABILITY) * rng.normal(size=features.shape)
    folds = speaker_folds(speaker, speaker % 2, seed=int(rng.integers(2**32)))
    folds = _one_speaker_a_fold(speaker) if leave_one_out else folds
    rows = fit(cohort.assign(recording=cohort.index), features, means, folds).predictions
    row = retest_table(rows).set_index("among").loc["negatives"]
    yield Reading("ICC", "controls", False, NAN, RELIABILITY, row["low"], row["high"])
    yield Reading("mean estimate", "controls", False, NAN, row["icc"])


def leave_one_out_trial(rng: np.random.Generator) -> Iterator[Reading]:
    """60 speakers, and a strongly penalised ridge regression on four features of noise."""
    truth, features, score = np.arange(60) % 2, rng.normal(size=(60, 4)), np.empty(60)
    for fold in _one_speaker_a_fold(np.arange(60)):
        seen, target = features[fold.train], truth[fold.train]
        centred = seen - seen.mean(axis=0)
        slope = np.linalg.solve(centred.T @ centred + 600 * np.eye(4), centred.T @ target)
        score[fold.test] = target.mean() + (features[fold.test] - seen.mean(axis=0)) @ slope
    frame = pd.DataFrame({"truth": truth, "score": score, "predicted": score > 0.5})
    for subject, rows in (("with folds", frame.assign(fold=frame.index)), ("without", frame)):
        below = performance_table(rows).set_index("metric").at["auc", "high"] < 0.5
        unexplained = below and LEAVE_ONE_OUT not in below_chance(one_class_folds(rows))
        yield Reading("AUC below chance", subject, True, below, held_to_level=False)
        yield Reading("taken for a reversed score", subject, True, unexplained)


def compare_trial(rng: np.random.Generator, better: float, older: float) -> Iterator[Reading]:
    """300 speakers. A hears the illness `better` than B, or also scores the `older` higher."""
    age = rng.uniform(-1.7, 1.7, 300)
    truth, shared = 1 * (rng.random(300) < expit(1.5 * age)), rng.normal(size=300)
    people = pd.DataFrame({"speaker": range(300), "truth": truth})
    scores = (
        (1 + more) * (truth - 0.5) + (shared + rng.normal(size=300)) / np.sqrt(2)
        for more in (better, 0)
    )
    a, b = (people.assign(score=score, predicted=score > 0) for score in scores)
    a = a.assign(score=a["score"] + older * age, predicted=a["score"] + older * age > 0)
    confounds = pd.DataFrame({"age": np.r_[age, age]})
    table = with_adjusted_auc(comparison_table(a, b), a, b, confounds).set_index("metric")
    row, wins = table.loc[ADJUSTED_AUC], (table["p_holm"] < ALPHA) & (table["difference"] > 0)
    if older:
        yield Reading("A wins in AUC", "after Holm", True, wins["auc"], held_to_level=False)
        yield Reading("A wins in adjusted AUC", "after Holm", True, wins[ADJUSTED_AUC])
        return
    # Age says nothing of these scores, so the adjusted AUCs are the plain ones.
    gap = ndtr((1 + better) / np.sqrt(2)) - ndtr(1 / np.sqrt(2))
    limits = gap, row["low"], row["high"]
    yield Reading("adjusted AUC", "two models", not better, row["p"] < ALPHA, *limits)
    yield Reading("any of 5", "after Holm", not better, any(table["p_holm"] < ALPHA))
    yield Reading(
        "any of 5", "uncorrected", not better, any(table["p"] < ALPHA), held_to_level=False
    )
