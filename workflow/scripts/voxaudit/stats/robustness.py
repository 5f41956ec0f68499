"""The same recordings scored twice: before and after a change to the audio, or on two occasions.

Reliability is the intraclass correlation ICC(1,1), from a one-way analysis of variance. The rows
for patients and for controls are the stricter ones, since the difference between the classes raises
the row for everyone.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import f

from voxaudit.stats.changes import gap_change, same_rows
from voxaudit.stats.estimates import estimate_metrics, rate, speaker_means
from voxaudit.stats.groups import group_rows
from voxaudit.stats.intervals import ALPHA, interval
from voxaudit.stats.performance import comparison_table
from voxaudit.stats.permutation import holm
from voxaudit.stats.verdicts import MIN_TO_TEST, verdict

FLIPPED = "flipped"
GAP_COLUMNS = [
    *("perturbation", "attribute", "metric", "group_a", "group_b", "change_a", "change_b"),
    *("difference", "low", "high", "p", "smallest_class"),
]
TASKS = re.compile(
    r"((speech|voice|recording)[ _.-]?)?(task|prompt|stimulus|vowel)([ _.-]?(id|name|code|type))?"
)
# Folds are taken to differ only on strong evidence, since allowing for them costs speakers.
FOLDS_DIFFER = 0.001


def perturbation_table(before: pd.DataFrame, afters: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each metric's paired `change`, and in the row `flipped` the share of decisions that do.

    The frames are as for `gap_table`, with the same rows. Holm's correction covers the table.
    """
    parts = {}
    for name, after in afters.items():
        old, new = same_rows(before, after)
        table = comparison_table(after, before)
        table = table.rename(
            columns={"value_a": "after", "value_b": "before", "difference": "change"}
        )
        flips = rate(speaker_means(old.speaker, old.correct != new.correct), old.speakers)
        low, high = interval(flips)
        row = {
            "metric": FLIPPED,
            "n": flips.speakers,
            "change": flips.value,
            "low": low,
            "high": high,
        }
        parts[name] = pd.concat([table, pd.DataFrame([row])])
    table = pd.concat(parts, names=["perturbation"]).reset_index("perturbation")
    columns = ["perturbation", "metric", "n", "before", "after", "change", "low", "high", "p"]
    return table[columns].assign(p_holm=holm(table["p"].to_numpy(float))).reset_index(drop=True)


def perturbation_gap_table(
    before: pd.DataFrame, afters: Mapping[str, pd.DataFrame], by: Sequence[str]
) -> pd.DataFrame:
    """Whether one group's metric changes more than another's. Holm's correction covers all."""
    rows = [(name, *row) for name, after in afters.items() for row in _gaps(before, after, by)]
    table = pd.DataFrame(rows, columns=GAP_COLUMNS)
    table["p_holm"] = holm(table["p"].to_numpy(float))
    return table.assign(
        verdict=[*map(verdict, table["p_holm"] < ALPHA, table.pop("smallest_class"))]
    )


def _gaps(before: pd.DataFrame, after: pd.DataFrame, by: Sequence[str]) -> Iterator[tuple]:
    sides = same_rows(before, after)
    for attribute in by:
        groups = {
            name: [estimate_metrics(side, rows) for side in sides]
            for name, rows in group_rows(before, attribute).items()
        }
        for (name_a, a), (name_b, b) in combinations(groups.items(), 2):
            for metric in a[0]:
                pairs = [(old[metric], new[metric]) for old, new in (a, b)]
                changes = [new.value - old.value for old, new in pairs]
                fewest = min(old.smallest_class for old, _ in pairs)
                yield attribute, metric, name_a, name_b, *changes, *gap_change(*pairs)[2:6], fewest


class Squares(NamedTuple):
    """A one-way analysis of variance, in terms that add up over several."""

    between: float
    between_freedom: float
    within: float
    within_freedom: float
    recordings: float  # a person's typical number of them, times `between_freedom`


