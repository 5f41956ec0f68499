"""The NUSD paper's Figures 1 and 2, utility against leakage, and the training curves."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from voxaudit.report.names import (
    EVALUATIONS,
    METHODS,
    is_beta,
    is_variant,
    layer_title,
    method_title,
    model_title,
)
from voxaudit.report.style import COLUMN_WIDTH, MARKERS, PAGE_WIDTH, PALETTE, new_figure

REFERENCE_LINES = {"baseline": "--", "usd": ":"}
PANELS = {
    "paper_probe": ("Wang et al.'s probe", "identified, %"),
    "linear_probe": ("Refitted linear probe", "identified, %"),
    "verification": ("Verification", "EER, % (reversed)"),
    "gender": ("Gender inference", "UAR, %"),
}
CURVES = {
    "train_loss": "Training loss",
    "speaker_loss": "Speaker loss",
    "train_f1": "Training F1-AVG, segments",
    "dev_f1": "Dev F1-AVG, speakers",
}


def method_look(setting: str, settings: Iterable[str] = ()) -> tuple[str, str]:
    """A colour and a marker, the same in every figure. Variants take turns among `settings`."""
    if is_variant(setting):
        turn = sorted(filter(is_variant, {*settings})).index(setting)
        return PALETTE[4 + turn % 3], MARKERS[(4 + turn) % len(MARKERS)]
    place = {"baseline": 0, "usd": 1, "reseeded": 3}.get(setting, 2)
    return PALETTE[place], MARKERS[place]


def draw_beta(scores: pd.DataFrame, label: str) -> Figure:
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


def draw_gdv(gdv: pd.DataFrame, label: str) -> Figure:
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


def draw_tradeoff(scores: pd.DataFrame, privacy: pd.DataFrame, label: str) -> Figure:
    """A row for each model. In every panel, further right is more leakage."""
    utility = scores[scores["headline"] & (scores["metric"] == "f1_macro")]
    models = list(privacy.groupby("model", sort=False))
    figure = new_figure(PAGE_WIDTH, 1.1 + 1.6 * len(models))
    grid = figure.subplots(len(models), len(PANELS), sharex="col", sharey=True, squeeze=False)
    for panels, (model, rows) in zip(grid, models, strict=True):
        f1 = utility[utility["model"] == model].set_index("setting")
        for panel, attack in zip(panels, PANELS, strict=True):
            _draw_attack(panel, rows[rows["attack"] == attack], f1, privacy["setting"])
        panels[0].set_ylabel(f"{model_title(str(model))}\nF1-AVG")
    for top, bottom, (attack, (name, unit)) in zip(grid[0], grid[-1], PANELS.items(), strict=True):
        top.set_title(name)
        bottom.set_xlabel(unit)
        bottom.xaxis.set_inverted(attack == "verification")
    # One scale for both probes, so that the paper's is seen for how little it finds.
    for panel in grid[0, :2]:
        panel.set_xlim(0, max(other.get_xlim()[1] for other in grid[0, :2]))

    entries: dict[str, Artist] = {}
    for panel in grid[::-1].flat:
        handles, names = panel.get_legend_handles_labels()
        entries.update(zip(names, handles, strict=True))
    if entries:
        figure.legend(handles=list(entries.values()), loc="outside lower center", ncols=6)
    evaluation = EVALUATIONS[utility["set"].iloc[0], utility["epoch"].iloc[0]]
    figure.suptitle(
        f"Detecting {label} ({evaluation}) against leakage\n"
        "Up and to the left is better. Lines are 95% intervals over speakers."
    )
    return figure


def _draw_attack(panel: Axes, rows: pd.DataFrame, f1: pd.DataFrame, settings: pd.Series) -> None:
    if (rows["verdict"] == "skipped").all():
        panel.text(0.5, 0.5, "skipped:\ntoo little data", ha="center", transform=panel.transAxes)
        return
    panel.axvline(100 * rows["chance"].iloc[0], color="0.5", linestyle="--", lw=0.8, label="chance")
    for row in rows.itertuples():
        # With several seeds the control is the baseline's own runs, paired differently.
        utility = f1.loc[row.setting if row.setting in f1.index else "baseline"]
        x, y = 100 * row.value, utility["value"]
        if not (row.reported or row.setting == "reseeded"):
            panel.plot(x, y, ".", color="0.5", markersize=4, label="NUSD, other β")
            continue
        colour, marker = method_look(row.setting, settings)
        panel.plot([100 * row.low, 100 * row.high], [y, y], color=colour, lw=0.7, alpha=0.6)
        panel.plot([x, x], [utility["low"], utility["high"]], color=colour, lw=0.7, alpha=0.6)
        hollow = {"markerfacecolor": "none", "markersize": 7} if row.setting == "reseeded" else {}
        style: dict = {"color": colour, "markersize": 5, "zorder": 3, **hollow}
        panel.plot(x, y, marker, label=method_title(row.setting), **style)


def draw_curves(history: pd.DataFrame, label: str) -> Figure:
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
