"""Do a group's predicted probabilities match how often the condition is present?

It is descriptive, with no correction for the number of groups. Risks are compared to six decimals,
and one on the edge of two bins is in the upper one.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.stats.estimates import rate, speaker_means
from voxaudit.stats.groups import attribute_names, group_rows
from voxaudit.stats.intervals import interval
from voxaudit.stats.predictions import binary_column, score_column, speaker_codes
from voxaudit.stats.risk import DECIMALS, as_risks

BINS = 5
IN_PERCENT = (
    "the scores are read as risks in percent, since they lie between 0 and 100 and the decisions "
    "change at 50. If they are points on a scale, disregard the calibration and any decision curve"
)
NOT_IN_PERCENT = (
    "the scores are not read as risks, so there is no calibration. If they are risks in percent, "
    "divide them by 100"
)
AGREEMENT = ["n", "predicted", "observed", "low", "high"]


class _Group(NamedTuple):
    attribute: str
    name: str
    speaker: np.ndarray
    truth: np.ndarray
    score: np.ndarray


def has_probabilities(frame: pd.DataFrame) -> bool:
    """Whether there are scores, all between 0 and 1, or else in percent.

    A margin that happens to stay in that range passes too, so a caller who knows better decides.
    """
    return probabilities(frame) is not None


def probabilities(frame: pd.DataFrame) -> np.ndarray | None:
    """The scores as risks from 0 to 1, if they are risks.

    Many clinical scales lie between 0 and 100 too. Such scores count as percent only if the
    model's own decisions change at 50.
    """
    if (scores := score_column(frame)) is None:
        return None
    if (risks := as_risks(scores)) is not None:
        return risks
    if (risks := as_risks(scores / 100)) is None or "predicted" not in frame:
        return None
    flagged, shown = binary_column(frame, "predicted"), risks.round(DECIMALS)
    if flagged.all() or not flagged.any():
        return None
    return risks if shown[~flagged].max() <= 0.5 <= shown[flagged].min() else None


def scale_remarks(frame: pd.DataFrame) -> list[str]:
    """How scores between 0 and 100 were read, since nothing in them says what they are."""
    scores = score_column(frame)
    if scores is None or as_risks(scores) is not None or as_risks(scores / 100) is None:
        return []
    return [IN_PERCENT if has_probabilities(frame) else NOT_IN_PERCENT]


def calibration_table(frame: pd.DataFrame, by: str | Sequence[str]) -> pd.DataFrame:
    """A row for each group; no rows unless the scores are probabilities.

    `predicted` is the mean probability, and `observed` the share of positives, between `low` and
    `high`. `brier` is the mean squared error. Every speaker weighs the same.
    """
    rows = [
        (
            group.attribute,
            group.name,
            *_agreement(group.speaker, group.truth, group.score),
            speaker_means(group.speaker, (group.score - group.truth) ** 2).values.mean(),
        )
        for group in _groups(frame, by)
    ]
    return pd.DataFrame(rows, columns=["attribute", "group", *AGREEMENT, "brier"])


def calibration_curves(
    frame: pd.DataFrame, by: str | Sequence[str], *, bins: int = BINS
) -> pd.DataFrame:
    """`calibration_table` within equal-width bins of probability. Empty bins have no row."""
    rows = []
    for group in _groups(frame, by):
        row_bin = probability_bins(group.score, bins)
        for number in np.unique(row_bin):
            inside = row_bin == number
            agreement = _agreement(group.speaker[inside], group.truth[inside], group.score[inside])
            rows.append((group.attribute, group.name, number, *agreement))
    return pd.DataFrame(rows, columns=["attribute", "group", "bin", *AGREEMENT])


def probability_bins(scores: np.ndarray, bins: int = BINS) -> np.ndarray:
    return np.digitize(scores.astype(float).round(DECIMALS), np.arange(1, bins) / bins)


def _groups(frame: pd.DataFrame, by: str | Sequence[str]) -> Iterator[_Group]:
    if (scores := probabilities(frame)) is None:
        return
    truth, speaker = binary_column(frame, "truth"), speaker_codes(frame)
    for attribute in attribute_names(by):
        for name, rows in group_rows(frame, attribute).items():
            if len(rows):
                yield _Group(attribute, name, speaker[rows], truth[rows], scores[rows])


def _agreement(speaker: np.ndarray, truth: np.ndarray, score: np.ndarray) -> tuple:
    observed = rate(speaker_means(speaker, truth), int(speaker.max()) + 1)
    predicted = speaker_means(speaker, score).values.mean()
    return observed.speakers, predicted, observed.value, *interval(observed)
