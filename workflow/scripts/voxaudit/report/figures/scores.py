"""The figures of a model that estimates a score."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import ndtri

from voxaudit.errors import Skipped
from voxaudit.report.names import title
from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure
from voxaudit.stats.agreement import equal_shares
from voxaudit.stats.verdicts import FOUND

LIMIT = ndtri(0.975)
GUIDE = {"color": "0.4", "linestyle": ":", "linewidth": 0.8}
MANY_POINTS = 1000


def draw_agreement(rows: pd.DataFrame, bands: pd.DataFrame, label: str) -> Figure:
    """A point for each recording of the first repeat, since a mean of repeats would err less."""
    figure, left, right = _agreement_panels(bands, label)
    shown = rows[rows["repeat"] == rows["repeat"].iloc[0]] if "repeat" in rows else rows
    truth, predicted = shown["truth"], shown["predicted"]
    many = len(shown) > MANY_POINTS
    size, alpha = (3, 0.25) if many else (9, 0.5)
    for axes, x, y in (left, truth, predicted), (right, (truth + predicted) / 2, predicted - truth):
        axes.scatter(x, y, size, color=PALETTE[0], alpha=alpha, linewidths=0, rasterized=many)
    errors, share = rows["predicted"] - rows["truth"], equal_shares(rows["speaker"].to_numpy())
    bias = np.average(errors, weights=share)
    _draw_limits(right, bias, np.sqrt(np.average((errors - bias) ** 2, weights=share)))
    return figure


def draw_bands(bands: pd.DataFrame, label: str) -> Figure:
    """The same with nobody's own point in it."""
    figure, _, right = _agreement_panels(bands, label)
    middle, error = (bands["truth"] + bands["predicted"]) / 2, bands["predicted"] - bands["truth"]
    right.errorbar(middle, error, LIMIT * bands["spread"], fmt="o", color=PALETTE[1], markersize=4)
    right.set_title("Bland–Altman, by fifths of the true score (mean ± 1.96 SD)")
    return figure


def _agreement_panels(bands: pd.DataFrame, label: str) -> tuple[Figure, Axes, Axes]:
    figure = new_figure(PAGE_WIDTH, 3.2)
    left, right = figure.subplots(1, 2)
    name = "score" if label == "truth" else title(label)
    left.plot("truth", "predicted", "o-", data=bands, color=PALETTE[1], markersize=4, label=None)
    left.axline((bands["truth"].mean(),) * 2, slope=1, **GUIDE)
    left.set(xlabel=f"true {name}", ylabel=f"estimated {name}", title="Estimate against truth")
    left.set_aspect("equal", adjustable="datalim")
    right.axhline(0, **GUIDE)
    right.set(xlabel="mean of the two", ylabel="estimate − truth", title="Bland–Altman")
    return figure, left, right


def _draw_limits(panel: Axes, bias: float, spread: float) -> None:
    for name, side, style in (("bias", 0, "-"), ("+1.96 SD", 1, "--"), ("−1.96 SD", -1, "--")):
        level = bias + side * LIMIT * spread
        panel.axhline(level, color=PALETTE[1], linestyle=style, linewidth=0.9)
        text = f" {name}\n {level:.3g}".replace("-", "−")
        panel.text(1, level, text, transform=panel.get_yaxis_transform(), va="center", fontsize=7)


def draw_gaps(gaps: pd.DataFrame) -> Figure:
    if (gaps := gaps.dropna(subset="gap")).empty:
        raise Skipped("no two groups have enough speakers with the same true scores.")
    metrics = [*gaps.groupby("metric", sort=False)]
    figure = new_figure(PAGE_WIDTH, 1 + 0.25 * len(metrics[0][1]))
    panels = figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0]
    for panel, (metric, rows) in zip(panels, metrics, strict=True):
        y = range(len(rows))
        colours = [PALETTE[1] if word == FOUND else PALETTE[0] for word in rows["verdict"]]
        panel.hlines(y, rows["low"], rows["high"], color=colours, linewidth=1.2)
        panel.scatter(rows["gap"], y, s=16, color=colours, zorder=3)
        panel.axvline(0, **GUIDE)
        names = rows["attribute"].map(title) + ": " + rows["group_a"] + " − " + rows["group_b"]
        panel.set_yticks(y, names.str.replace(r"(?s)(.{49}).{2,}", r"\1…", regex=True))
        panel.set(xlabel=f"gap in {title(str(metric))}", ylim=(len(rows) - 0.5, -0.5))
    return figure
