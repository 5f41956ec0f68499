"""A setting's runs taken together: their votes, histories and GDV, and the attacks on them.

The `reseeded` control fits the paper's probe on one seed's baseline and tests it on the next
seed's, which protects nobody. Against the refitted attackers it equals the baseline. With a single
seed, one more baseline is trained for it.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from voxaudit.nusd.cohort import predictions_table
from voxaudit.nusd.scoring import decide
from voxaudit.privacy.attacks import ATTACKS, COLUMNS, Attack, attempt, describe
from voxaudit.privacy.identification import paper_probe
from voxaudit.privacy.outcome import Outcome, paired_change

RUN = ["model", "setting", "seed"]
PAPER = Attack(paper_probe, "accuracy")
ALL_ATTACKS = {"paper_probe": PAPER, "paper_probe_refitted": PAPER, **ATTACKS}
CHANGE_COLUMNS = ["change", "change_low", "change_high"]


def average_runs(runs: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """One predictions table whose scores are the mean of the runs' vote fractions."""
    if any(not run["recording"].equals(runs[0]["recording"]) for run in runs):
        raise ValueError("the runs predicted different recordings")
    return predictions_table(runs[0], np.mean([run["score"] for run in runs], axis=0))


def by_speaker(predictions: pd.DataFrame, *keys: str) -> pd.DataFrame:
    """A row for each speaker and label, and for each value of `keys`, as training scores them."""
    groups = predictions.groupby(
        ["speaker", "truth", *keys], sort=False, dropna=False, observed=True
    )
    table = groups["score"].mean().reset_index()
    return table.assign(predicted=decide(table["score"].to_numpy()))


def scorable(predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows of those sets that hold both classes."""
    return predictions[predictions.groupby("set")["truth"].transform("nunique") == 2]


def is_unbiased(predictions: pd.DataFrame) -> pd.Series:
    """The rows to trust most: the test set's, or without one, the dev set's at the last epoch.

    The selected epoch was chosen for its dev score, so that score is optimistic.
    """
    split, epoch = ("test", "selected") if (predictions["set"] == "test").any() else ("dev", "last")
    return (predictions["set"] == split) & (predictions["epoch"] == epoch)


def run_table(history: pd.DataFrame, facts: pd.DataFrame) -> pd.DataFrame:
    """A row for each run: what it trained on, and its dev F1 at the selected and last epochs."""
    runs = history.groupby(RUN, sort=False)
    selected = history.loc[runs["selection_score"].idxmax(), [*RUN, "epoch", "dev_f1"]]
    selected.columns = [*RUN, "selected_epoch", "dev_f1_selected"]
    rest = runs.agg(epochs=("epoch", "max"), dev_f1_last=("dev_f1", "last"))
    return facts.merge(selected, on=RUN).join(rest, on=RUN)


def mean_gdv(gdvs: pd.DataFrame) -> pd.DataFrame:
    """Each layer's GDV over a setting's seeds: the mean, the lowest and the highest."""
    layers = gdvs.groupby(["model", "setting", "target", "layer"], sort=False)["gdv"]
    return layers.agg(gdv="mean", lowest="min", highest="max", seeds="count").reset_index()


def leakage_table(embeddings: Mapping[str, np.ndarray], pieces: pd.DataFrame) -> pd.DataFrame:
    """A row for each setting and attack, with the paired change from the baseline.

    `embeddings` maps each setting, `baseline` first, to (seeds, pieces, dimensions). The paper's
    probe is fitted on the baseline of the same place in that stack.
    """
    baseline, references, rows = embeddings["baseline"], {}, []
    for setting, stack in embeddings.items():
        for name, attack in ALL_ATTACKS.items():
            result = attempt(attack, stack, pieces, *([baseline] if name == "paper_probe" else []))
            row = {"setting": setting, **describe(name, attack.metric, result)}
            if isinstance(result, Outcome) and setting == "baseline":
                references[name] = result
            elif isinstance(result, Outcome):
                row.update(
                    zip(CHANGE_COLUMNS, paired_change(result, references[name]), strict=True)
                )
            rows.append(row)
    return pd.DataFrame(rows, columns=["setting", *COLUMNS, *CHANGE_COLUMNS])
