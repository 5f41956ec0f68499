"""Encoders side by side: a row for each feature, and panels for accuracy, gaps and leaks."""

import textwrap
from math import ceil

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.report.names import feature_title
from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure
from voxaudit.report.tables.options import measure_titles

ACROSS = 4
MAX_GAPS = 9
COLOURS = {"accuracy": PALETTE[0], "leakage": PALETTE[1], "gap": PALETTE[2]}


def draw(table: pd.DataFrame) -> Figure:
    table = table.assign(
        measure=measure_titles(table),
        row=list(map(feature_title, table["feature"], table["layer"])),
    )
    names = list(table["row"].unique())
    by_aspect = table.sort_values("aspect", key=lambda aspect: aspect == "gap", kind="stable")
    measures = list(by_aspect.dropna(subset="value").groupby("measure", sort=False))
    shown = measures[: MAX_GAPS + 3]
    down = ceil(len(shown) / ACROSS)
    figure = new_figure(PAGE_WIDTH, 0.5 + down * (0.95 + 0.2 * len(names)))
    panels = figure.subplots(down, ACROSS, sharey=True, squeeze=False).ravel()
    for panel, (measure, rows) in zip(panels, shown, strict=False):
        y, colour = [names.index(name) for name in rows["row"]], COLOURS[rows["aspect"].iloc[0]]
        panel.hlines(y, 100 * rows["low"], 100 * rows["high"], color=colour, linewidth=1.2)
        panel.plot(100 * rows["value"], y, "o", color=colour, markersize=4)
        panel.axvline(100 * rows["chance"].max(), color="0.4", linestyle=":", linewidth=0.8)
        panel.set_title(textwrap.fill(str(measure), 24, max_lines=3, placeholder="…"))
    for panel in panels[len(shown) :]:
        panel.set_visible(False)
    panels[0].set_yticks(range(len(names)), names)
    panels[0].set_ylim(len(names) - 0.5, -0.5)
    cut = f" The first {MAX_GAPS} gaps." if len(shown) < len(measures) else ""
    figure.suptitle(f"In percent, with 95% intervals. Dotted: chance, or no gap.{cut}")
    return figure
