"""The layout of the table that sets the augmented model beside the plain one."""

import pandas as pd

from voxaudit.report.cells import in_units, percent, spread, with_interval
from voxaudit.report.names import perturbation_title, title
from voxaudit.report.output import Display, number
from voxaudit.report.tables.scores import CORRELATIONS, with_intervals
from voxaudit.stats.intervals import ALPHA

CAPTION = "The plain model, and the headline that was trained on degraded copies too."
NOTE = (
    "Each arrow leads from the plain model to the headline, on the same speakers and folds. Each Δ "
    "is that change, with its paired 95% interval over speakers. A star marks one that stands "
    "after Holm's correction. Training drew other noises, rooms, lines and codecs than these tests "
    "use, but all are simulated."
)


def tested_on(table: pd.DataFrame) -> pd.Series:
    """Such as `with a telephone line`."""

    def words(perturbation: str, corpus: str) -> str:
        if pd.notna(perturbation):
            return f"with {perturbation_title(perturbation)}"
        return f"on {corpus}" if pd.notna(corpus) else "on the audio as it is"

    return pd.Series(map(words, table["perturbation"], table["corpus"]), table.index, dtype=str)


def label_display(table: pd.DataFrame) -> Display:
    both = table["plain"].map(percent) + " → " + table["augmented"].map(percent)
    cells = _cells(table, both, with_interval(table, "change", points=True), ("uar", "auc"))
    return Display(CAPTION, cells, f"In points. {NOTE}")


def score_display(table: pd.DataFrame) -> Display:
    def both(metric: str, *values: float) -> str:
        plain = metric in CORRELATIONS
        return " → ".join(number(v, 2) if plain else in_units(v, *values) for v in values)

    pairs = pd.Series(map(both, table["metric"], table["plain"], table["augmented"]), table.index)
    return Display(
        CAPTION, _cells(table, pairs, with_intervals(table, "change"), ("ccc", "rmse")), NOTE
    )


def _cells(
    table: pd.DataFrame, both: pd.Series, changes: pd.Series, chief: tuple[str, ...]
) -> pd.DataFrame:
    """The `chief` metrics come first, with both models' values. The others have their change."""
    names, is_chief = table["metric"].map(title), table["metric"].isin(chief)
    marked = changes + (table["p_holm"] < ALPHA).map({True: " *", False: ""})
    headings = names.map(lambda name: name[0].upper() + name[1:])
    rows = table.assign(where=tested_on(table), later=~is_chief)
    parts = (
        rows.assign(column=headings, cell=both)[is_chief],
        rows.assign(column="Δ " + names, cell=marked),
    )
    long = pd.concat(parts).sort_index(kind="stable").sort_values("later", kind="stable")
    return spread({"Tested": long["where"]}, long["column"], long["cell"])
