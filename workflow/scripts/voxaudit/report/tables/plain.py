"""The layout of a table that has none of its own."""

import pandas as pd

from voxaudit.report.names import title
from voxaudit.report.output import MISSING, Display, number


def plain_display(table: pd.DataFrame, caption: str) -> Display:
    def cells(column: pd.Series) -> pd.Series:
        if pd.api.types.is_float_dtype(column):
            return column.map(lambda value: number(value, 2))
        return column.astype(str).map(title, na_action="ignore").fillna(MISSING)

    headings = [title(name).replace("_", " ") for name in table]
    return Display(caption, table.apply(cells).set_axis(headings, axis=1))
