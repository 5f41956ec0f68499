"""How the rates recover at another site: its table, its figure and its sentences.

Each takes `external_recovery` or `hold_out_recovery`, whose first column names the site.
"""

import math

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.errors import Skipped
from voxaudit.report.cells import spread
from voxaudit.report.names import listed, title
from voxaudit.report.output import MISSING, Display
from voxaudit.report.style import COLUMN_WIDTH, MARKERS, PAGE_WIDTH, PALETTE, new_figure
from voxaudit.stats.adaptation import CONTROLS, DRAWS, FEWEST_TESTED, MIX, NO_SITE, RATES, SIZES

TITLE = "The table of how the rates recover"
CAPTION = (
    "Sensitivity and specificity once some local controls, and no patients, have set the "
    "threshold, always measured on the site's other people. A point is the mean over random draws "
    "of those controls, and its bar holds nine in ten draws. The dotted line is the specificity "
    "that was promised."
)
LOCAL = {CONTROLS: "Controls only", MIX: "Half are patients"}
QUOTED, MOST_QUOTED, PANELS = 40, 3, 4


def recovery_display(table: pd.DataFrame) -> Display:
    def cell(value: float, low: float, high: float) -> str:
        if pd.isna(value):
            return MISSING
        return f"{100 * value:.0f}" + (
            "" if pd.isna(low) else f" ({100 * low:.0f}–{100 * high:.0f})"
        )

    site = table.columns[0]
    drawn = (table["value"].notna() & (table["people"] > 0)).groupby(
        [table[site], table["local"], table["metric"]]
    )
    if (shown := table[drawn.transform("any")]).empty:
        raise Skipped(NO_SITE)
    names = {
        "Site": shown[site],
        "Local people": shown["local"].map(LOCAL),
        "Rate": shown["metric"].map(title),
    }
    sizes = shown["people"].map(lambda n: f"With {n}" if n else "Before")
    cells = pd.Series([*map(cell, shown["value"], shown["low"], shown["high"])], shown.index)
    note = (
        f"Percent, as the mean of {DRAWS} random draws of that many local people, measured on the "
        "site's other people. The brackets hold nine in ten draws, which vary both in their "
        "threshold and in who is left to test. They are no confidence intervals, since every draw "
        "is from the same people. Controls alone set the threshold for "
        f"{_aim(table)} specificity. With patients too, it is set for the best balance of the two "
        "rates. Before is the training set's threshold of the same kind. A dash marks too few "
        f"people to set the threshold, or fewer than {FEWEST_TESTED} left to test it."
    )
    if lacking := [str(n) for n in table[site].unique() if n not in set(shown[site])]:
        note += f" Too few controls are at {listed(lacking)}."
    caption = "How the rates recover once local people set the threshold."
    return Display(caption, spread(names, sizes, cells), note)


def draw_recovery(table: pd.DataFrame) -> Figure:
    if not (sites := _with_controls(table)):
        raise Skipped(NO_SITE)
    across, sizes = min(len(sites), PANELS), [0, *SIZES]
    down = math.ceil(len(sites) / across)
    figure = new_figure(min(PAGE_WIDTH, COLUMN_WIDTH * across), 0.5 + 1.8 * down)
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for panel, (name, rows) in zip(panels, sites.items(), strict=False):
        for n, metric in enumerate(RATES):
            own = rows[rows["metric"] == metric]
            x, colour = own["people"].map(sizes.index) + 0.12 * (n - 0.5), PALETTE[n]
            panel.vlines(x, own["low"], own["high"], color=colour, linewidth=1.2)
            panel.plot(x, own["value"], marker=MARKERS[n], markersize=3.5, color=colour, lw=0.6)
            panel.lines[-1].set_label(title(metric))
        panel.axhline(table["aimed_specificity"].iloc[0], color="0.4", linestyle=":", lw=0.8)
        panel.set(title=name, xlabel="local controls", xlim=(-0.4, len(SIZES) + 0.4))
        panel.set(xticks=range(len(sizes)), xticklabels=["none", *SIZES], ylim=(-0.03, 1.03))
    for panel in panels[len(sites) :]:
        panel.remove()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def recovery_sentences(table: pd.DataFrame) -> list[str]:
    """One for each of the sites that were furthest off, of 40 controls or what it could spare."""
    found = []
    for name, rows in ({} if table.empty else _with_controls(table)).items():
        rates = rows.set_index(["metric", "people"])
        sizes = [n for n in SIZES if ("specificity", n) in rates.index]
        size = min(sizes, key=lambda n: abs(n - QUOTED))
        before, after = (rates.loc[("specificity", n)] for n in (0, size))
        text = (
            f"At {name}, setting the threshold for {_aim(table)} specificity on {size} local "
            f"controls takes its specificity on the others from {before['value']:.0%} to "
            f"{after['value']:.0%} ({100 * after['low']:.0f} to {100 * after['high']:.0f} in nine "
            "of ten draws)"
        )
        if ("sensitivity", size) in rates.index:
            ends = [rates.at[("sensitivity", n), "value"] for n in (0, size)]
            text += ", and its sensitivity from {:.0%} to {:.0%}".format(*ends)
        found.append((abs(before["value"] - before["aimed_specificity"]), f"{text}."))
    return [text for _, text in sorted(found, reverse=True)[:MOST_QUOTED]]


def _with_controls(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The sites at which local controls could be tried, with those rows."""
    rows = table[table["local"] == CONTROLS].dropna(subset="value")
    sites = rows.groupby(table.columns[0], sort=False)
    return {
        str(name): own
        for name, own in sites
        if ((own["people"] > 0) & (own["metric"] == "specificity")).any()
    }


def _aim(table: pd.DataFrame) -> str:
    return f"{100 * table['aimed_specificity'].iloc[0]:g}%"
