"""Measure every statistical method's false positives, coverage and power on synthetic cohorts.

    OMP_NUM_THREADS=1 python benchmarks/calibration.py [--cohorts N] [--only PATTERN] [--out FILE]

Exits with 1 if a method that voxaudit relies on misses its level by more than Monte Carlo error.
"""

import argparse
import fnmatch
import gc
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibration_claims import attack_trial, compare_trial, leave_one_out_trial, retest_trial
from calibration_clinic import case_mix_trial, clinical_trial, signal_trial, small_group_trial
from calibration_cohorts import Design
from calibration_trials import (
    Reading,
    association_trial,
    f1_trial,
    gap_trial,
    group_trial,
    overall_trial,
    paper_trial,
    rival_trial,
)
from voxaudit.stats.estimates import METRICS
from voxaudit.stats.intervals import ALPHA

Trial = Callable[[np.random.Generator], Iterator[Reading]]

# An exact method lands this many standard errors on the wrong side once in 200 rows.
TOLERANCE = 2.58

NULL = Design()
VISITS = Design(visits=True)
GENDER_GAP = Design(control_shift=0.62)
TINY_GAP = Design(affected="depression", control_shift=0.62)
NO_SIGNAL = Design(separation=0, shuffled_labels=True)
CONTROLS = ("specificity", "uar", "auc")


def _gap(design: Design, real: tuple[str, ...]) -> Trial:
    return partial(gap_trial, design=design, by=[design.affected], real=real)


def _shuffled(**changes: Any) -> Trial:
    return partial(overall_trial, design=replace(NO_SIGNAL, **changes))


SCENARIOS: dict[str, Trial] = {
    "paper: no gap": partial(paper_trial, design=NULL),
    "paper: gender gap": partial(paper_trial, design=GENDER_GAP),
    "paper: gap in a tiny group": partial(paper_trial, design=TINY_GAP),
    "gaps: no gap": partial(gap_trial, design=NULL),
    "gaps: no gap, several visits": partial(gap_trial, design=VISITS),
    "gaps: no gap, one row a speaker": _gap(Design(affected="depression", repeats=1), ()),
    "gaps: gender gap": _gap(GENDER_GAP, CONTROLS),
    "gaps: gender gap, several visits": _gap(replace(GENDER_GAP, visits=True), CONTROLS),
    "gaps: gender gap of the detectable size": _gap(Design(control_shift=1.0), CONTROLS),
    "gaps: gap in a tiny group": _gap(TINY_GAP, CONTROLS),
    "gaps: shifted threshold": _gap(Design(control_shift=0.85, patient_shift=0.85), METRICS[:3]),
    "gaps: features encode gender": _gap(Design(gender_encoding=3), METRICS[:3]),
    "groups: tiny group": partial(group_trial, design=TINY_GAP),
    "overall: signal": partial(overall_trial, design=NULL),
    "overall: weak signal": partial(overall_trial, design=Design(separation=1)),
    "overall: shuffled labels": _shuffled(),
    "overall: shuffled labels, 1 feature": _shuffled(features=1),
    "overall: shuffled labels, several visits": _shuffled(visits=True),
    "overall: shuffled labels, features encode gender": _shuffled(gender_encoding=6),
    "rival: both at chance": partial(rival_trial, design=NO_SIGNAL, rival=0),
    "rival: equally good": partial(rival_trial, design=NULL, rival=NULL.separation),
    "rival: weaker": partial(rival_trial, design=NULL, rival=1.2),
    "F1: at chance": partial(f1_trial, design=NO_SIGNAL, rival=0),
    "F1: equally good": partial(f1_trial, design=Design(separation=1.7), rival=1.7),
    "F1: one much better": partial(f1_trial, design=Design(separation=2.8), rival=1.4),
    "association: none": partial(association_trial, design=NO_SIGNAL),
    "association: none, several visits": partial(
        association_trial, design=replace(NO_SIGNAL, visits=True)
    ),
    "association: real": partial(association_trial, design=Design(separation=0.6)),
    "groups: shuffled labels": partial(group_trial, design=NO_SIGNAL),
    "gaps: shuffled labels": _gap(NO_SIGNAL, ()),
    "clinic: a small group, all right or all wrong": small_group_trial,
    "clinic: case mix": partial(case_mix_trial, milder=1.0, worse=0),
    "clinic: a real gap at equal severity": partial(case_mix_trial, milder=0, worse=0.5),
    "clinic: features with no signal": partial(signal_trial, separation=0),
    "clinic: features with a signal": partial(signal_trial, separation=1.35),
    "clinic: intervals": clinical_trial,
    "attacks: site alone": partial(attack_trial, carries="site"),
    "attacks: diagnosis alone": partial(attack_trial, carries="truth"),
    "attacks: identity and site": partial(attack_trial, carries="site", identity=0.3),
    "retest: 20 speakers, default folds": partial(retest_trial, speakers=20),
    "retest: 80 speakers, default folds": partial(retest_trial, speakers=80),
    "retest: one speaker a fold": partial(retest_trial, speakers=80, leave_one_out=True),
    "retest: two tasks": partial(retest_trial, speakers=40, tasks=2),
    "leave-one-out: no signal": leave_one_out_trial,
    "compare: equally good": partial(compare_trial, better=0, older=0),
    "compare: one leans on age": partial(compare_trial, better=0, older=0.5),
    "compare: one is better": partial(compare_trial, better=0.6, older=0),
}


