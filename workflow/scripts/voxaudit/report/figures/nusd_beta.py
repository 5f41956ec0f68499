"""The second paper's Figure 1: F1-AVG against β."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from voxaudit.report.figures.nusd_looks import method_look
from voxaudit.report.nusd_names import EVALUATIONS, METHODS, is_beta, model_title
from voxaudit.report.style import COLUMN_WIDTH, new_figure

REFERENCE_LINES = {"baseline": "--", "usd": ":"}


def draw(scores: pd.DataFrame, label: str) -> Figure:
    """A column for each model. The paper's evaluation is above, and an unbiased one below."""
    scores = scores[scores["metric"] == "f1_macro"]
    swept = scores.loc[scores["setting"] == "usd", "model"].unique()
    models = swept if len(swept) else scores["model"].unique()
    as_published = (scores["set"] == "dev") & (scores["epoch"] == "selected")

    figure = new_figure(COLUMN_WIDTH * max(len(models), 1.2), 4.6)
    grid = figure.subplots(2, len(models), sharex=True, sharey=True, squeeze=False)
    for panels, rows in zip(grid, (scores[as_published], scores[scores["headline"]]), strict=True):
        for panel, model in zip(panels, models, strict=True):
            _draw_model(panel, rows[rows["model"] == model])
        panels[0].set_ylabel("F1-AVG")
    for panel in grid[-1]:
        panel.set_xlabel("β = λ1 / λ2")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    figure.suptitle(f"Detecting {label}: F1-AVG against β")
    return figure


def _draw_model(panel: Axes, rows: pd.DataFrame) -> None:
    first = rows.iloc[0]
    for row in rows[rows["setting"].isin(REFERENCE_LINES)].itertuples():
        colour, style = method_look(row.setting)[0], REFERENCE_LINES[row.setting]
        panel.axhline(row.value, color=colour, linestyle=style, label=METHODS[row.setting])
    nusd = rows[rows["setting"].map(is_beta)]
    betas = nusd["setting"].astype(float)
    if len(nusd):
        colour, marker = method_look(nusd["setting"].iloc[0])
        panel.errorbar(
            betas,
            nusd["value"],
            [nusd["value"] - nusd["low"], nusd["high"] - nusd["value"]],
            color=colour,
            marker=marker,
            elinewidth=0.7,
            label="NUSD, with 95% interval",
        )
        panel.set_xscale("log")
        panel.set_xlim(betas.min() / 1.5, betas.max() * 1.5)
    panel.set_xticks(betas, nusd["setting"])
    panel.minorticks_off()
    evaluation = EVALUATIONS[first["set"], first["epoch"]]
    panel.set_title(f"{model_title(first['model'])}\n{evaluation} ({first['speakers']} speakers)")
