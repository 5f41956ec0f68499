"""What a speaker shares with others, and so does not name them."""

import pandas as pd

from voxaudit.corpora.recordings import labels
from voxaudit.corpora.roles import PLACES
from voxaudit.tables.groups import as_groups


def traits(recordings: pd.DataFrame, label: str | None) -> pd.DataFrame:
    """By recording: `gender`, `truth`, and `site_NAME` for any site, device or batch.

    A device that most speakers have to themselves is left out: to hear it is to name its owner.
    """
    table, speakers = recordings[["gender"]], recordings["speaker"]
    if label is not None:
        table = table.assign(truth=labels(recordings, label))
    for name in filter(PLACES.fullmatch, recordings):
        places = as_groups(recordings[name].astype("str"))
        sharing = speakers.groupby(places, observed=True).nunique()
        if 2 * (sharing == 1).sum() <= sharing.sum():
            table = table.assign(**{f"site_{name}": places})
    return table
