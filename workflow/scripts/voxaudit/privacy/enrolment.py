"""Divides each speaker's pieces of audio into those that the attacker holds and those it tests."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from voxaudit.errors import Skipped

UNKNOWN = ""


@dataclass(frozen=True)
class Enrolment:
    """Row numbers of the enrolment and test pieces, and each one's speaker, numbered from 0."""

    enrol: np.ndarray
    enrol_speaker: np.ndarray
    test: np.ndarray
    test_speaker: np.ndarray
    speakers: int
    shared_recording: int
    genders: np.ndarray | None = None  # each speaker's, or `UNKNOWN`

    def groups(self) -> dict[str, np.ndarray]:
        """The speakers of each gender."""
        genders = np.full(self.speakers, UNKNOWN) if self.genders is None else self.genders
        return {gender: np.flatnonzero(genders == gender) for gender in dict.fromkeys(genders)}


def split_pieces(pieces: pd.DataFrame, fewest: int, most: int | None = None) -> Enrolment:
    """Enrol on the first half of a speaker's recordings and test on the rest.

    A speaker with one recording is enrolled on its earlier pieces and tested on its later ones.
    One with a single piece takes no part, nor does the only one of a gender. Of more than `most`
    speakers, a fixed sample is taken.
    """
    speakers = [r for r in pieces.groupby("speaker", sort=False).indices.values() if len(r) > 1]
    sample = np.sort(np.random.default_rng(0).permutation(len(speakers))[:most])
    stated = pieces.reindex(columns=["gender"])["gender"]
    genders = pd.Series([_gender(stated.iloc[speakers[i]]) for i in sample], sample, dtype=object)
    genders = genders[genders.duplicated(keep=False)]
    if len(genders) < fewest:
        raise Skipped(
            f"needs {fewest} speakers with two or more pieces of audio and another of their "
            f"gender, and there are {len(genders)}"
        )
    recordings, _ = pd.factorize(pieces["recording"])
    order = pieces["order"].to_numpy()
    enrol, test, shared = [], [], 0
    for chosen in genders.index:
        rows = speakers[chosen]
        rows = rows[np.lexsort((order[rows], recordings[rows]))]
        _, starts = np.unique(recordings[rows], return_index=True)
        shared += len(starts) == 1
        cut = (len(rows) + 1) // 2 if len(starts) == 1 else starts[(len(starts) + 1) // 2]
        enrol.append(rows[:cut])
        test.append(rows[cut:])

    def numbered(groups: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        return np.concatenate(groups), np.repeat(np.arange(len(groups)), list(map(len, groups)))

    return Enrolment(*numbered(enrol), *numbered(test), len(enrol), shared, genders.to_numpy())


def _gender(stated: pd.Series) -> str:
    values = stated.dropna().unique()
    return str(values[0]) if len(values) == 1 else UNKNOWN
