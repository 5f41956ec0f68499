"""The gaps of a model that may be guessing get no verdict, in any sentence, table or figure."""

import pandas as pd

from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.permutation import holm
from voxaudit.tables.columns import model_keys

CANNOT_BE_SAID = "cannot be said"
NOTE = (
    "The verdict is “cannot be said” where the model is not shown to beat chance, since a gap "
    "would then be one between guesses."
)


def note_on(gaps: pd.DataFrame) -> str:
    """What a table's note gains, with its leading space."""
    return f" {NOTE}" * bool((gaps["verdict"] == CANNOT_BE_SAID).any())


def against_chance(performance: pd.DataFrame) -> pd.DataFrame:
    """A row for each model or corpus, and whether it `works`.

    `performance` is `overall`, `external` or the NUSD study's `scores`, whose models are many
    tries at one task.
    """
    if "reported" in performance:
        rows = performance.query("headline and reported and metric == 'uar'")
        return rows.assign(works=holm(rows["p"].to_numpy()) < ALPHA)
    if len(rows := performance[performance["metric"] == "r"]):
        return rows.assign(works=rows["low"] > 0)
    rows = performance[performance["metric"] == "uar"]
    return rows.assign(works=rows["above_chance"].eq(True) | rows["value"].isna())


def unless_guessing(gaps: pd.DataFrame, performance: pd.DataFrame) -> pd.DataFrame:
    """The `gaps`, with no verdict or cause where their model is not shown to beat chance."""
    models = against_chance(performance)
    keys = [key for key in ("corpus", *model_keys(gaps)) if key in gaps and key in models]
    if keys:
        failing = pd.MultiIndex.from_frame(models.loc[~models["works"], keys].astype(str))
        guessing = pd.MultiIndex.from_frame(gaps[keys].astype(str)).isin(failing)
    else:
        headline = models[models["headline"]] if "headline" in models else models
        guessing = [not headline["works"].all()] * len(gaps)
    words = gaps.filter(["verdict", "diagnosis", "cause"])
    return gaps.assign(**{name: gaps[name].mask(guessing, CANNOT_BE_SAID) for name in words})
