"""The fairness paper's Figures 1 and 3, and the gaps of its whole grid as heatmaps."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from voxaudit.errors import Skipped
from voxaudit.report.names import axis_rows, class_titles, task_title, title
from voxaudit.report.output import number
from voxaudit.report.style import COLUMN_WIDTH, DIVERGING, MARKERS, PAGE_WIDTH, PALETTE, new_figure

PANELS = {"sensitivity_gap": "Δsens", "specificity_gap": "Δspec", "auc_gap": "ΔAUC × 100"}


def draw_cohorts(table: pd.DataFrame, task: str) -> Figure:
    counts = table[(table["source"] == "ours") & (table["attribute"] == "recordings")]
    cohorts = counts.groupby("dataset_config", sort=False)
    figure = new_figure(PAGE_WIDTH * (len(cohorts) + 0.5) / 3.5, 2.2)
    panels = figure.subplots(1, len(cohorts), sharey=True, squeeze=False)[0]
    classes = class_titles(task)
    for panel, (cohort, rows) in zip(panels, cohorts, strict=True):
        genders = rows.groupby("gender", sort=False)
        width = 0.8 / len(genders)
        for i, (gender, bars) in enumerate(genders):
            centres = np.arange(2) - 0.4 + (i + 0.5) * width
            heights = bars.set_index("truth")["n"][list(classes)]
            drawn = panel.bar(centres, heights.fillna(0), width, label=gender)
            panel.bar_label(drawn, [number(height, 0) for height in heights], fontsize=7)
        panel.set_xticks(range(2), [name.replace(" = ", "\n= ") for name in classes.values()])
        panel.set_title(f"{title(cohort)} (n = {number(rows['n'].sum(skipna=False), 0)})")
        panel.margins(y=0.1)
    panels[0].set_ylabel("Recordings")
    panels[0].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def draw_layers(grid: pd.DataFrame) -> Figure:
    """A panel for each cohort and task. The cross-condition model has none."""
    grid = grid[(grid["evaluation"] == "test") & (grid["task"] != "depression_all")]
    if grid.empty:  # an archive may withhold them
        raise Skipped("its test sets have too few speakers.")
    tasks, cohorts = list(grid["task"].unique()), list(grid["dataset_config"].unique())
    figure = new_figure(PAGE_WIDTH if len(tasks) > 1 else 4.6, 0.9 + 1.6 * len(cohorts))
    panels = figure.subplots(len(cohorts), len(tasks), sharex=True, sharey=True, squeeze=False)
    for (row, column), panel in np.ndenumerate(panels):
        cells = grid[(grid["task"] == tasks[column]) & (grid["dataset_config"] == cohorts[row])]
        skipped = ": too few speakers" if cells.empty else ""
        panel.set_title(f"{task_title(tasks[column])}, {title(cohorts[row]).lower()}{skipped}")
        _draw_layers(panel, cells)
    figure.supylabel("UAR (%), mean ± SD over the splits", fontsize=8)
    figure.supxlabel("Feature or layer. A ring marks each classifier's best.", fontsize=8)
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside right upper")
    return figure


def _draw_layers(panel: Axes, cells: pd.DataFrame) -> None:
    panel.axhline(50, color="0.5", linestyle=":", linewidth=0.8, label="chance")
    classifiers = cells.groupby("classifier", sort=False)
    for i, (classifier, rows) in enumerate(classifiers):
        rows = rows.reset_index(drop=True)
        x = rows.index.to_numpy() + 0.15 * (i - (len(classifiers) - 1) / 2)
        colour = PALETTE[i % len(PALETTE)]
        panel.errorbar(x, rows["uar"], rows["uar_sd"], fmt="none", color=colour, alpha=0.35, lw=0.8)
        for n, (_, line) in enumerate(rows.groupby("feature", sort=False)):
            label = None if n else title(classifier)
            marker = MARKERS[i % len(MARKERS)]
            panel.plot(x[line.index], line["uar"], c=colour, marker=marker, ms=3, lw=1, label=label)
        best = rows["uar"].idxmax()
        panel.plot(x[best], rows["uar"][best], "o", ms=8, mfc="none", mec=colour)
        names = axis_rows(list(zip(rows["feature"], rows["layer"], strict=True)))
        panel.set_xticks(rows.index, names)
        panel.set_xlim(-0.6, len(rows) - 0.4)
    for tick in panel.get_xticklabels():
        tick.set_rotation(0 if tick.get_text().isdigit() else 90)


def heatmap_figures(rates: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
    """A figure for each cohort and attribute: its first group against each other one."""
    gaps = rates[rates["statistic"].isin(PANELS)]
    gaps = gaps[gaps["group"] == gaps.groupby("attribute")["group"].transform("first")]
    gaps.loc[gaps["statistic"] == "auc_gap", "value"] *= 100
    for key, pair in gaps.groupby(["dataset_config", "attribute", "group", "group_b"], sort=False):
        cohort, attribute, group, other = key
        # One scale for an attribute, so that its cohorts can be compared.
        largest = gaps["value"][gaps["attribute"] == attribute].abs().fillna(0).max()
        limit = max(10, 10 * np.ceil(largest / 10))
        cells = list(dict.fromkeys(zip(pair["feature"], pair["layer"], strict=True)))
        figure = new_figure(COLUMN_WIDTH, 1.5 + 0.15 * len(cells))
        shown = {key: name for key, name in PANELS.items() if key in set(pair["statistic"])}
        panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
        for panel, (statistic, name) in zip(panels, shown.items(), strict=True):
            rows = pair[pair["statistic"] == statistic]
            image = _draw_heatmap(panel, rows, cells, limit)
            panel.set_title(f"{name}\nn = {rows['n'].iloc[0]} / {rows['n_b'].iloc[0]:.0f}")
        panels[0].set_yticks(range(len(cells)), axis_rows(cells))
        figure.suptitle(f"{title(attribute)}: ({group}) − ({other})\n{title(cohort)} cohort")
        bar = figure.colorbar(image, ax=panels, location="bottom", aspect=30, pad=0.03)
        bar.set_label(f"Points; above zero is higher for {group}")
        many = gaps["group_b"][gaps["attribute"] == attribute].nunique() > 1
        yield "_".join([cohort, attribute, *([other] if many else [])]), figure


def _draw_heatmap(
    panel: Axes, rows: pd.DataFrame, cells: list[tuple[str, str]], limit: float
) -> AxesImage:
    classifiers = list(rows["classifier"].unique())
    table = rows.pivot(index=["feature", "layer"], columns="classifier", values="value")
    values = table.loc[cells, classifiers].to_numpy()
    colours = colormaps[DIVERGING].with_extremes(bad="0.75")
    image = panel.imshow(values, cmap=colours, vmin=-limit, vmax=limit, aspect="auto")
    for (y, x), value in np.ndenumerate(values):
        colour = "white" if abs(value) > 0.6 * limit else "black"
        panel.text(x, y, number(value, 0), ha="center", va="center", fontsize=6.5, color=colour)
    panel.set_xticks(range(len(classifiers)), [title(name) for name in classifiers])
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return image