def retest_table(frame: pd.DataFrame) -> pd.DataFrame:
    """The ICC of those speakers' scores who have several recordings of one task, with one label.

    The task is in a column such as `task`. Speakers are compared within one task and one `repeat`,
    so neither a difference between tasks nor an average of fits passes for reliability. Scores are
    taken as they are: standardising a fold's few speakers would remove what tells them apart.
    """
    people, rows = _repeated(frame), []
    for name, labels in (("everyone", (0, 1)), ("positives", (1,)), ("negatives", (0,))):
        own = people[people["truth"].isin(labels)]
        speakers = own["speaker"].nunique()
        found: tuple[float, ...] = (np.nan,) * 3
        if speakers >= MIN_TO_TEST:
            # A speaker's further tasks and repeats steady the estimate, and add no certainty.
            found = _icc(_among_alike(own), independent=speakers / len(own))
        recordings = own[["speaker", "recording"]].explode("recording").drop_duplicates()
        rows.append((name, speakers, len(recordings), *found))
    return pd.DataFrame(rows, columns=["among", "n", "recordings", "icc", "low", "high"])


def icc(people: Sequence[np.ndarray]) -> tuple[float, ...]:
    """Shrout and Fleiss's ICC(1,1) with its 95% interval. People may differ in their counts."""
    return _icc(_squares(people))


def _repeated(frame: pd.DataFrame) -> pd.DataFrame:
    """A row for each speaker, label and `setting` (a task in a repeat) with several scores."""
    tasks = frame[[name for name in frame if TASKS.fullmatch(str(name).lower())]]
    rows = frame.reindex(columns=["speaker", "truth", "recording", "score", "fold"])
    alike = pd.concat([tasks.dropna(axis=1, how="all"), frame.filter(["repeat"])], axis=1)
    # A recording whose task is unknown gets no number, and so is compared with none.
    rows["setting"] = alike.groupby([*alike]).ngroup().to_numpy() if alike.shape[1] else 0
    keys = ["setting", "truth", "speaker"]
    if "recording" not in frame:
        rows["recording"] = rows.groupby(keys).cumcount()
    each = rows.groupby([*keys, "recording"], as_index=False).agg(
        {"score": "mean", "fold": "first"}
    )
    people = each.groupby(keys, as_index=False).agg(
        {"score": list, "recording": list, "fold": "first"}
    )
    return people[people["score"].map(len) > 1]


def _among_alike(people: pd.DataFrame) -> Squares:
    """Speakers against the others of their setting, or of their fold too where folds differ.

    One fit scores all of a speaker's recordings, so fits that differ in level would pass for
    speakers who differ.
    """
    whole, by_fold = (
        Squares(*np.sum([_squares([*own]) for _, own in groups["score"]], axis=0))
        for groups in (people.groupby(by, dropna=False) for by in ("setting", ["setting", "fold"]))
    )
    freedom = np.array([whole.between_freedom - by_fold.between_freedom, by_fold.between_freedom])
    if not freedom.all():
        return whole
    folds, speakers = np.array([whole.between - by_fold.between, by_fold.between]) / freedom
    critical = f.isf(FOLDS_DIFFER, *freedom * people["speaker"].nunique() / len(people))
    return by_fold if folds > critical * speakers else whole


def _squares(people: Sequence[np.ndarray]) -> Squares:
    counts, means = np.array([*map(len, people)]), np.array([*map(np.mean, people)])
    return Squares(
        between=counts @ (means - np.average(means, weights=counts)) ** 2,
        between_freedom=len(people) - 1,
        within=counts @ np.array([*map(np.var, people)]),
        within_freedom=counts.sum() - len(people),
        recordings=counts.sum() - counts @ counts / counts.sum(),
    )


def _icc(squares: Squares, independent: float = 1.0) -> tuple[float, ...]:
    freedom = np.array([squares.between_freedom, squares.within_freedom])
    with np.errstate(invalid="ignore"):  # all scores are equal, or nobody shares a task
        between, within = np.array([squares.between, squares.within]) / freedom
        typical = squares.recordings / freedom[0]
        withins = within * np.r_[1, f.ppf([1 - ALPHA / 2, ALPHA / 2], *independent * freedom)]
        return tuple((between - withins) / (between + (typical - 1) * withins))
