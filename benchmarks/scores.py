"""Measure how often the verdict on a score, its intervals and its gaps are right.

    OMP_NUM_THREADS=1 python benchmarks/scores.py [--cohorts N] [--speakers N ...]

The cohorts are synthetic, and each model is a ridge regression in cross-validation. Exits with 1
if a target is missed.
"""

import argparse
import sys
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.stats.agreement import HEADLINE, MEASURES, agreement_table
from voxaudit.stats.folds import score_folds
from voxaudit.stats.partial import partial_row
from voxaudit.stats.score_gaps import gap_table
from voxaudit.stats.verdicts import FOUND, HOLDS, WORKING
from voxaudit.stats.within import FOLLOWS, change_table

FALSE_PASSES, TRUE_PASSES, COVERAGE, FALSE_FINDS = 0.05, 0.9, 0.93, 0.05
PASSES_FROM = 100  # speakers
POPULATION, IDLE_FEATURES = 10_000, 8


class Scenario(NamedTuple):
    heard: Callable[[pd.DataFrame], pd.Series]  # what the features hold
    clean: bool = False
    of_age: Callable[[pd.Series], pd.Series] = lambda age: age  # its part in the score
    noise: float = 0.5
    visits: int = 1
    skewed: bool = False
    banded: bool = False  # whether the verdict gets age only in three bands
    held_out: bool = False  # whether the signal itself is the estimate, with no folds


def stepped(age: pd.Series) -> pd.Series:
    return 2.0 * (age > 0.3)


SCENARIOS = {
    "only age": Scenario(lambda people: people["age"]),
    "only age, exactly": Scenario(lambda people: people["age"], noise=0),
    "only age, as a step": Scenario(lambda people: stepped(people["age"]), False, stepped, 0.1),
    "only age, given in bands": Scenario(lambda people: people["age"], noise=0.3, banded=True),
    "only age, three visits": Scenario(lambda people: people["age"], visits=3),
    "only age, a test set": Scenario(lambda people: people["age"], held_out=True),
    "clean, a test set": Scenario(lambda people: people["truth"], True, noise=1.2, held_out=True),
    "nothing": Scenario(lambda people: 0 * people["age"]),
    "clean": Scenario(lambda people: people["truth"], True, noise=1.2),
    "clean, skewed score": Scenario(lambda people: people["truth"], True, noise=1.2, skewed=True),
    "clean, three visits": Scenario(lambda people: people["truth"], True, noise=1.2, visits=3),
}


def draw(scenario: Scenario, speakers: int, rng: np.random.Generator) -> pd.DataFrame:
    """Age explains about a third of the score, and men are more ill."""
    people = pd.DataFrame({"speaker": range(speakers), "age": rng.normal(size=speakers)})
    people["gender"] = rng.choice(["female", "male"], speakers)
    own = rng.gamma(2, 0.5**0.5, speakers) if scenario.skewed else rng.normal(size=speakers)
    people["truth"] = 0.8 * scenario.of_age(people["age"]) + 0.8 * people["gender"].eq("male") + own
    people["voice"] = rng.normal(size=speakers)
    rows = people.loc[people.index.repeat(scenario.visits)].reset_index(drop=True)
    rows["truth"] += 0.5 * rng.normal(size=len(rows)) * (scenario.visits > 1)
    noise = 0.8 * rows["voice"] + 0.6 * rng.normal(size=len(rows))
    return rows.assign(signal=scenario.heard(rows) + scenario.noise * noise)


def features(rows: pd.DataFrame, scenario: Scenario, rng: np.random.Generator) -> np.ndarray:
    idle = rng.normal(size=(len(rows), IDLE_FEATURES * (scenario.noise > 0)))
    return np.c_[np.ones(len(rows)), rows["signal"], idle]


def trial(scenario: Scenario, speakers: int, rng: np.random.Generator, new: tuple) -> dict:
    rows = draw(scenario, speakers, rng)
    given, truth = features(rows, scenario, rng), rows["truth"].to_numpy()
    parts, on_new_people = [], []
    for repeat, fold, train, test in score_folds(rows["speaker"], truth, repeats=2):
        penalty = np.diag([0, *np.ones(given.shape[1] - 1)])
        seen = given[train]
        slopes = np.linalg.solve(seen.T @ seen + penalty, seen.T @ truth[train])
        parts.append(
            rows.iloc[test].assign(predicted=given[test] @ slopes, repeat=repeat, fold=fold)
        )
        on_new_people.append(new[0] @ slopes)
    frame = pd.concat(parts, ignore_index=True)
    # Each new person is rated by one of the folds' models, as each of the cohort's is.
    estimates = np.array(on_new_people)[np.arange(len(new[1])) % len(parts), range(len(new[1]))]
    if scenario.held_out:
        frame, estimates = rows.assign(predicted=rows["signal"]), new[0][:, 1]

    confounds = frame[["age", "gender"]]
    if scenario.banded:
        confounds = confounds.assign(age=pd.cut(frame["age"], [-9, -0.45, 0.45, 9]))
    verdict = partial_row(frame, confounds)["verdict"]
    found = {"passes": verdict in WORKING, "holds": verdict == HOLDS}
    equal = np.full((1, len(estimates)), 1 / len(estimates))
    for row in agreement_table(frame).itertuples():
        found[row.metric] = (
            row.low <= MEASURES[row.metric][0](new[1], estimates, equal)[0] <= row.high
        )
    if scenario.clean:
        found["false gap"] = (gap_table(frame, "gender")["verdict"] == FOUND).any()
    if scenario.visits > 1:
        found["follows"] = FOLLOWS in set(change_table(frame)["verdict"])
    return found


def rates(name: str, speakers: int, cohorts: int) -> pd.Series:
    scenario, rng = SCENARIOS[name], np.random.default_rng([zlib.crc32(name.encode()), speakers])
    population = draw(scenario, POPULATION, rng)
    new = features(population, scenario, rng), population["truth"].to_numpy()
    return pd.DataFrame([trial(scenario, speakers, rng, new) for _ in range(cohorts)]).mean()


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=200)
    parser.add_argument("--speakers", type=int, nargs="+", default=[40, 100, 300])
    arguments = parser.parse_args()
    keys = [(name, n) for name in SCENARIOS for n in arguments.speakers]
    table = pd.DataFrame([rates(*key, arguments.cohorts) for key in keys])
    table.index = pd.MultiIndex.from_tuples(keys, names=["model", "speakers"])
    print(
        f"SYNTHETIC; shares of {arguments.cohorts} cohorts\n{table.round(3).to_string(na_rep='')}"
    )
    clean = np.array([SCENARIOS[name].clean for name, _ in keys])
    large = np.array([n >= PASSES_FROM for _, n in keys])
    # Single rows of these three are too noisy to judge at their targets.
    covered = table[list(HEADLINE)].groupby("speakers").mean().min(axis=None)
    false_gaps, false_change = table["false gap"].mean(), table["follows"][~clean].mean()
    results = {
        "most false passes": (worst := table["passes"][~clean].max(), worst <= FALSE_PASSES),
        "fewest true passes": (least := table["passes"][clean & large].min(), least >= TRUE_PASSES),
        "least coverage of a metric at one size": (covered, covered >= COVERAGE),
        "false gaps": (false_gaps, false_gaps <= FALSE_FINDS),
        "false change": (false_change, false_change <= FALSE_FINDS),
    }
    for name, (value, met) in results.items():
        print(f"{name}: {value:.1%} {'met' if met else 'MISSED'}")
    return all(met for _, met in results.values())


if __name__ == "__main__":
    sys.exit(not main())
