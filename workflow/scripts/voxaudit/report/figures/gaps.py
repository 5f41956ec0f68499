"""Each gap between two subgroups with its interval, and calibration by subgroup."""

import textwrap
from collections.abc import Iterator
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from voxaudit.report import names
from voxaudit.report.guesses import CANNOT_BE_SAID
from voxaudit.report.names import METRIC_NAMES, model_titles, pair_name
from voxaudit.report.style import MARKERS, PAGE_WIDTH, PALETTE, new_figure
from voxaudit.stats.diagnosis import PAIR
from voxaudit.stats.verdicts import FOUND, NOT_FOUND, TOO_FEW
from voxaudit.tables.columns import model_keys

MAX_PAIRS = 24
BAND = "0.9"
LOOKS: dict[str, dict] = {
    FOUND: {"color": PALETTE[1], "marker": "D"},
    NOT_FOUND: {"color": PALETTE[0], "marker": "o"},
    TOO_FEW: {"color": "0.4", "marker": "o", "markerfacecolor": "white"},
    CANNOT_BE_SAID: {"color": "0.4", "marker": "x"},
}
PANELS_ACROSS = 3
MAX_ATTRIBUTES = 9


def gap_figures(gaps: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
    """One for each model."""
    for keys, rows in gaps.groupby(model_keys(gaps), sort=False):
        yield "_".join(keys), draw_gaps(rows, model_titles(rows).iloc[0])


def draw_headline(gaps: pd.DataFrame) -> Figure:
    rows = gaps[gaps["headline"]]
    return draw_gaps(rows.assign(attribute=rows["attribute"].map(names.title)))


def draw_gaps(gaps: pd.DataFrame, title: str = "Gaps between subgroups") -> Figure:
    """Draw a `gap_table`. Of many pairs, those with the smallest p-values are shown."""
    gaps = gaps.fillna({"group_a": "", "group_b": ""})
    smallest_p = gaps.groupby(PAIR, sort=False, observed=True)["p"].min()
    pairs = list(smallest_p.index[smallest_p.fillna(2).rank(method="first") <= MAX_PAIRS])
    if len(pairs) < len(smallest_p):
        title += f": the {len(pairs)} of {len(smallest_p)} pairs with the smallest p-values"
    shown = gaps.set_index(PAIR).sort_index()
    metrics = list(gaps["metric"].unique())

    figure = new_figure(PAGE_WIDTH, 1.25 + 0.33 * len(pairs))
    panels = figure.subplots(1, len(metrics), sharex=True, sharey=True, squeeze=False)[0]
    for panel, metric in zip(panels, metrics, strict=True):
        rows = shown[shown["metric"] == metric]
        for y, pair in enumerate(pairs):
            if pair in rows.index:  # an archive may withhold it
                _draw_gap(panel, y, rows.loc[[pair]].iloc[0])
        panel.axvline(0, color="black", linewidth=0.6)
        panel.set_title(METRIC_NAMES[metric][0].upper() + METRIC_NAMES[metric][1:])
        panel.spines["left"].set_visible(False)
        panel.tick_params(axis="y", length=0)
        panel.set_xlabel("gap, points")
    labels = [f"{_clip(attribute)}\n{_clip(pair_name(a, b))}" for attribute, a, b in pairs]
    panels[0].set_yticks(range(len(pairs)), labels)
    panels[0].set_ylim(len(pairs) - 0.5, -0.5)
    reach = 1.08 * max(10, *(abs(limit) for limit in panels[0].get_xlim()))
    panels[0].set_xlim(-min(reach, 105), min(reach, 105))

    words, remark = [FOUND, NOT_FOUND, TOO_FEW], "verdicts follow Holm's correction"
    if (gaps["verdict"] == CANNOT_BE_SAID).all():
        words, remark = [CANNOT_BE_SAID], "the model is not shown to beat chance"
    figure.suptitle(f"{title}\nLines are 95% intervals; {remark}")
    handles = [Line2D([], [], label=word, markersize=4, **LOOKS[word]) for word in words]
    band = Patch(color=BAND, label="a gap this small could be missed")
    figure.legend(handles=[*handles, band], loc="outside lower center", ncols=4)
    return figure


def _draw_gap(panel: Axes, y: int, row: pd.Series) -> None:
    if pd.isna(row["gap"]):
        panel.text(0, y, "empty group", ha="center", va="center", color="0.4", backgroundcolor="w")
        return
    if pd.notna(row["detectable_holm"]):
        half = 100 * row["detectable_holm"]
        panel.barh(y, 2 * half, left=-half, height=0.7, color=BAND)
    look = LOOKS[row["verdict"]]
    panel.plot([100 * row["low"], 100 * row["high"]], [y, y], color=look["color"], linewidth=1.2)
    panel.plot(100 * row["gap"], y, markersize=4, **look)


def _clip(text: str, width: int = 44) -> str:
    """Shorten from the middle, where two long group names differ least."""
    text = " ".join(text.split())
    return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"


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
