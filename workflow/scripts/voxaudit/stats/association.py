"""How much of the label does one column, or a set of features, give away by itself?

A column's test permutes the labels on one row of each speaker, with a rank sum or Pearson's
chi-square. A numeric column whose link is not monotone, such as a sample rate, should be passed as
categorical.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from voxaudit.stats.estimates import Estimate, estimate_metrics
from voxaudit.stats.groups import attribute_names
from voxaudit.stats.intervals import ALPHA, interval
from voxaudit.stats.overlap import is_numeric
from voxaudit.stats.performance import CHANCE, CV_DESIGN_EFFECT
from voxaudit.stats.permutation import PERMUTATIONS, holm
from voxaudit.stats.predictions import Predictions, binary_column, column, speaker_codes

COLUMNS = ["column", "kind", "n", "n_missing", "metric", "effect", "low", "high", "direction", "p"]
# Permutations are drawn in blocks of about this many numbers, which bounds memory.
BLOCK = 2_000_000
SHUFFLES = 2000
# Times the number of features, which are standardised.
RIDGES = (1.0, 0.05)


def association_table(
    frame: pd.DataFrame,
    columns: str | Sequence[str],
    *,
    label: str = "truth",
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each column, with a speaker-level permutation test against the 0/1 `label`.

    `effect` is on a model's scale, where 0.5 is chance. For a numeric dtype it is the column's
    AUC, turned to be at least 0.5, and `direction` says whether positives are `higher` or
    `lower`. For any other dtype it is the UAR of guessing a speaker's label from the other
    speakers of the same level. Rows that lack a value are left out, and their speakers counted.
    `associated` is decided after Holm's correction over the table.
    """
    truth, speaker = binary_column(frame, label), speaker_codes(frame)
    names = attribute_names(columns)
    draws = max(permutations, int(2 * len(names) / ALPHA))
    rows = []
    for name in names:
        values = column(frame, name)
        known = values.notna().to_numpy()
        row = {
            "column": name,
            "kind": "numeric" if is_numeric(values) else "categorical",
            "metric": "auc" if is_numeric(values) else "uar",
            "n": len(np.unique(speaker[known])),
            "n_missing": len(np.unique(speaker[~known])),
            "direction": "",
        }
        if truth[known].any() and not truth[known].all():
            row |= _associate(values[known], truth[known], speaker[known], draws, seed)
        rows.append(row)
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["p_holm"] = holm(table["p"].to_numpy(dtype=float))
    table["associated"] = table["p_holm"] < ALPHA
    return table


def _associate(
    values: pd.Series, truth: np.ndarray, speaker: np.ndarray, draws: int, seed: int
) -> dict:
    data = Predictions(speaker, int(speaker.max()) + 1, truth, truth, None, cross_validated=False)
    # A cell is one speaker's rows of one class.
    cells, cell = np.unique(2 * speaker + truth, return_inverse=True)
    # The test takes one row of each cell, at random: an average of more rows varies less, and
    # cells that differ so are not exchangeable.
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(cell))
    chosen = order[np.unique(cell[order], return_index=True)[1]]
    direction = ""
    if is_numeric(values):
        ranks = rankdata(values.to_numpy(dtype=float)) / len(values)
        profiles = ranks[chosen, None]
        effect = estimate_metrics(replace(data, ranking=ranks))["auc"]
        if not np.isclose(effect.value, CHANCE):
            direction = "higher" if effect.value > CHANCE else "lower"
        if direction == "lower":
            effect = estimate_metrics(replace(data, ranking=-ranks))["auc"]
        low, high = interval(effect)
    else:
        level, _ = pd.factorize(values)
        at_level = level[chosen, None] == np.unique(level[chosen])
        # Scaled so that the statistic is Pearson's chi-square, up to a constant.
        profiles = at_level / np.sqrt(at_level.sum(axis=0))
        weight = 1 / np.bincount(cell)[cell]
        # Holding a speaker out is pessimistic, and counting them in is optimistic.
        effect, optimistic = (_guess_uar(data, level, weight, out) for out in (True, False))
        low, high = interval(effect.widened(CV_DESIGN_EFFECT))[0], interval(optimistic)[1]
    p = _permutation_p(cells, profiles, draws, rng)
    return {
        # A held-out guess from a useless column does worse than chance, which means nothing.
        "effect": max(effect.value, CHANCE),
        "low": max(low, CHANCE) if p < ALPHA else CHANCE,
        "high": max(high, CHANCE),
        "direction": direction,
        "p": p,
    }


