"""What the rows of a feature table give away: can a person be told from their other rows?"""

import pandas as pd

from voxaudit.audit.inputs import filled
from voxaudit.corpora.attributes import traits
from voxaudit.privacy.attacks import attack_table


def row_leakage(
    features: pd.DataFrame, recordings: pd.DataFrame, label: str | None = None
) -> pd.DataFrame:
    """Every attack, with each recording's row as its one piece.

    An attacker enrols a person's earlier rows. Those are taken from each task in turn, or one task
    would be enrolled and another tested, which would hide a leak.
    """
    rows = recordings[recordings.index.isin(features.index)]
    turn = rows.groupby([*rows.filter(["speaker", "task"])], dropna=False).cumcount()
    # Tasks that come once each, such as vowel 1 to 3 and then reading 1 to 3, go to the two sides
    # by turns.
    place = rows.sort_values([*rows.filter(["task"])], kind="stable").groupby(["speaker", turn])
    rows = rows.loc[(2 * turn + place.cumcount() % 2)[rows.index].sort_values(kind="stable").index]
    pieces = rows[["recording", "speaker"]].join(traits(recordings, label)).assign(order=0)
    table = attack_table(filled(features.loc[rows.index].to_numpy()), pieces.reset_index(drop=True))
    reasons = table["skipped"].str.replace("pieces of audio", "rows of the feature table")
    return table.assign(skipped=reasons)
