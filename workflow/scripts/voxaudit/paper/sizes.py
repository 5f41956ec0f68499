"""How wide a table and its columns are in a journal, in any format."""

import numpy as np
import pandas as pd

from voxaudit.report.style import COLUMN_WIDTH, PAGE_WIDTH

POINTS = 8  # the type of a table
LETTER, GUTTER = 0.062, 0.1  # inches, of a usual letter and of the space between two columns
UNBROKEN = 19  # the most letters that a column is widened for


def column_widths(cells: pd.DataFrame) -> list[float]:
    """In inches. They add up to one column of a journal if the cells fit that, and else to two."""
    wanted, least = [], []
    for name, column in cells.items():
        texts = column.astype(str)
        # A figure stays on one line with its interval, and other text breaks between its words.
        figures = texts[~texts.str.contains(r"[^\W\d]")]
        whole = [*figures, *" ".join([str(name), *texts]).split()]
        least.append(min(max(map(len, whole)) + 1, UNBROKEN))
        wanted.append(max(texts.str.len().max(), least[-1]))
    most, fewest = (LETTER * np.array(letters) + GUTTER for letters in (wanted, least))
    total = COLUMN_WIDTH if most.sum() <= COLUMN_WIDTH else PAGE_WIDTH
    if not fewest.sum() < total < most.sum():
        widths = most if most.sum() <= total else fewest
        return [*(widths * total / widths.sum())]
    spare = np.sqrt(most - fewest)  # so that one very long cell does not take it all
    return [*(fewest + (total - fewest.sum()) * spare / spare.sum())]


def lines_of(cells: pd.DataFrame, widths: list[float]) -> np.ndarray:
    """About how many lines each row takes."""
    lengths = LETTER * cells.astype(str).map(len).to_numpy()
    return np.ceil(lengths / (np.array(widths) - GUTTER)).max(axis=1).clip(1)
