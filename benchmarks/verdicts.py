"""Measure how often the verdict beyond the confounds is right, on synthetic cohorts.

    OMP_NUM_THREADS=1 python benchmarks/verdicts.py [--cohorts N] [--speakers N ...] [--model svm]

Exits with 1 if a target is missed by more than Monte Carlo error.
"""

import argparse
import fnmatch
import sys
import zlib
from collections.abc import Callable
from functools import partial
from statistics import fmean

import numpy as np
import pandas as pd

from calibration import TOLERANCE
from verdict_cohorts import NEITHER, SCENARIOS, Scenario, draw
from voxaudit.audit.fitting import Training
from voxaudit.audit.procedure import fit_screener
from voxaudit.stats.adjusted import adjusted_row
from voxaudit.stats.folds import speaker_folds
from voxaudit.stats.verdicts import HOLDS, HOLDS_IN_PART, INSEPARABLE

Scorer = Callable[[np.ndarray], np.ndarray]
CONFOUNDS = ["age", "gender", "site"]
POPULATION = 6000
FALSE_HOLDS, COVERAGE, POWER, POWER_AT = 0.025, 0.95, 0.9, 300
SETTINGS: dict[str, dict] = {
    "svm": {"C": [0.1, 1, 10], "gamma": [1, 0.1]},
    "rf": {"n_estimators": 30, "random_state": 42},
}


def ridge(training: Training) -> Scorer:
    """Class-weighted, in closed form."""
    weight = 0.5 / np.where(training.labels, training.labels.mean(), 1 - training.labels.mean())
    centre = np.average(training.features, axis=0, weights=weight)
    centred = training.features - centre
    gram = (centred.T * weight) @ centred + np.eye(len(centre))
    slope = np.linalg.solve(gram, (centred.T * weight) @ (2 * training.labels - 1))
    return lambda features: (features - centre) @ slope


def real(name: str, training: Training) -> Scorer:
    """As the headline fits it: weighted, tuned and calibrated."""
    return fit_screener(name, SETTINGS[name], training).decision_function


def area(truth: np.ndarray, scores: np.ndarray, weight: np.ndarray) -> float:
    """The weighted AUC. A forest's ties fall in the population's own, random, order."""
    order = np.argsort(scores, kind="stable")
    patients, controls = (weight * truth)[order], (weight * (1 - truth))[order]
    return patients @ controls.cumsum() / patients.sum() / controls.sum()


def trial(
    scenario: Scenario, speakers: int, model: str, rng: np.random.Generator, population: tuple
) -> dict:
    cohort, features = draw(scenario, speakers, rng)
    fit = partial(real, model) if model in SETTINGS else ridge

    def fitted(people: pd.DataFrame, values: np.ndarray) -> Scorer:
        return fit(Training(values, people["truth"].to_numpy(), people["speaker"].to_numpy()))

    if model == "held-out":
        scorers = [fitted(*draw(scenario, speakers, rng))]
        cohort["score"] = scorers[0](features)
    else:
        scorers, scores, folds = [], np.empty(len(cohort)), np.empty(len(cohort), dtype=int)
        for fold in speaker_folds(cohort["speaker"], cohort["truth"], repeats=1):
            scorers.append(fitted(cohort.iloc[fold.train], features[fold.train]))
            scores[fold.test], folds[fold.test] = scorers[-1](features[fold.test]), fold.fold
        cohort = cohort.assign(score=scores, fold=folds)
    row = adjusted_row(cohort.assign(predicted=0), cohort[CONFOUNDS], shuffles=99)

    truth = 0.5
    if scenario.verdict != NEITHER:  # of these very models, on new speakers, by the true weights
        people, values = population
        weight = (people["truth"] - people["propensity"]).abs().to_numpy()
        truth = fmean(area(people["truth"].to_numpy(), s(values), weight) for s in scorers)
    return row | {"truth": truth}


def simulate(name: str, speakers: int, cohorts: int, model: str = "ridge", seed: int = 0) -> dict:
    """Rates as proportions. Coverage is among the cohorts that get an interval."""
    scenario, rng = (
        SCENARIOS[name],
        np.random.default_rng([zlib.crc32(name.encode()), speakers, seed]),
    )
    people, values = draw(scenario, POPULATION, rng)
    known = (people["age"].notna() & ~people["speaker"].duplicated()).to_numpy()
    population = people[known], values[known]
    rows = pd.DataFrame([trial(scenario, speakers, model, rng, population) for _ in range(cohorts)])
    rows = rows.reindex(columns=[*dict.fromkeys([*rows, "low", "high", "adjusted_auc"])])
    bounded, holds = rows.dropna(subset="low"), rows["verdict"].isin([HOLDS, HOLDS_IN_PART]).mean()
    coverage = bounded["truth"].between(bounded["low"], bounded["high"]).mean()
    right = (
        1 - holds if scenario.verdict == NEITHER else (rows["verdict"] == scenario.verdict).mean()
    )

    def short(rate: float, target: float, count: int) -> bool:
        return rate < target - TOLERANCE * np.sqrt(target * (1 - target) / max(count, 1))

    missed = short(coverage, COVERAGE, len(bounded))
    if scenario.verdict == NEITHER:
        missed |= short(right, 1 - FALSE_HOLDS, cohorts)
    elif speakers == POWER_AT:
        missed |= right < POWER
    return {
        **{"scenario": name, "speakers": speakers, "right": right, "either_holds": holds},
        "inseparable": (rows["verdict"] == INSEPARABLE).mean(),
        **{"coverage": coverage, "uses": (rows["p_uses"] <= 0.05).mean()},
        **rows[["auc", "adjusted_auc", "truth"]].mean(),
        "missed": missed,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cohorts", type=int, default=1000, help="cohorts in each scenario")
    parser.add_argument("--speakers", type=int, nargs="+", default=[100, 300, 1000])
    parser.add_argument("--model", choices=["ridge", "held-out", *SETTINGS], default="ridge")
    parser.add_argument("--only", nargs="+", default=["*"], help="scenarios, such as 'age*'")
    parser.add_argument("--seed", type=int, default=0)
    given, missed = parser.parse_args(), False
    names = [name for name in SCENARIOS if any(fnmatch.fnmatch(name, p) for p in given.only)]
    for count in given.speakers:
        table = pd.DataFrame(
            simulate(n, count, given.cohorts, given.model, given.seed) for n in names
        )
        print(f"\n{given.cohorts} synthetic cohorts each, {given.model}; percent")
        print(table.to_string(index=False, float_format=lambda x: f"{100 * x:.1f}"), flush=True)
        missed |= table["missed"].any()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
