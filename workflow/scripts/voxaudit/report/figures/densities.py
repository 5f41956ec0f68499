"""The first paper's Figure 4: each subgroup's scores by class, with its AUC."""

import textwrap
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.stats import gaussian_kde

from voxaudit.audit.names import GIVE_PROBABILITIES
from voxaudit.report.names import cell_title, class_titles, title
from voxaudit.report.output import number
from voxaudit.report.style import COLUMN_WIDTH, PALETTE, new_figure

KEYS = ["dataset_config", "feature", "layer", "classifier"]
BINS = 16
# The outer bars reach the axis's ends. With no bars between them, any two classes seem to overlap.
FEWEST_BARS = 4
MAX_COLUMNS = 4


# From a cell's rows, each panel's class among them and the finest edges, to a class's own edges.
Widen: TypeAlias = Callable[
    [pd.DataFrame, list[np.ndarray], np.ndarray], Callable[[np.ndarray], np.ndarray]
]


def density_figures(
    rows: pd.DataFrame, attributes: pd.DataFrame, rates: pd.DataFrame, task: str
) -> Iterator[tuple[str, Figure]]:
    """A figure for each cohort and cell in `rows`. AUCs come from the table of `rates`."""
    return binned_figures(rows, attributes, rates, task, None)


def binned_figures(
    rows: pd.DataFrame,
    attributes: pd.DataFrame,
    rates: pd.DataFrame,
    task: str,
    widen: Widen | None,
) -> Iterator[tuple[str, Figure]]:
    """Only a group that `rates` has gets a panel. With `widen`, there are bars and no curves."""
    aucs = rates[rates["statistic"] == "auc"].set_index([*KEYS, "attribute", "group"])["value"]
    for key, cell in rows.groupby(KEYS, sort=False):
        shown = {
            attribute: {
                group: (groups == group).to_numpy()
                for group in groups.cat.categories
                if (*key, attribute, group) in aucs.index
            }
            for attribute, groups in attributes.loc[cell["recording"]].items()
        }
        if not (shown := {attribute: groups for attribute, groups in shown.items() if groups}):
            continue
        columns = min(max(map(len, shown.values())), MAX_COLUMNS)
        lines = [-(-len(groups) // columns) for groups in shown.values()]
        figure = new_figure(COLUMN_WIDTH * columns / 2 + 0.3, 0.9 + 1.2 * sum(lines))
        panels = figure.subplots(sum(lines), columns, sharex=True, squeeze=False).ravel()
        edges, edges_of = np.histogram_bin_edges(cell["score"], BINS), None
        if widen:
            # Round ends, since the extremes are two people's scores.
            edges = np.asarray(MaxNLocator(BINS).tick_values(edges[0], edges[-1]))
            each = [inside for groups in shown.values() for inside in groups.values()]
            classes = [own & (cell["truth"] == n).to_numpy() for own in each for n in (0, 1)]
            edges_of = widen(cell, classes, edges)
        probability = key[-1] in GIVE_PROBABILITIES
        for a, (attribute, groups) in enumerate(shown.items()):
            for g, (group, inside) in enumerate(groups.items()):
                panel = panels[sum(lines[:a]) * columns + g]
                _draw(panel, cell, inside, edges, edges_of, task)
                panel.axvline(0.5 * probability, color="black", linestyle="--", linewidth=0.8)
                auc = number(aucs[(*key, attribute, group)], 3)
                name = textwrap.fill(f"{title(str(attribute))}: {group}", 26)
                panel.set_title(f"{name}\n{panel.get_title()}AUC {auc}")
        for panel in panels:
            panel.set_visible(bool(panel.get_title()))
        cohort, *names = key
        figure.suptitle(f"{cell_title(*names)}, {title(cohort).lower()}")
        figure.supylabel("Density", fontsize=8)
        handles = [*panels[0].get_legend_handles_labels()]
        kind = "Probability" if probability else "Decision score"
        note = f"{kind} in the test sets; dashed: the threshold"
        figure.legend(*handles, loc="outside lower center", ncols=2, title=note)
        yield "_".join(key), figure


def _draw(
    panel: Axes,
    rows: pd.DataFrame,
    inside: np.ndarray,
    edges: np.ndarray,
    edges_of: Callable[[np.ndarray], np.ndarray] | None,
    task: str,
) -> None:
    classes = {truth: inside & (rows["truth"] == truth).to_numpy() for truth in class_titles(task)}
    cuts = {t: edges_of(own) if edges_of else edges for t, own in classes.items() if own.any()}
    if too_coarse := any(len(own) <= FEWEST_BARS for own in cuts.values()):
        centred: dict = {"ha": "center", "va": "center", "backgroundcolor": "white"}
        panel.text(0.5, 0.5, "Too few speakers\nto draw", transform=panel.transAxes, **centred)
    for (truth, name), colour, style in zip(
        class_titles(task).items(), (PALETTE[1], PALETTE[0]), ("-", "-."), strict=True
    ):
        scores = rows["score"].to_numpy()[classes[truth]]
        panel.plot([], [], style, color=colour, label=name)
        if len(scores) and not too_coarse:
            bars = np.histogram(scores, cuts[truth], density=True)
            panel.stairs(*bars, fill=True, color=colour, alpha=0.25)
            if edges_of:
                panel.stairs(*bars, linestyle=style, color=colour, linewidth=1.2)
        if not edges_of and len(scores) > 2 and scores.std() > np.ptp(edges) / 100:
            x = np.linspace(edges[0], edges[-1], 100)
            panel.plot(x, gaussian_kde(scores)(x), style, color=colour, linewidth=1.2)
    panel.set_yticks([])
    panel.set_title(f"n = {' / '.join(str(own.sum()) for own in classes.values())}, ")
