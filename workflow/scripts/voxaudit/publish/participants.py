"""What is left of the table of participants. `publish.withholding` says what a rule is."""

from typing import Any

import numpy as np
import pandas as pd

from voxaudit.evaluation.covariates import Covariates
from voxaudit.evaluation.participants import (
    CATEGORY,
    NUMBER,
    SCORE,
    characteristics,
    divisions,
    first_recordings,
)
from voxaudit.publish.people import People
from voxaudit.publish.withholding import Table, emptied, rows_where


def shown_participants(people: People, known: Covariates, table: Table) -> Table:
    columns, described = divisions(known), characteristics(known, split=True)
    everyone = np.ones(len(people.everyone), dtype=bool)  # whom the flow always counts
    counted = {name: people.may_count(everyone, inside) for name, inside in columns.items()}

    def shown(row: Any) -> bool:
        inside = columns[row.among]
        if not counted[row.among]:
            return False
        if row.kind == SCORE:  # the subgroups and the bands have their mean scores too
            return people.may_rate(inside & people.tested)
        if row.kind == NUMBER:
            has = inside & described[row.attribute].notna().to_numpy()
            return people.may_average(row.attribute, first_recordings(people.everyone, has))
        if row.kind == CATEGORY:
            values = described[row.attribute]
            level = inside & people.where(values, row.group)
            return people.is_common(values, row.group) and people.may_count(level)
        return True

    kept = rows_where(table.sort_values("n", ascending=False, kind="stable"), shown).sort_index()
    # Beside the total, the number who lack an attribute would give its withheld levels' size.
    keys = pd.MultiIndex.from_frame(table[["among", "attribute"]])
    partly = keys.isin(keys[~table.index.isin(kept.index)])
    return emptied(kept, partly[table.index.get_indexer(kept.index)], ["n_missing"])
