"""What an attack gives, and its interval. The speaker is the unit.

The intervals are widened, since one speaker's errors depend on the others'.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

TAIL = 0.025
# Speakers are not independent: two who sound alike are mistaken for each other, and in
# cross-validation each trains the model that tests the other. That up to doubles the variance of
# their mean, so attacks stretch the scores' spread by this much.
DEPENDENCE = np.sqrt(2)


@dataclass(frozen=True)
class Outcome:
    """An attack's result as a score for each speaker, whose mean is the attack's metric."""

    scores: np.ndarray
    chance: float
    trials: int  # test pieces
    shared_recording: int = 0  # speakers enrolled and tested on parts of one recording
    gender_alone: float | None = None  # for an attacker who can tell only gender, label and site


def pooled(outcomes: Sequence[Outcome]) -> Outcome:
    """The mean of one attack over several models that embedded the same pieces."""
    return replace(outcomes[0], scores=np.mean([outcome.scores for outcome in outcomes], axis=0))


def interval(outcome: Outcome) -> tuple[float, float]:
    """A 95% Clopper-Pearson interval at the effective sample size (Korn and Graubard's method).

    That size comes from the spread between speakers, and is at most the number of trials. Where
    every speaker scores the same, the spread says nothing, and each speaker counts as one trial.
    """
    speakers = len(outcome.scores)
    rate = float(np.clip(outcome.scores.mean(), 0, 1))
    size = float(speakers)
    if np.ptp(outcome.scores) > 1e-12 and 0 < rate < 1:
        size = rate * (1 - rate) * speakers / outcome.scores.var(ddof=1)
        size = (
            min(size, outcome.trials)
            * (stats.norm.ppf(TAIL) / stats.t.ppf(TAIL, speakers - 1)) ** 2
        )
    hits, misses = rate * size, (1 - rate) * size
    low = stats.beta.ppf(TAIL, hits, misses + 1) if hits else 0.0
    high = stats.beta.isf(TAIL, hits + 1, misses) if misses else 1.0
    return float(low), float(high)


def paired_change(outcome: Outcome, reference: Outcome) -> tuple[float, float, float]:
    """The change from the reference on the same speakers, with its 95% t interval."""
    changes = outcome.scores - reference.scores
    change = float(changes.mean())
    margin = float(stats.t.isf(TAIL, len(changes) - 1) * stats.sem(changes))
    return change, change - margin, change + margin
