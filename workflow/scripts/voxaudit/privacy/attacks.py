"""Runs every attacker on a set of embeddings and gives one tidy table.

`pieces` has a row for each embedding, and the columns `speaker`, `recording`, `order` (the piece's
place in its recording) and `gender` (`female`, `male` or missing). It may have the label as
`truth`, and places in columns whose names start with `site`. Pieces must not overlap.

`paper_probe` and `paper_probe_refitted` are a default SVM among all speakers. `linear_probe` is a
linear discriminant with shrinkage, and `nonlinear_probe` an RBF SVM after whitening. Those four
need 4 speakers, `verification` needs 8, and `gender` 5 of each.

The attacker obtains the embeddings, and can run the model on audio of people they know. No attack
here sees earlier layers or the audio, reconstructs speech, or asks who was in the training set.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.errors import Skipped
from voxaudit.privacy.gender import gender_inference
from voxaudit.privacy.identification import linear_probe, nonlinear_probe
from voxaudit.privacy.outcome import Outcome, interval, pooled
from voxaudit.privacy.verification import verification


class Attack(NamedTuple):
    run: Callable[..., Outcome]
    metric: str


ATTACKS = {
    "linear_probe": Attack(linear_probe, "accuracy"),
    "nonlinear_probe": Attack(nonlinear_probe, "accuracy"),
    "verification": Attack(verification, "eer"),
    "gender": Attack(gender_inference, "uar"),
}
COLUMNS = [
    *("attack", "metric", "value", "low", "high", "chance", "verdict"),
    *("speakers", "trials", "shared_recording", "skipped", "gender_alone"),
]


def attack_table(embeddings: np.ndarray, pieces: pd.DataFrame) -> pd.DataFrame:
    """A row for each attack, with its 95% interval over speakers and its chance level.

    `embeddings` is (pieces, dimensions), or (models, pieces, dimensions) for the mean over models.
    `verdict` is `leaks` where the whole interval beats chance and, for identity, `gender_alone`,
    which is what knowing only gender, label and site could give. Else it is `not shown`, or
    `skipped` with the reason in `skipped`.
    `shared_recording` counts the speakers who had to be enrolled and tested on different parts of
    one recording, which helps the attacker.
    """
    results = {name: attempt(attack, embeddings, pieces) for name, attack in ATTACKS.items()}
    rows = [describe(name, ATTACKS[name].metric, result) for name, result in results.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


def attempt(
    attack: Attack, embeddings: np.ndarray, pieces: pd.DataFrame, *others: np.ndarray
) -> Outcome | Skipped:
    """One attack, pooled over models. `others` are further embeddings that the attack takes."""
    stacks = [np.array(values, np.float64, ndmin=3) for values in (embeddings, *others)]
    if any(stack.shape[1] != len(pieces) for stack in stacks):
        raise ValueError(f"{len(pieces)} pieces, but embeddings of shape {embeddings.shape}")
    try:
        return pooled([attack.run(own, pieces, *rest) for own, *rest in zip(*stacks, strict=True)])
    except Skipped as reason:
        return reason


def describe(name: str, metric: str, result: Outcome | Skipped) -> Mapping[str, object]:
    """An attack's row of the table."""
    row = {"attack": name, "metric": metric}
    if isinstance(result, Skipped):
        counts = {"speakers": 0, "trials": 0, "shared_recording": 0}
        return {**row, **counts, "verdict": "skipped", "skipped": str(result)}
    low, high = interval(result)
    bar = result.chance if result.gender_alone is None else result.gender_alone
    leaks = high < bar if metric == "eer" else low > bar
    return {
        **row,
        "value": float(result.scores.mean()),
        "low": low,
        "high": high,
        "chance": result.chance,
        "verdict": "leaks" if leaks else "not shown",
        "speakers": len(result.scores),
        "trials": result.trials,
        "shared_recording": result.shared_recording,
        "skipped": "",
        "gender_alone": result.gender_alone,
    }
