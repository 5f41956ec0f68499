"""A forest plot of subgroup gaps: a row for each pair of groups, a panel for each metric."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from voxaudit.report import names
from voxaudit.report.names import METRIC_NAMES, model_titles, pair_name
from voxaudit.report.style import PAGE_WIDTH, PALETTE, new_figure
from voxaudit.stats.diagnosis import PAIR
from voxaudit.stats.verdicts import FOUND, NOT_FOUND, TOO_FEW
from voxaudit.tables.columns import model_keys

MAX_PAIRS = 24
BAND = "0.9"
LOOKS: dict[str, dict] = {
    FOUND: {"color": PALETTE[1], "marker": "D"},
    NOT_FOUND: {"color": PALETTE[0], "marker": "o"},
    TOO_FEW: {"color": "0.4", "marker": "o", "markerfacecolor": "white"},
}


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

    figure.suptitle(f"{title}\nLines are 95% intervals; verdicts follow Holm's correction")
    handles = [Line2D([], [], label=name, markersize=4, **look) for name, look in LOOKS.items()]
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
