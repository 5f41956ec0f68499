"""The weights that layer fusion learned."""

import pandas as pd
from matplotlib.figure import Figure

from voxaudit.report.style import COLUMN_WIDTH, PALETTE, new_figure


def draw(weights: pd.DataFrame) -> Figure:
    features = weights.groupby("feature", sort=False)
    figure = new_figure(1.3 * COLUMN_WIDTH, 0.6 + 1.5 * len(features))
    panels = figure.subplots(len(features), squeeze=False)[:, 0]
    for panel, (feature, rows) in zip(panels, features, strict=True):
        means = rows.groupby("layer", sort=False)["weight"].mean()
        panel.bar(means.index, means, color=PALETTE[5], label="mean")
        panel.plot(rows["layer"], rows["weight"], ".", color="black", ms=3, label="one split")
        panel.axhline(1 / len(means), color="0.5", linestyle=":", lw=0.8, label="equal weights")
        panel.set(title=feature, xlabel="Layer", ylabel="Weight")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