def simulate(trial: Trial, cohorts: int, seed: int = 0) -> pd.DataFrame:
    """A row for each method and subject, with rates as proportions.

    `coverage` is of the truth for the very models that were fitted to a cohort, and
    `coverage_of_mean` of that truth's mean over cohorts, which is `truth`.
    """
    rng = np.random.default_rng(seed)
    # statsmodels collects garbage on every Holm correction, which would take most of the time.
    gc.freeze()
    try:
        readings = pd.DataFrame([reading for _ in range(cohorts) for reading in trial(rng)])
    finally:
        gc.unfreeze()
    readings["rejected"] = readings["rejected"].astype(float)
    keys = ["method", "subject", "null", "held_to_level"]
    mean_truth = readings.groupby(keys)["truth"].transform("mean")
    for name, target in (("coverage", readings["truth"]), ("coverage_of_mean", mean_truth)):
        inside = target.between(readings["low"] - 1e-9, readings["high"] + 1e-9)
        readings[name] = inside.astype(float).where(readings["low"].notna())
    table = readings.drop(columns=["low", "high"]).groupby(keys, sort=False).mean().reset_index()
    table["false_positives"] = table["rejected"].where(table["null"])
    table["power"] = table["rejected"].where(~table["null"])
    limit = ALPHA + TOLERANCE * np.sqrt(ALPHA * (1 - ALPHA) / cohorts)
    missed = (table["false_positives"] > limit) | (1 - table["coverage"] > limit)
    table["missed"] = missed & table["held_to_level"]
    return table.drop(columns=["null", "held_to_level", "rejected"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cohorts", type=int, default=1000, help="cohorts in each scenario")
    parser.add_argument("--only", default="*", help="scenarios to run, such as 'F1*'")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, help="also write the table to this TSV file")
    arguments = parser.parse_args()
    chosen = fnmatch.filter(SCENARIOS, arguments.only)
    if not chosen:
        parser.error(f"no scenario matches {arguments.only!r}")

    tables = {}
    for number, (name, trial) in enumerate(SCENARIOS.items()):
        if name in chosen:
            start = time.process_time()
            seed = arguments.seed * len(SCENARIOS) + number
            tables[name] = table = simulate(trial, arguments.cohorts, seed)
            print(f"\n{name} (synthetic; percent; {time.process_time() - start:.0f} CPU-s)")
            print(table.to_string(index=False, na_rep="", float_format=lambda x: f"{100 * x:.1f}"))
            sys.stdout.flush()
    everything = pd.concat(tables, names=["scenario"]).droplevel(1)
    if arguments.out:
        everything.round(4).to_csv(arguments.out, sep="\t")
    print(f"\n{everything['missed'].sum()} of {len(everything)} rows miss their level.")
    return int(everything["missed"].any())


if __name__ == "__main__":
    sys.exit(main())
