"""The first paper's Figure 4: each subgroup's scores by class, with its AUC."""

import textwrap
from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import gaussian_kde

from voxaudit.audit.classifiers.names import GIVE_PROBABILITIES
from voxaudit.report.names import cell_title, class_titles, title
from voxaudit.report.output import number
from voxaudit.report.style import COLUMN_WIDTH, PALETTE, new_figure

KEYS = ["dataset_config", "feature", "layer", "classifier"]
BINS = 16
MAX_COLUMNS = 4


def density_figures(
    rows: pd.DataFrame, attributes: pd.DataFrame, rates: pd.DataFrame, task: str
) -> Iterator[tuple[str, Figure]]:
    """A figure for each cohort and cell in `rows`. AUCs come from the table of `rates`."""
    aucs = rates[rates["statistic"] == "auc"].set_index([*KEYS, "attribute", "group"])["value"]
    sizes = [len(groups.cat.categories) for _, groups in attributes.items()]
    columns = min(max(sizes, default=0), MAX_COLUMNS)
    for key, cell in rows.groupby(KEYS, sort=False) if sizes else []:
        lines = [-(-size // columns) for size in sizes]
        figure = new_figure(COLUMN_WIDTH * columns / 2 + 0.3, 0.9 + 1.2 * sum(lines))
        panels = figure.subplots(sum(lines), columns, sharex=True, squeeze=False).ravel()
        edges = np.histogram_bin_edges(cell["score"], BINS)
        probability = key[-1] in GIVE_PROBABILITIES
        for a, (attribute, groups) in enumerate(attributes.loc[cell["recording"]].items()):
            for g, group in enumerate(groups.cat.categories):
                panel = panels[sum(lines[:a]) * columns + g]
                _draw(panel, cell[(groups == group).to_numpy()], edges, task)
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


def _draw(panel: Axes, rows: pd.DataFrame, edges: np.ndarray, task: str) -> None:
    counts = []
    for (truth, name), colour, style in zip(
        class_titles(task).items(), (PALETTE[1], PALETTE[0]), ("-", "-."), strict=True
    ):
        scores = rows["score"][rows["truth"] == truth].to_numpy()
        counts.append(str(len(scores)))
        panel.plot([], [], style, color=colour, label=name)
        if len(scores):
            heights, _ = np.histogram(scores, edges, density=True)
            panel.stairs(heights, edges, fill=True, color=colour, alpha=0.25)
        if len(scores) > 2 and scores.std() > np.ptp(edges) / 100:
            x = np.linspace(edges[0], edges[-1], 100)
            panel.plot(x, gaussian_kde(scores)(x), style, color=colour, linewidth=1.2)
    panel.set_yticks([])
    panel.set_title(f"n = {' / '.join(counts)}, ")
