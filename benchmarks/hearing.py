"""How often `hears.tsv` names a planted cause first, and how often it names one that is not there.

python benchmarks/hearing.py [--cohorts 360] [--real TABLE]

The cohorts are synthetic. With `--real` they are drawn from a TSV of real people instead, which has
`truth`, `age`, `gender` and the clinical measures. The scores are always synthetic.
"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from voxaudit.features.clinical import MEASURES
from voxaudit.stats.folds import speaker_folds
from voxaudit.stats.hears import hears_table

Draw = Callable[[int, np.random.Generator], pd.DataFrame]
REPEATS = 2
# Each measure's loadings on hoarseness, an unsteady pitch and slowness. They give about the
# correlations of real voices, which reach 0.9.
LOADINGS = {
    **{"pitch": (-0.2, 0, 0), "pitch_range": (0.4, 0.85, 0), "pitch_sd": (0.45, 0.85, 0)},
    **{"jitter": (0.85, 0.1, 0), "shimmer": (0.9, 0, 0), "hnr": (-0.93, 0, 0)},
    **{"cpps": (-0.8, 0, 0), "f1": (0.1, 0, 0), "f2": (0.1, 0, 0)},
    **{"speech_rate": (-0.1, 0, -0.8), "pauses": (0, 0, 0.85), "pause_length": (0, 0, 0.7)},
}
SKEWED = ("pitch", "pitch_range", "pitch_sd", "jitter", "shimmer", "pause_length")
BY_GENDER = {"pitch": 3.5, "f1": 1, "f2": 1.5, "hnr": 0.6, "shimmer": -0.5}


def synthetic_people(count: int, rng: np.random.Generator, numeric: bool = False) -> pd.DataFrame:
    """Patients are older, more often men and more varied, and a tenth of the timings are gaps."""
    ill = np.arange(count) % 2
    female, age = rng.random(count) < 0.65 - 0.25 * ill, rng.normal(42 + 14 * ill, 13)
    grade = ill * rng.gamma(3, 0.4, count)
    factors = rng.normal(size=(count, 3)) * (1 + 0.6 * ill)[:, None]
    factors += np.outer(grade + 0.6 * (age.clip(50) - 50) / 15, [1, 0.7, 0.5])
    people = {"truth": (10 * grade + rng.integers(0, 8, count)).round() if numeric else ill}
    people |= {"age": age, "gender": np.where(female, "female", "male")}
    for name, loadings in LOADINGS.items():
        own = np.sqrt(1 - np.square(loadings).sum()) * rng.normal(size=count)
        value = factors @ loadings + own + BY_GENDER.get(name, 0) * female
        value += (name == "pitch") * np.where(female, -1, 1) * (age - 50) / 25
        people[name] = np.exp(0.6 * value) if name in SKEWED else value
    table = pd.DataFrame(people)
    table.loc[rng.random(count) < 0.1, [*MEASURES[-3:]]] = np.nan
    return table


def deaf_scores(people: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """They follow the outcome, age and gender, and not in straight lines. Patients' vary more."""
    truth, female = _standard(people["truth"]), (people["gender"] == "female").to_numpy()
    old = (people["age"].clip(lower=45).to_numpy() - 45) / 15
    noise = rng.normal(size=len(people)) * np.where(truth > 0, 1.6, 0.8)
    return 0.8 * truth + old * (0.5 + 0.5 * female) + 0.8 * female + noise


def scores_by(
    people: pd.DataFrame, measure: str, noise: float, rng: np.random.Generator
) -> np.ndarray:
    """By one measure alone, with `noise` in its SDs within a class and gender."""
    values = people[measure].fillna(people[measure].median())
    values = np.log(values) if measure in SKEWED else values
    groups = [people["truth"] > people["truth"].mean(), people["gender"]]
    spread = (values - values.groupby(groups).transform("mean")).std()
    towards = np.sign(values.corr(people["truth"]))
    return towards * values.to_numpy() / spread + noise * rng.normal(size=len(people))


def heard(people: pd.DataFrame, scores: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The table for repeated cross-validation, in which each fit has an offset of its own."""
    people, parts = people.reset_index(drop=True), []
    halves = people["truth"] > people["truth"].mean()
    for fold in speaker_folds(people.index, halves, repeats=REPEATS):
        own = scores[fold.test] + rng.normal(0, 0.1) + rng.normal(0, 0.1, len(fold.test))
        parts.append(
            pd.DataFrame({"speaker": fold.test, "score": own, "repeat": fold[0], "fold": fold[1]})
        )
    rows = pd.concat(parts, ignore_index=True).join(people, on="speaker")
    rows["predicted"] = 1 * (rows["score"] > 0) if rows["truth"].max() == 1 else rows.pop("score")
    return hears_table(rows, rows[[*MEASURES]], rows[["age", "gender"]])


def false_alarms(draw: Draw, size: int, cohorts: int, seed: int = 1) -> float:
    rng, count = np.random.default_rng([seed, size]), 0
    for _ in range(cohorts):
        people = draw(size, rng)
        count += heard(people, deaf_scores(people, rng), rng)["follows"].any()
    return count / cohorts


def named_first(
    draw: Draw, size: int, cohorts: int, causes: list[str], noise: float, seed: int = 1
) -> float:
    """The `causes` take turns."""
    rng, count = np.random.default_rng([seed, size]), 0
    for number in range(cohorts):
        people, cause = draw(size, rng), causes[number % len(causes)]
        first = heard(people, scores_by(people, cause, noise, rng), rng).iloc[0]
        count += first["follows"] and first["measure"] == cause
    return count / cohorts


def _standard(values: pd.Series) -> np.ndarray:
    return ((values - values.mean()) / values.std()).to_numpy()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cohorts", type=int, default=360)
    parser.add_argument("--real")
    given, causes = parser.parse_args(), [*MEASURES]
    draws: dict[str, Draw] = {
        "label": synthetic_people,
        "score": partial(synthetic_people, numeric=True),
    }
    if given.real:
        real = pd.read_csv(given.real, sep="\t")
        draws = {"real": lambda count, rng: real.sample(count, random_state=rng)}
        causes = [name for name in causes if real[name].notna().mean() > 0.5]
    print("people\tspeakers\tno cause\tone measure\tpitch\tone measure and as much noise")
    for name, draw in draws.items():
        for size in (40, 100, 250):
            few = given.cohorts // 6
            rates = (
                false_alarms(draw, size, given.cohorts),
                named_first(draw, size, few, causes, 0),
                named_first(draw, size, few, ["pitch"], 0),
                named_first(draw, size, few, causes, 1),
            )
            print(name, size, *(f"{rate:.1%}" for rate in rates), sep="\t", flush=True)


if __name__ == "__main__":
    main()
