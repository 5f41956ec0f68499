"""The headline model's figures: its adjusted AUC, its three curves, and its external tests."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxaudit.report.names import people, title
from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure
from voxaudit.stats.adjusted import BINS
from voxaudit.stats.verdicts import INSEPARABLE

SIDE = 2.4


def draw_adjusted(adjusted: pd.DataFrame, overlap: pd.DataFrame, label: str) -> Figure:
    figure = new_figure(PAGE_WIDTH, max(2.6, 1.2 + 0.35 * len(adjusted)))
    left, right = figure.subplots(1, 2)
    _draw_fall(left, adjusted)
    _draw_overlap(right, overlap, label)
    return figure


def _draw_fall(panel: Axes, table: pd.DataFrame) -> None:
    y = range(len(table))
    colours = ["0.55" if verdict == INSEPARABLE else PALETTE[0] for verdict in table["verdict"]]
    panel.hlines(y, table["low"], table["high"], color=colours, linewidth=1.2)
    panel.scatter(table["auc"], y, s=45, facecolors="none", edgecolors="black", label="raw")
    panel.scatter(table["adjusted_auc"], y, s=16, color=colours, label="adjusted", zorder=3)
    panel.axvline(0.5, color="0.4", linestyle=":", linewidth=0.8, label="chance")
    names = table["confound"].map(title).replace("all", "all together")
    names = names.str.replace(r"(?s)(.{29}).{2,}", r"\1…", regex=True)
    panel.set_yticks(y, names + "\n(" + table["verdict"] + ")")
    lowest = min(0.4, table[["low", "auc"]].fillna(1).min(axis=None) - 0.03)
    panel.set(xlabel="AUC", xlim=(lowest, 1.02), ylim=(len(table) - 0.5, -0.5))
    panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _draw_overlap(panel: Axes, table: pd.DataFrame, label: str) -> None:
    for truth, name, colour in zip((1, 0), people(label), PALETTE[1::-1], strict=True):
        rows, sign = table[table["truth"] == truth], 1 if truth else -1
        left, width = rows["propensity_from"], rows["propensity_to"] - rows["propensity_from"]
        # An archive joins bars, whose speakers then spread over the width.
        everyone, counted = (sign * rows[key] / (BINS * width).round() for key in ("n", "weight"))
        panel.bar(left, everyone, width, align="edge", color=colour, alpha=0.3, ec="white")
        panel.bar(left, counted, width, align="edge", color=colour, ec="white", label=name)
    panel.axhline(0, color="black", linewidth=0.6)
    panel.yaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    panel.set(
        xlabel="chance of the label, from the confounds alone", ylabel="speakers", xlim=(0, 1)
    )
    panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def draw_roc(roc: pd.DataFrame, clinical: pd.DataFrame) -> Figure:
    figure, panel = _square("1 − specificity", "sensitivity")
    x = 1 - roc["specificity"]
    panel.fill_between(x, roc["low"], roc["high"], color=PALETTE[0], alpha=0.2, linewidth=0)
    panel.plot(np.r_[1, x, 0], np.r_[1, roc["sensitivity"], 0], color=PALETTE[0])
    own = clinical[clinical["threshold"] == "own"].set_index("metric")["value"]
    point = 1 - own["specificity"], own["sensitivity"]
    panel.plot(*point, "o", color=PALETTE[1], markersize=4, label="its own threshold")
    panel.legend(loc="lower right")
    return figure


def draw_reliability(table: pd.DataFrame) -> Figure:
    figure, panel = _square("predicted risk", "share of positives")
    rows = table[table["band"] != "all"]
    panel.vlines(rows["predicted"], rows["low"], rows["high"], color=PALETTE[0], linewidth=0.8)
    panel.plot(rows["predicted"], rows["observed"], "o-", color=PALETTE[0], markersize=3.5)
    return figure


def draw_decisions(table: pd.DataFrame) -> Figure:
    figure = new_figure(SIDE, SIDE)
    panel, x, prevalence = figure.subplots(), table["threshold"], table["prevalence"].iloc[0]
    panel.fill_between(x, table["low"], table["high"], color=PALETTE[0], alpha=0.2, linewidth=0)
    panel.plot(x, table["net_benefit"], color=PALETTE[0], label="model")
    panel.plot(x, table["refer_all"], color=PALETTE[1], linestyle="-.", label="everyone")
    panel.axhline(0, color="black", linewidth=0.8, label="nobody")
    panel.set(xlabel="risk from which to refer", ylabel="net benefit")
    panel.set(xlim=(0, min(0.95, 8 * prevalence + 0.1)), ylim=(-0.2 * prevalence, 1.3 * prevalence))
    panel.set_title(f"At a prevalence of {100 * prevalence:.3g}%")
    panel.legend(loc="upper right", handlelength=1.5, borderaxespad=0)
    return figure


def _square(across: str, up: str) -> tuple[Figure, Axes]:
    figure = new_figure(SIDE, SIDE)
    panel = figure.subplots()
    panel.axline((0, 0), (1, 1), color="0.6", linestyle="--", linewidth=0.8)
    panel.set(xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return figure, panel


def draw_external(external: pd.DataFrame, overall: pd.DataFrame) -> Figure:
    table = pd.concat([overall[overall["headline"]].assign(corpus="main corpus"), external])
    names = list(table["corpus"].unique())
    figure = new_figure(PAGE_WIDTH, 0.9 + 0.3 * len(names))
    panels, y = figure.subplots(1, 3, sharey=True), range(len(names))
    colours = ["0.4", *[PALETTE[0]] * (len(names) - 1)]
    for panel, metric in zip(panels, ("auc", "sensitivity", "specificity"), strict=True):
        rows = table[table["metric"] == metric]
        panel.hlines(y, rows["low"], rows["high"], color=colours, linewidth=1.2)
        panel.scatter(rows["value"], y, s=16, color=colours, zorder=3)
        panel.set(xlabel=title(metric), xlim=(-0.03, 1.03), ylim=(len(names) - 0.5, -0.5))
    panels[0].axvline(0.5, color="0.4", linestyle=":", linewidth=0.8)
    panels[0].set_yticks(y, names)
    return figure
