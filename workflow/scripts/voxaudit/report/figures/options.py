"""The figures of what a config can add: encoders side by side, a fusion and mitigations."""

import textwrap
from math import ceil

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.report.names import feature_title, title
from voxaudit.report.style import COLUMN_WIDTH, PAGE_WIDTH, PALETTE, new_figure
from voxaudit.report.tables.options import measure_titles

ACROSS = 4
MAX_GAPS = 9
COLOURS = {"accuracy": PALETTE[0], "leakage": PALETTE[1], "gap": PALETTE[2]}
MAX_ROWS = 24


def draw_encoders(table: pd.DataFrame) -> Figure:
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


def draw_fusion(weights: pd.DataFrame) -> Figure:
    features = weights.groupby("feature", sort=False)
    figure = new_figure(1.3 * COLUMN_WIDTH, 0.6 + 1.5 * len(features))
    panels = figure.subplots(len(features), squeeze=False)[:, 0]
    for panel, (feature, rows) in zip(panels, features, strict=True):
        means = rows.groupby("layer", sort=False)["weight"].mean()
        panel.bar(means.index, means, color=PALETTE[5], label="mean")
        panel.plot(rows["layer"], rows["weight"], ".", color="black", ms=3, label="one split")
        panel.axhline(1 / len(means), color="0.5", linestyle=":", lw=0.8, label="equal weights")
        panel.set(title=feature, xlabel="Layer", ylabel="Weight")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def draw_mitigation(table: pd.DataFrame) -> Figure:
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
