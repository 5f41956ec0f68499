"""The table and the findings of `voxaudit compare`."""

from collections.abc import Sequence

import pandas as pd

from voxaudit.corpora.confounds import confound_values
from voxaudit.errors import InputError
from voxaudit.evaluation import parsing
from voxaudit.evaluation.sources import Source
from voxaudit.report.cells import change, p_value
from voxaudit.report.names import METRIC_NAMES
from voxaudit.stats.comparison import ADJUSTED_AUC, with_adjusted_auc
from voxaudit.stats.errors import UnusableTable
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import comparison_table

NAMES = {**METRIC_NAMES, ADJUSTED_AUC: "adjusted AUC"}
NO_CONFOUNDS = "Neither table has a confound that varies; name one with --adjust."


def compare_models(
    sources: Sequence[Source], frames: Sequence[pd.DataFrame], adjust: Sequence[str] | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """The differences A − B, and the lines that say what they show.

    `frames` are the two sources' outcomes, each with the `speaker` that pairs its rows.
    """
    a, b = frames
    table = comparison_table(a, b)
    try:
        confounds = _confounds(sources, frames, adjust)
        table = with_adjusted_auc(table, a, b, confounds)
        names, speakers = ", ".join(confounds), table["n"].iloc[-1]
        note = f"The adjusted AUC allows for {names}, on {speakers} speakers."
    except (InputError, UnusableTable) as reason:
        if adjust and isinstance(reason, InputError):
            raise
        note = f"The adjusted AUC is not compared, so a confound may explain a difference. {reason}"
    return table, [*_findings(table.dropna(subset="difference")), note]


def _findings(table: pd.DataFrame) -> list[str]:
    lines = [
        f"- {NAMES[row.metric]}: {row.value_a:.1%} against {row.value_b:.1%}, "
        f"{change(row.difference, row.low, row.high)}, corrected p {p_value(row.p_holm)}"
        for row in table.itertuples()
    ]
    differ = ", ".join(table["metric"][table["p_holm"] < ALPHA].map(NAMES))
    found = f"the models differ in {differ}" if differ else "the models are not shown to differ"
    return [*lines, f"After Holm's correction for these {len(table)} comparisons, {found}."]


def _confounds(
    sources: Sequence[Source], frames: Sequence[pd.DataFrame], adjust: Sequence[str] | None
) -> pd.DataFrame:
    """For A's rows, then B's. A side that lacks a column takes it from the other."""
    sides = [
        parsing.people(source).assign(speaker=frame["speaker"]).dropna(axis=1, how="all")
        for source, frame in zip(sources, frames, strict=True)
    ]
    both = pd.concat([_borrowing(*sides), _borrowing(*sides[::-1])], keys=["A", "B"])
    both = both.reindex(columns=both.columns.union(["age", "gender"], sort=False))
    key = f"{sources[0].place} and {sources[1].place}: --adjust"
    values = confound_values(both.reset_index(drop=True), adjust, "truth", parsing.AGE_CUTOFF, key)
    # A column that only tells the two tables apart confounds neither.
    values = values.loc[:, values.groupby(both.index.get_level_values(0)).nunique().max() > 1]
    if values.empty:
        raise UnusableTable(NO_CONFOUNDS)
    return values


def _borrowing(own: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """By recording where both name it, or else the speaker's value if they have only one."""
    lacking = other.columns.difference([*own, "recording"], sort=False)
    borrowed = pd.DataFrame(index=own.index, columns=lacking).astype(other.dtypes[lacking])
    named = "recording" in own and "recording" in other
    for keys in [["speaker", "recording"]] * named + [["speaker"]]:
        groups = other.groupby(keys)[lacking]
        known = groups.first().where(groups.nunique() == 1)
        borrowed = borrowed.fillna(own[keys].join(known, on=keys)[lacking])
    return own.join(borrowed)
