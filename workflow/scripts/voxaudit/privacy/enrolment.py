"""Divides each speaker's pieces of audio into those that the attacker holds and those it tests.

A speaker is told only from those of their stratum, who share their gender, label and site.
Otherwise features that carry one of these, and nothing of the person, would pass for identity.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.covariance import oas
from sklearn.preprocessing import StandardScaler

from voxaudit.errors import Skipped


@dataclass(frozen=True)
class Enrolment:
    """Row numbers of the enrolment and test pieces, and each one's speaker, numbered from 0."""

    enrol: np.ndarray
    enrol_speaker: np.ndarray
    test: np.ndarray
    test_speaker: np.ndarray
    speakers: int
    shared_recording: int
    stratum: np.ndarray  # each speaker's
    # For each speaker, how many strata theirs may really be, since some of its traits are unknown.
    kinds: np.ndarray

    def groups(self) -> list[np.ndarray]:
        """The speakers of each stratum."""
        return [np.flatnonzero(self.stratum == one) for one in pd.unique(self.stratum)]


def split_pieces(
    pieces: pd.DataFrame, fewest: int, most: int | None = None, *, keep_lone: bool = False
) -> Enrolment:
    """Enrol on the first half of a speaker's recordings and test on the rest.

    A speaker with one recording is enrolled on its earlier pieces and tested on its later ones.
    One with a single piece takes no part, nor does the only one of a stratum. Of more than `most`
    speakers, a fixed sample is taken.

    A speaker whose label or site changes is tested only on the pieces of their commonest one, which
    gives their stratum. The test pieces of a stratum are then alike, whatever was enrolled.
    """
    strata, kinds = trait_strata(pieces)
    recordings, _ = pd.factorize(pieces["recording"])
    order = pieces["order"].to_numpy()
    enrol, test, shared = [], [], []
    for rows in pieces.groupby("speaker", sort=False).indices.values():
        if len(rows) > 1:
            rows = rows[np.lexsort((order[rows], recordings[rows]))]
            _, starts = np.unique(recordings[rows], return_index=True)
            shared.append(len(starts) == 1)
            cut = (len(rows) + 1) // 2 if len(starts) == 1 else starts[(len(starts) + 1) // 2]
            later = rows[cut:]
            enrol.append(rows[:cut])
            test.append(later[strata[later] == np.bincount(strata[later]).argmax()])
    first = np.array([rows[0] for rows in test], int)
    chosen = _sample(strata[first], most, keep_lone)
    if len(chosen) < fewest:
        alike = "" if keep_lone else " and another of their gender, label and site"
        raise Skipped(
            f"needs {fewest} speakers with two or more pieces of audio{alike}, "
            f"and there are {len(chosen)}"
        )

    def numbered(each: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        own = [each[speaker] for speaker in chosen]
        return np.concatenate(own), np.repeat(np.arange(len(own)), list(map(len, own)))

    counts = len(chosen), sum(shared[speaker] for speaker in chosen)
    return Enrolment(
        *numbered(enrol), *numbered(test), *counts, strata[first[chosen]], kinds[first[chosen]]
    )


def trait_strata(pieces: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each piece's stratum, and the number of strata that its unknown traits could stand for."""
    others = pieces.filter(regex="^truth$|^site").dropna(axis=1, how="all")
    table = pieces.reindex(columns=["gender", *others])
    kinds = np.where(table.isna(), table.nunique().clip(lower=2), 1).prod(axis=1)
    strata = table.astype(object).groupby([*table], dropna=False, sort=False).ngroup()
    return strata.to_numpy(), kinds


def _sample(strata: np.ndarray, most: int | None, keep_lone: bool) -> np.ndarray:
    """A stratum's first two speakers are drawn together, or small strata would give only one."""
    drawn = pd.Series(strata).iloc[np.random.default_rng(0).permutation(len(strata))]
    if keep_lone:
        return np.sort(drawn.index[:most])
    drawn = drawn[drawn.duplicated(keep=False)]
    turn = pd.Series(np.arange(len(drawn)), drawn.index)
    turn = turn.mask(turn.groupby(drawn).cumcount() == 1, turn.groupby(drawn).transform("first"))
    drawn = drawn.iloc[np.argsort(turn.to_numpy(), kind="stable")[:most]]
    return np.sort(drawn.index[drawn.duplicated(keep=False)])


def speaker_means(vectors: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """A row for each speaker, in their sorted order."""
    return pd.DataFrame(vectors).groupby(speakers).mean().to_numpy()


def fit_whitening(vectors: np.ndarray, speakers: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A map under which a speaker's pieces vary equally in every direction.

    It undoes any rescaling or rotation of the embeddings, which hides nobody. The covariance
    within speakers is shrunk (OAS), since there are often fewer pieces than dimensions.
    """
    scaler = StandardScaler().fit(vectors)
    scaled = scaler.transform(vectors)
    _, codes = np.unique(speakers, return_inverse=True)
    residuals = scaled - speaker_means(scaled, codes)[codes]
    if np.abs(residuals).max() < 1e-9:  # one piece a speaker, or a collapsed embedding
        return scaler.transform
    variances, axes = np.linalg.eigh(oas(residuals, assume_centered=True)[0])
    matrix = axes / np.sqrt(np.maximum(variances, 1e-12 * variances[-1]))
    return lambda new: scaler.transform(new) @ matrix
