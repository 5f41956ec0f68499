"""The workflow's jobs as a user sees them: each one's stage, and about how much work it is."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

READING = "Reading the corpus"
AUDIO = "Preparing the audio"
FEATURES = "Extracting features"
FITTING = "Fitting classifiers"
TRAINING = "Training networks"
EVALUATING = "Evaluating"
WRITING = "Writing the results"
STAGES = (READING, AUDIO, FEATURES, FITTING, TRAINING, EVALUATING, WRITING)


class Cost(NamedTuple):
    """Seconds of one core, besides `START_UP`. Only their proportions matter much."""

    stage: str
    fixed: float = 0
    per_recording: float = 0
    per_hour: float = 0  # of audio, and in training for each epoch


START_UP = 0.4
# The first pattern that matches a rule's name and its wildcards' values, joined by spaces.
COSTS = {
    r"demo_corpus|read_corpus": Cost(READING, 3),
    r"accept_corpus|check|audit_(plan|drawn|cohorts|table_problems)|nusd_check": Cost(READING),
    r"prepare_audio\w*|side_measures": Cost(AUDIO, 1, 0.02, 20),
    r"decoding_faults|nusd_cohort": Cost(AUDIO),
    r"encode .*\bpieces": Cost(FEATURES, 5, 1),
    r"encode|score_model": Cost(FEATURES, 5, 0.1, 800),
    r"extract_baseline .*\begemaps": Cost(FEATURES, 1, 0.05, 100),
    r"extract_baseline": Cost(FEATURES, 3, 0.01, 5),
    r"join_\w+|audit_fusion|fetch_model|describe_model": Cost(FEATURES),
    r"audit_fit_\w+": Cost(FITTING, 0.5, 0.005),
    r"audit_\w+_fits|audit_mitigate\w*|save_model": Cost(FITTING, 2, 0.05),
    r"nusd_train": Cost(TRAINING, 1, 0, 5),
    r"nusd_\w+": Cost(TRAINING, 0, 0.01),
    r"analysis|evaluate": Cost(EVALUATING, 1, 0.02),
    r"figures?|report|publish": Cost(WRITING, 1),
    r"layout": Cost(WRITING),
}
OTHER = Cost(EVALUATING)


@dataclass(frozen=True)
class Step:
    rule: str
    wildcards: tuple[str, ...] = ()
    stage: str = field(default=EVALUATING, compare=False)
    work: float = field(default=START_UP, compare=False)
    threads: int = field(default=1, compare=False)
    log: Path | None = field(default=None, compare=False)
    epochs: int = field(default=0, compare=False)

    def __str__(self) -> str:
        return f"{self.rule} ({', '.join(self.wildcards)})" if self.wildcards else self.rule


def make_step(
    rule: str,
    wildcards: tuple[str, ...],
    size: Mapping[str, float],
    *,
    threads: int = 1,
    log: Path | None = None,
    epochs: int = 0,
) -> Step:
    """`size` has the recordings and the hours that the job works on, once they are known."""
    name = " ".join([rule, *wildcards])
    cost = next((c for key, c in COSTS.items() if re.match(rf"(?:{key})( |$)", name)), OTHER)
    work = START_UP + cost.fixed + cost.per_recording * size.get("recordings", 0)
    work += cost.per_hour * size.get("hours", 0) * max(1, epochs)
    return Step(rule, wildcards, cost.stage, work, max(1, threads), log, epochs)