def _guess_uar(
    data: Predictions, level: np.ndarray, weight: np.ndarray, hold_out: bool
) -> Estimate:
    """The UAR of guessing the class in which a row's level is commoner. A tie counts half."""
    _, own_level = np.unique(data.speaker * (level.max() + 1) + level, return_inverse=True)

    def share_of(in_class: np.ndarray) -> np.ndarray:
        mass = weight * in_class
        at_level, total = np.bincount(level, mass)[level], mass.sum()
        if hold_out:
            at_level = at_level - np.bincount(own_level, mass)[own_level]
            total = total - np.bincount(data.speaker, mass)[data.speaker]
        return (at_level / np.maximum(total, 1)).round(9)

    lean = np.sign(share_of(data.truth) - share_of(~data.truth))
    credit = (1 + np.where(data.truth, lean, -lean)) / 2
    return estimate_metrics(replace(data, correct=credit))["uar"]


def _permutation_p(
    cells: np.ndarray, profiles: np.ndarray, draws: int, rng: np.random.Generator
) -> float:
    """Shuffle the labels among speakers who have one, and swap them within those who have both."""
    profiles = profiles - profiles.mean(axis=0)
    positive = cells % 2 == 1
    mixed = np.bincount(cells // 2)[cells // 2] == 2
    own, other = profiles[mixed & positive], profiles[mixed & ~positive]
    observed = (profiles[positive].sum(axis=0) ** 2).sum()
    reached = 0
    block = max(1, BLOCK // len(cells))
    for start in range(0, draws, block):
        size = min(block, draws - start)
        labels = rng.permuted(np.tile(positive[~mixed].astype(float), (size, 1)), axis=1)
        swapped = rng.random((size, len(own))) < 0.5
        totals = labels @ profiles[~mixed] + own.sum(axis=0) + swapped @ (other - own)
        reached += int(((totals**2).sum(axis=1) >= observed - 1e-9).sum())
    return (1 + reached) / (1 + draws)


def signal_table(
    feature_sets: Iterable[np.ndarray], truth: np.ndarray, *, shuffles: int = SHUFFLES
) -> pd.DataFrame:
    """A row for each matrix, which has a row for each speaker.

    In a small cohort this is stronger than any model's test. Each speaker's label is predicted by
    a ridge regression on everyone else. That is linear in the labels, so one decomposition serves
    every shuffle of them.

    `z` is how far the agreement of predictions and labels stands above that of shuffled labels.
    `p` is for that matrix alone, and `p_family` allows for all (Westfall and Young's maximum).
    """
    labels = np.tile(truth - truth.mean(), (shuffles + 1, 1))
    np.random.default_rng(0).permuted(labels[1:], axis=1, out=labels[1:])
    z = np.array([_agreement(features, labels) for features in feature_sets])
    reached = z[:, :1] - 1e-9
    p, p_family = (z >= reached).mean(axis=1), (z.max(axis=0) >= reached).mean(axis=1)
    return pd.DataFrame({"n": len(truth), "z": z[:, 0], "p": p, "p_family": p_family})


def _agreement(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row of `labels`, with the ridge that suits it best."""
    centred = features - features.mean(axis=0, dtype=float)
    scaled = centred / np.where(np.ptp(features, axis=0) > 0, centred.std(axis=0), np.inf)
    directions, singular, _ = np.linalg.svd(scaled, full_matrices=False)
    projected, found = labels @ directions, []
    for ridge in RIDGES:
        kept = singular**2 / (singular**2 + ridge * features.shape[1])
        own = directions**2 @ kept
        held_out = ((projected * kept) @ directions.T - own * labels) / (1 - own)
        agreement = (held_out * labels).sum(axis=1)
        found.append((agreement - agreement.mean()) / (agreement.std() or 1))
    return np.max(found, axis=0)
