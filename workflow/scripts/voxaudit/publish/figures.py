"""The figures that the archive draws in another form, since their own would show single people."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtr, ndtri

from voxaudit.errors import Skipped
from voxaudit.publish.audit_rules import coarse_densities
from voxaudit.report.figures.headline import draw_roc
from voxaudit.report.figures.scores import draw_bands
from voxaudit.report.style import PALETTE

SLOPES = np.arange(1, 41) / 10
# Closer together at the ends, where the curve bends most.
SPECIFICITIES = ndtr(np.linspace(-4, 4, 201))


class Coarser(NamedTuple):
    """`draw` takes a function that reads a table as the archive has it, one that reads it whole,
    the run's words and `min_speakers`."""

    draw: Callable[..., Any]
    caption: str


def binormal(auc: float, slope: float, specificity: np.ndarray) -> np.ndarray:
    """The sensitivity, if both classes' scores are normal on some scale."""
    apart = ndtri(np.clip(auc, 0.001, 0.999)) * np.hypot(1, slope)
    return ndtr(apart - slope * ndtri(specificity))


def smooth_roc(exact: pd.DataFrame, auc: pd.Series) -> pd.DataFrame:
    """All that it takes from the `exact` curve is which of the `SLOPES` fits best."""
    value, low, high = (round(auc[name], 2) for name in ("value", "low", "high"))
    at, found = exact["specificity"].to_numpy(), exact["sensitivity"].to_numpy()
    slope = min(SLOPES, key=lambda each: np.square(binormal(value, each, at) - found).sum())
    areas = {"sensitivity": value, "low": low, "high": high}
    curves = {name: binormal(area, slope, SPECIFICITIES) for name, area in areas.items()}
    return pd.DataFrame({"specificity": SPECIFICITIES, **curves})


def _roc(shown: Callable, whole: Callable, *_: Any) -> Figure:
    auc = shown("overall").query("headline and metric == 'auc'").iloc[0]
    figure = draw_roc(smooth_roc(whole("roc"), auc), shown("clinical"))
    with suppress(Skipped):  # no point may be left
        points = shown("roc")
        x, y = 1 - points["specificity"], points["sensitivity"]
        figure.axes[0].plot(x, y, ".", color=PALETTE[-1], markersize=3, label="exact points")
        figure.axes[0].legend(loc="lower right")
    return figure


def _agreement(shown: Callable, _: Callable, words: dict, min_speakers: int) -> Figure:
    return draw_bands(shown("bands"), words["label"])


def _densities(shown: Callable, whole: Callable, words: dict, min_speakers: int) -> Any:
    rows = whole("audited_rows"), whole("attributes")
    return coarse_densities(*rows, shown("grid_subgroups"), words["task"], min_speakers)


COARSER = {
    "roc": Coarser(
        _roc,
        "The ROC curve, smoothed so that it shows no single person. It is the binormal curve with "
        "the model's AUC, to two decimals, and the slope that fits best, to one. The band lies "
        "between the curves for the ends of the AUC's 95% interval.",
    ),
    "agreement": Coarser(
        _agreement,
        "Estimates and errors by fifths of the true score, so that no single person is shown. "
        "Left: the mean estimate against the mean true score. A perfect model lies on the "
        "diagonal. Right: the mean error, with bars that hold about 95% of the errors.",
    ),
    "figure4_densities": Coarser(
        _densities,
        "Figure 4. Each subgroup's scores by class, pooled over the test sets, with its AUC. The "
        "bars are widened so that none shows a small group.",
    ),
}
