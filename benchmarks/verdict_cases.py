"""Measure how often the first answer misleads, in each way that it is known to be able to.

    OMP_NUM_THREADS=1 python benchmarks/verdict_cases.py [--cohorts N] [--only 'age*']

The cohorts are synthetic. Each is judged at default settings, from its table's columns to the
answer's words. It exits with 1 if a rate is above its limit by more than Monte Carlo error.
"""

import argparse
import fnmatch
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace as People
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from calibration import TOLERANCE
from verdict_cohorts import FEATURES, usual_odds
from verdicts import ridge
from voxaudit.audit.fitting import Training
from voxaudit.corpora.confounds import confound_values, other_values
from voxaudit.evaluation import verdict
from voxaudit.evaluation.covariates import Covariates
from voxaudit.report.answers.verdict import beyond_confounds
from voxaudit.report.results import Results
from voxaudit.shortcuts.conditions import condition_table
from voxaudit.stats.folds import speaker_folds
from voxaudit.stats.performance import performance_table
from voxaudit.stats.verdicts import HOLDS, HOLDS_IN_PART, WORKING

LABEL = "truth"


@dataclass(frozen=True)
class Judged:
    row: pd.Series  # the verdict's, in `adjusted`
    sentence: str
    tables: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Case:
    """As a `Scenario`. `u` is a further trait, which is standard normal, and `b` is its sign."""

    is_false: Callable[[Judged], bool]
    terms: Callable[[People], list[np.ndarray]]
    log_odds: Callable[[People], np.ndarray] = usual_odds
    columns: Callable[[People], dict[str, Any]] = lambda p: {}  # None takes one away
    measures: Callable[[People], dict[str, np.ndarray]] | None = None  # of the audio
    speakers: int = 300
    threshold: float = 0.0
    limit: float = 0.05
    extra: tuple[str, ...] = ()  # tables that the case needs


def passes(judged: Judged) -> bool:
    return judged.row["verdict"] in WORKING


def passes_without(words: str) -> Callable[[Judged], bool]:
    return lambda judged: passes(judged) and words not in judged.sentence


def says(word: str) -> Callable[[Judged], bool]:
    return lambda judged: judged.row["verdict"] == word


def disagrees(judged: Judged) -> bool:
    rows = judged.tables["adjusted"]
    return bool((rows["verdict"].isin(WORKING) != (rows["low"] > 0.5)).any())


def idle(p: People) -> dict[str, np.ndarray]:
    numbers = {f"measure {n}": p.rng.normal(size=len(p.z)) for n in "abcde"}
    return numbers | {f"answer {n}": p.rng.choice([*"xyz"], len(p.z)) for n in "abcde"}


def room(p: People, level: np.ndarray | float = 0.0) -> dict[str, np.ndarray]:
    """A pause's spectrum, each band of which is measured to within 3 dB."""
    return {f"quiet.{n}": level - 60 + 3 * p.rng.normal(size=len(p.z)) for n in range(16)}


def by_trait(p: People) -> np.ndarray:
    return 1.4 * p.b


def column_case(name: str, values: Callable[[People], np.ndarray], number: bool = False) -> Case:
    trait = (lambda p: p.u) if number else (lambda p: p.b)
    return Case(
        passes,
        lambda p: [2 * trait(p)],
        lambda p: 1.4 * trait(p),
        lambda p: {name: values(p), **idle(p)},
    )


def bands_case(count: int) -> Case:
    def columns(p: People) -> dict[str, Any]:
        return {"age": None, "age_group": pd.cut(p.age, count, precision=0).astype(str)}

    return Case(passes, lambda p: [3 * p.z], columns=columns)


def two_kinds(p: People) -> np.ndarray:
    return np.where(p.b > 0, "one", "other")


CASES = {
    "telephone band": Case(
        passes,
        lambda p: [2 * p.b],
        by_trait,
        measures=lambda p: {"bandwidth": 6000 - 2000 * p.b, **room(p)},
    ),
    "background noise": Case(
        passes, lambda p: [2 * p.u], lambda p: 1.4 * p.u, measures=lambda p: room(p, 6 * p.u)
    ),
    **{
        f"column {name}": column_case(name, two_kinds)
        for name in ("mic", "dataset", "language", "clinical_site", "wave")
    },
    "column year": column_case("year", lambda p: np.round(2010 + 4 * p.u), number=True),
    "column education": column_case("education", lambda p: np.round(13 + 3 * p.u), number=True),
    "column weight": column_case("weight", lambda p: np.round(75 + 12 * p.u), number=True),
    "age in two bands": bands_case(2),
    "age in three bands": bands_case(3),
    "one site of three": Case(
        passes_without("every site"), lambda p: [3 * (p.y - 0.5) * p.east], extra=("sites",)
    ),
    "sites alike": Case(
        lambda judged: "every site" in judged.sentence, lambda p: [1.5 * p.y], extra=("sites",)
    ),
    "barely above chance": Case(passes_without("too weak"), lambda p: [0.25 * p.y], speakers=5000),
    "flags everyone": Case(passes_without("useless"), lambda p: [1.5 * p.y], threshold=-1.4),
    "small fall": Case(says(HOLDS_IN_PART), lambda p: [2.6 * p.y + 0.2 * p.z], speakers=600),
    "too few to see a fall": Case(says(HOLDS), lambda p: [1.5 * p.y, 2 * p.z], speakers=100),
    "older patients more ill": Case(
        says(HOLDS_IN_PART), lambda p: [p.y * (1.5 + 0.8 * p.z)], speakers=600
    ),
    "word against interval": Case(disagrees, lambda p: [0.6 * p.y]),
    "adds nothing to age": Case(
        lambda judged: judged.tables["added"].at[0, "gain_low"] > 0,
        lambda p: [2 * p.z],
        extra=("added",),
    ),
    "clean, ten idle columns": Case(
        lambda judged: judged.row["verdict"] != HOLDS,
        lambda p: [1.5 * p.y],
        columns=idle,
        measures=room,
        limit=0.1,
    ),
}


