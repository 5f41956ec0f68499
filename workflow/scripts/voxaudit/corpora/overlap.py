"""Who of an external corpus is in the main corpus too.

IDs are compared without case, punctuation or leading zeros. If over a fifth of the speakers with
equal IDs differ in gender or age, all are taken for other people, unless one ID has the same audio
in both. With no gender or age to compare, they are left out. A copy that was resampled or
compressed again is not found.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from voxaudit.tables.people import gist

SAME_AUDIO = "its speaker has audio in the main corpus"
SAME_FEATURES = "its speaker has a row of features in the main corpus"
SAME_ID = "its speaker's ID is in the main corpus"
YEARS_APART = 10  # one person's ages in two corpora
# Between two corpora that each count from 1, half of the pairs differ in gender alone.
CLASHES = 0.2

# A corpus as it was read, with its `format` and any `same_ids`. Once it is decoded, it has an
# `index` and a `profile`.
Side = Mapping[str, Any]


class Overlap(NamedTuple):
    left_out: pd.DataFrame  # `recording`, `speaker` and `reason`
    copies: int  # recordings whose audio the main corpus has
    namesakes: int  # speakers who are kept, though the main corpus has their ID


def overlap(main: Side, theirs: Side) -> Overlap:
    """A person is left out with all their recordings, since the model knows their voice."""
    ours, own = _people(main), _people(theirs)
    # A file's bytes find a copy that was cut otherwise, and its samples one in another container.
    twins = _digests(theirs, own).merge(_digests(main, ours), on="digest", suffixes=("", "_main"))
    by_audio = own["speaker"].isin(twins["speaker"])
    by_id = own["key"].isin(ours["key"])
    same_ids = theirs.get("same_ids")
    if same_ids is None:
        same_ids = (twins["key"] == twins["key_main"]).any() or not _clash(ours, own)
    shared = by_audio | (by_id & same_ids)
    copied = SAME_AUDIO if theirs["audio"] else SAME_FEATURES
    rows = own.assign(reason=by_audio.map({True: copied, False: SAME_ID}))[shared]
    return Overlap(
        rows[["recording", "speaker", "reason"]].reset_index(drop=True),
        twins["recording"].nunique(),
        own["speaker"][by_id & ~shared].nunique(),
    )


def _people(corpus: Side) -> pd.DataFrame:
    """An ID's `key` is the same after a spreadsheet has turned 007 into 7."""
    table = pd.DataFrame(corpus["recordings"])[["recording", "speaker", "gender", "age"]]
    keys = table["speaker"].astype(str).map(lambda name: " ".join(gist(name)))
    return table.astype({"age": float}).assign(key=keys)


def _digests(corpus: Side, people: pd.DataFrame) -> pd.DataFrame:
    found = [(name, audio["digest"]) for name, audio in corpus["audio"].items()]
    found += corpus.get("digests", {}).items()  # of the features, where there is no audio
    if "index" in corpus:
        found += corpus["index"][["recording", "digest"]].dropna().itertuples(index=False)
    return pd.DataFrame(found, columns=["recording", "digest"]).merge(people, on="recording")


def _clash(ours: pd.DataFrame, own: pd.DataFrame) -> bool:
    """Whether gender and age show that equal IDs are other people's. A few slips do not."""
    a, b = (
        each.assign(female=each["gender"].map({"female": 1.0, "male": 0.0}))
        .groupby("key")[["female", "age"]]
        .median()
        for each in (ours, own)
    )
    apart = (a - b).abs().dropna(how="all")
    return bool(((apart["female"] == 1) | (apart["age"] > YEARS_APART)).mean() > CLASHES)
