"""Each mitigation's paired changes: a row for each measure, and a panel for each method."""

import textwrap

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.report.names import title
from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure
from voxaudit.report.tables.options import measure_titles

MAX_ROWS = 24


def draw(table: pd.DataFrame) -> Figure:
    """The bar is the change's interval, laid from the value before."""
    names, mitigated = measure_titles(table), "mitigating " + table["attribute"].map(title)
    names = names.mask(table["quantity"] != "gap", names + " (" + mitigated + ")")
    shown = list(names.unique())[:MAX_ROWS]
    methods = table[names.isin(shown)].groupby("method", sort=False)
    figure = new_figure(PAGE_WIDTH, 1.2 + 0.3 * len(shown))
    panels = figure.subplots(1, len(methods), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (method, rows) in zip(panels, methods, strict=True):
        y, before = [shown.index(name) for name in names[rows.index]], 100 * rows["before"]
        limits = before + 100 * rows["low"], before + 100 * rows["high"]
        panel.hlines(
            y, *limits, color=PALETTE[0], linewidth=1.2, label="95% interval of the change"
        )
        panel.plot(before, y, "o", color="black", mfc="none", ms=6, label="before")
        panel.plot(100 * rows["after"], y, "o", color=PALETTE[0], ms=3.5, label="after")
        panel.axvline(0, color="0.4", linestyle=":", linewidth=0.8)
        needs = "\n(needs the attribute to predict)" * bool(rows["needs_attribute"].iloc[0])
        panel.set(title=f"{str(method).capitalize()}{needs}", xlabel="percent, or points")
    labels = [textwrap.fill(name, 32, max_lines=2, placeholder="…") for name in shown]
    panels[0].set_yticks(range(len(shown)), labels)
    panels[0].set_ylim(len(shown) - 0.5, -0.5)
    if len(shown) < names.nunique():
        figure.suptitle(f"The first {len(shown)} of {names.nunique()} measures")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
