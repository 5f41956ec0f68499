"""Training curves: a row for each model and setting, and a line for each seed."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from voxaudit.report.nusd_names import method_title, model_title
from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure

CURVES = {
    "train_loss": "Training loss",
    "speaker_loss": "Speaker loss",
    "train_f1": "Training F1-AVG, segments",
    "dev_f1": "Dev F1-AVG, speakers",
}


def draw(history: pd.DataFrame, label: str) -> Figure:
    settings = list(history.groupby(["model", "setting"], sort=False))
    colours = {seed: PALETTE[n % len(PALETTE)] for n, seed in enumerate(history["seed"].unique())}
    figure = new_figure(PAGE_WIDTH, 1.0 + 1.05 * len(settings))
    # Fixed margins: a constrained layout takes many seconds over the paper's 76 panels.
    figure.set_layout_engine("none")
    inch = 1 / figure.get_figheight()
    margins = {"left": 0.1, "right": 0.99, "top": 1 - 0.55 * inch, "bottom": 0.65 * inch}
    grid = figure.subplots(
        len(settings),
        len(CURVES),
        squeeze=False,
        gridspec_kw={"wspace": 0.3, "hspace": 0.3, **margins},
    )
    for panels, ((model, setting), runs) in zip(grid, settings, strict=True):
        for seed, run in runs.groupby("seed"):
            for panel, column in zip(panels, CURVES, strict=True):
                panel.plot(run["epoch"], run[column], color=colours[seed], linewidth=0.9)
            best = run.loc[run["selection_score"].idxmax()]
            panels[-1].plot(best["epoch"], best["dev_f1"], "o", color=colours[seed], markersize=4)
        panels[0].set_ylabel(f"{model_title(model)}\n{method_title(setting)}", fontsize=7)
        for panel in panels:
            panel.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
        for panel in panels[2:]:
            panel.set_ylim(0, 1.05)
        if runs["speaker_loss"].isna().all():
            panels[1].axis("off")
            panels[1].text(
                0.5,
                0.5,
                "no speaker head",
                ha="center",
                color="0.4",
                size=7,
                transform=panels[1].transAxes,
            )
    for top, bottom, name in zip(grid[0], grid[-1], CURVES.values(), strict=True):
        top.set_title(name)
        bottom.set_xlabel("epoch")
    handles = [
        Line2D([], [], color=colour, label=f"seed {seed}") for seed, colour in colours.items()
    ]
    handles.append(
        Line2D([], [], color="black", marker="o", markersize=4, lw=0, label="selected epoch")
    )
    figure.legend(handles=handles, loc="lower center", ncols=6, borderaxespad=0)
    figure.suptitle(f"Training to detect {label}", y=1 - 0.05 * inch)
    return figure
