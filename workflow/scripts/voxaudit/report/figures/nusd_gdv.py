"""The second paper's Figure 2: how well each layer separates speakers, and the label."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxaudit.report.figures.nusd_looks import method_look
from voxaudit.report.nusd_names import is_variant, layer_title, method_title, model_title
from voxaudit.report.style import PAGE_WIDTH, new_figure


def draw(gdv: pd.DataFrame, label: str) -> Figure:
    """A row for each model that has more than a baseline, or for each model if none has."""
    gdv = gdv[gdv["reported"] & ~gdv["setting"].map(is_variant)]
    compared = gdv[gdv.groupby("model")["setting"].transform("nunique") > 1]
    models = list((compared if len(compared) else gdv).groupby("model", sort=False))
    figure = new_figure(PAGE_WIDTH, 0.5 + 2.2 * len(models))
    grid = figure.subplots(len(models), 2, squeeze=False)
    for panels, (model, rows) in zip(grid, models, strict=True):
        for panel, target, name in zip(
            panels, ("speaker", "label"), ("speakers", label), strict=True
        ):
            _draw_layers(panel, rows[rows["target"] == target])
            panel.set_title(f"{model_title(str(model))}: separability of {name}")
        panels[0].set_ylabel("GDV, sign flipped")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.suptitle("Layer-wise GDV on unseen speakers: the mean over seeds, and their range")
    return figure


def _draw_layers(panel: Axes, rows: pd.DataFrame) -> None:
    for setting, line in rows.groupby("setting", sort=False):
        (colour, marker), x = method_look(str(setting)), range(len(line))
        panel.fill_between(x, line["lowest"], line["highest"], color=colour, alpha=0.12, lw=0)
        panel.plot(
            x,
            line["gdv"],
            color=colour,
            marker=marker,
            markerfacecolor="none",
            label=method_title(str(setting)),
        )
    layers = rows["layer"].unique()
    panel.set_xticks(range(len(layers)), map(layer_title, layers), rotation=30, ha="right")
    if rows["gdv"].isna().all():
        message = "Skipped: it needs two classes\nwith two or more segments each"
        panel.text(0.5, 0.5, message, ha="center", va="center", transform=panel.transAxes)
