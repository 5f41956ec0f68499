"""What the headline hears: which of the clinical measures its score follows."""

from typing import TypeAlias

import pandas as pd

from voxaudit.errors import Skipped
from voxaudit.stats.hears import hears_table

Table: TypeAlias = pd.DataFrame
TOO_FEW = "too few speakers have measures of their voice to compare."


def hears(rows: Table, measures: Table, demographics: Table) -> Table:
    """`rows` are the headline's predictions. The other two are indexed by recording.

    `alike_in` names what is held equal: the outcome and the demographics. One that most people
    lack is not, since it would leave them out.
    """
    people = demographics.reindex(rows["recording"])
    people = people.loc[:, people.notna().mean() >= 0.5]
    table = hears_table(rows, measures.reindex(rows["recording"]), people)
    if table.empty:
        raise Skipped(TOO_FEW)
    outcome = "class" if rows["truth"].isin([0, 1]).all() else "true score"
    return table.assign(alike_in=" and ".join([outcome, *people]))
