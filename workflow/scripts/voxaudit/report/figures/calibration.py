"""Calibration curves, a panel for each attribute and a line for each group."""

import textwrap
from collections.abc import Iterator
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxaudit.report.names import model_titles
from voxaudit.report.style import MARKERS, PAGE_WIDTH, PALETTE, new_figure
from voxaudit.tables.columns import model_keys

PANELS_ACROSS = 3
MAX_ATTRIBUTES = 9


def calibration_figures(calibration_curves: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
    """One for each model."""
    for keys, rows in calibration_curves.groupby(model_keys(calibration_curves), sort=False):
        yield "_".join(keys), draw_calibration(rows, model_titles(rows).iloc[0])


def draw_calibration(curves: pd.DataFrame, title: str = "Calibration by subgroup") -> Figure:
    """Draw `calibration_curves`, which must have rows. The titles say if any are left out."""
    attributes = list(curves.groupby("attribute", sort=False))
    if len(attributes) > MAX_ATTRIBUTES:
        title += f": the first {MAX_ATTRIBUTES} of {len(attributes)} attributes"
    attributes = attributes[:MAX_ATTRIBUTES]
    across = min(PANELS_ACROSS, len(attributes))
    down, side = ceil(len(attributes) / across), PAGE_WIDTH / PANELS_ACROSS
    figure = new_figure(side * max(across, 1.5), 0.5 + (side + 0.4) * down)
    for number, (attribute, rows) in enumerate(attributes, start=1):
        _draw_attribute(figure.add_subplot(down, across, number), str(attribute), rows)
    figure.suptitle(f"{title}\nLines are 95% intervals; the diagonal is perfect")
    return figure


def _draw_attribute(panel: Axes, attribute: str, rows: pd.DataFrame) -> None:
    groups = list(rows.groupby("group", sort=False))
    panel.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=0.8)
    lines, labels = [], []
    for (name, curve), colour, marker in zip(groups, PALETTE, MARKERS, strict=False):
        x = curve["predicted"]
        panel.vlines(x, curve["low"], curve["high"], color=colour, linewidth=0.7, alpha=0.6)
        lines += panel.plot(x, curve["observed"], color=colour, marker=marker, markersize=3.5)
        labels.append(textwrap.fill(str(name), 18, max_lines=2, placeholder="…"))
    title = textwrap.fill(attribute, 32, max_lines=2, placeholder="…")
    if len(lines) < len(groups):
        title += f"\n(the first {len(lines)} of {len(groups)} groups)"
    panel.set(title=title, xlabel="predicted probability", ylabel="share with the condition")
    panel.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    panel.legend(lines, labels, loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2)
