"""What the headline hears."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure
from voxaudit.report.tables.hears import measure_title
from voxaudit.stats.hears import SHARE

CAPTION = (
    "Left: how closely the score follows each measure, among people who are otherwise alike. Blue "
    "marks those that it is shown to follow, after allowing for their number. Measures that move "
    "together share a band. Right: the share of its accuracy that each accounts for. The "
    "lines are 95% intervals."
)


def draw_hears(table: pd.DataFrame) -> Figure:
    group = pd.factorize(table["group"])[0]
    table, group = table.iloc[np.argsort(group, kind="stable")], np.sort(group)
    figure = new_figure(PAGE_WIDTH, 0.9 + 0.22 * len(table))
    left, right = figure.subplots(1, 2, sharey=True)
    y, colours = np.arange(len(table)), np.where(table["follows"], PALETTE[0], "0.55")
    for panel, (value, low, high) in ((left, ("r", "low", "high")), (right, SHARE)):
        for row in y[group % 2 == 0]:
            panel.axhspan(row - 0.5, row + 0.5, color="0.94", linewidth=0, zorder=0)
        panel.axvline(0, color="0.4", linestyle=":", linewidth=0.8)
        panel.hlines(y, table[low], table[high], color=[*colours], linewidth=1.2)
        panel.scatter(table[value], y, s=16, color=[*colours], zorder=3)
    names, (together, *reach) = [*table["measure"].map(measure_title)], _together(table)
    if pd.notna(together):
        right.hlines(len(names), *reach, color="black", linewidth=1.2)
        right.scatter(together, len(names), s=16, color="black", zorder=3)
        names.append("all together")
    elif table["share"].isna().all():
        words = "Too little accuracy is shown to share out."
        right.text(0.55, 0.5, words, ha="center", transform=right.transAxes, fontsize=7)
    left.set_yticks(range(len(names)), names)
    left.set(xlabel="correlation with the score", xlim=(-1, 1), ylim=(len(names) - 0.5, -0.5))
    ends = np.nan_to_num([*table["share"], together])
    right.set(xlabel="share of the accuracy")
    right.set(xlim=(min(-0.25, ends.min() - 0.1), max(1.25, ends.max() + 0.1)))
    right.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _together(table: pd.DataFrame) -> list[float]:
    return [table[f"all_{name}"].iloc[0] for name in SHARE]