def draw(case: Case, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame, People]:
    """The predictions, the table of people as text, and what is true of them."""
    count = case.speakers
    age, site, u = rng.uniform(20, 85, count), rng.integers(3, size=count), rng.normal(size=count)
    p = People(age=age, z=(age - 52.5) / 19, east=1.0 * (site == 0), u=u, b=np.sign(u), rng=rng)
    p.y = (rng.random(count) < expit(case.log_odds(p))).astype(int)
    features, speaker = rng.normal(size=(count, FEATURES)), np.arange(count)
    for column, term in enumerate(case.terms(p)):
        features[:, column] += term
    scores, folds = np.empty(count), np.empty(count, dtype=int)
    for fold in speaker_folds(speaker, p.y, repeats=1):
        scorer = ridge(Training(features[fold.train], p.y[fold.train], fold.train))
        scores[fold.test], folds[fold.test] = scorer(features[fold.test]), fold.fold
    who = {"recording": speaker, "speaker": speaker, LABEL: p.y}
    rows = pd.DataFrame({**who, "score": scores, "predicted": 1 * (scores > case.threshold)})
    columns = {"age": age, "gender": rng.choice(["female", "male"], count), "site": site}
    people = pd.DataFrame(columns | case.columns(p)).astype("str").astype({"age": float})
    return rows.assign(fold=folds), people.assign(**who, seconds=1.0), p


def judge(case: Case, rng: np.random.Generator) -> Judged:
    rows, people, p = draw(case, rng)
    conditions = None
    if case.measures:
        audio = rows[["recording"]].assign(sample_rate=16000, channels=1, codec="PCM", level_db=0)
        measures = pd.DataFrame({"bandwidth": 8000, "top_cut": 0, **case.measures(p)})
        conditions = condition_table(people, audio, measures)
    confounds = confound_values(people, None, LABEL)
    others = other_values(people, people[LABEL], list(confounds), LABEL)
    known = Covariates(LABEL, people, people, people[[]], confounds, [], others, None, conditions)
    trials = verdict.other_columns(rows, known.adjusted_for(), others, 1)
    tables = {"other_columns": trials}
    tables["adjusted"] = verdict.adjusted(rows, confounds, known.channel(), trials, 1)
    if "sites" in case.extra:
        tables["sites"] = verdict.sites(rows, known.sites())
    if "added" in case.extra:
        tables["added"] = verdict.added(rows, known.demographics())

    class InMemory(Results):
        def table(self, name: str) -> pd.DataFrame:
            return tables[name]

    results = InMemory("audit", {}, LABEL, True, [Path(f"{name}.tsv") for name in tables], [])
    answer = beyond_confounds(results, performance_table(rows).set_index("metric"), [])
    return Judged(tables["adjusted"].iloc[-1], answer.verdict, tables)


def simulate(name: str, cohorts: int, seed: int = 0) -> dict[str, Any]:
    case, rng = CASES[name], np.random.default_rng([zlib.crc32(name.encode()), seed])
    judged = [judge(case, rng) for _ in range(cohorts)]
    rate, rows = np.mean([*map(case.is_false, judged)]), pd.DataFrame(j.row for j in judged)
    words = rows["verdict"].value_counts(normalize=True)
    return {
        **{"case": name, "speakers": case.speakers, "false": rate, "limit": case.limit},
        **rows[["auc", "adjusted_auc"]].mean(),
        "verdicts": ", ".join(f"{word} {share:.0%}" for word, share in words.items()),
        "missed": rate > case.limit + TOLERANCE * np.sqrt(case.limit * (1 - case.limit) / cohorts),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cohorts", type=int, default=200, help="cohorts in each case")
    parser.add_argument("--only", nargs="+", default=["*"], help="cases, such as 'age*'")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    names = [name for name in CASES if any(fnmatch.fnmatch(name, p) for p in given.only)]
    table = pd.DataFrame(simulate(name, given.cohorts, given.seed) for name in names)
    print(f"{given.cohorts} synthetic cohorts each; percent")
    print(table.to_string(index=False, float_format=lambda x: f"{100 * x:.1f}"))
    return int(table["missed"].any())


if __name__ == "__main__":
    sys.exit(main())
