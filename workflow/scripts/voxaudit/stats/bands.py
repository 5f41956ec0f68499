"""Confounds that are known only in bands, such as age groups.

Within a band the patients are still the older, so a model that hears only age keeps some AUC.

The bands' own AUC says how steeply the risk rises, and so what a model that hears the number
exactly would keep within them. If the score follows the bands, `MARGIN` times that is taken off the
interval.
"""

import re

import numpy as np
import pandas as pd

from voxaudit.stats.estimates import auc_pulls
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.overlap import Overlap, is_numeric, p_follows

MAX_BANDS = 10
AGE = re.compile(r"(^|[^a-z])age(?![a-z])|age(group|band|range|cat|class|bin|bracket)")
BAND_NAME = re.compile(r"(?:^|[^a-z])(bands?|range|bracket|bins?|tertile|quartile|decade)$")
BAND_TEXT = re.compile(r"\d\s*(-|–|to)\s*\d|^(<|>|≤|≥|under|over|up to|to)[\s=]*\d|\d\+$")
# Over what a model keeps if it hears the number exactly, for a risk that rises unevenly.
MARGIN = 3


def is_banded(values: pd.Series) -> bool:
    """By its name, or by values such as `60-69`. An age with few values is in bands too."""
    name, levels = str(values.name).lower(), values.dropna().unique()
    if len(levels) > MAX_BANDS:
        return False
    ranges = sum(bool(BAND_TEXT.search(str(level).lower())) for level in levels)
    return bool(AGE.search(name) or BAND_NAME.search(name) or 2 * ranges > len(levels))


def coarse_columns(confounds: pd.DataFrame) -> list[str]:
    """Those in bands, unless the number that was cut is among the confounds too."""
    banded = [name for name in confounds if is_banded(confounds[name])]
    exact = [confounds[n] for n in confounds if n not in banded and is_numeric(confounds[n])]
    return [name for name in banded if not any(_cuts(confounds[name], each) for each in exact)]


def _cuts(bands: pd.Series, numbers: pd.Series) -> bool:
    ends = numbers.groupby(bands.to_numpy()).agg(["min", "max"]).sort_values("min").to_numpy()
    return bool((ends[1:, 0] >= ends[:-1, 1]).all())


def hidden_in_bands(overlap: Overlap, ranks: np.ndarray, bands: pd.Series) -> float:
    """The AUC that a model could draw from within the bands. None, if it does not follow them."""
    band, truth, share = pd.factorize(bands)[0], overlap.target, overlap.share
    members, classes = np.eye(band.max() + 1)[band], np.c_[truth, ~truth].astype(float)
    if not band.any() or p_follows(ranks, members, classes, overlap.speaker) >= ALPHA:
        return 0.0
    sizes = share @ members
    alone, _ = auc_pulls(truth, ((share * truth) @ members / sizes)[band], share)
    widths, weights = sizes / sizes.sum(), overlap.weight @ members / overlap.weight.sum()
    # The number itself would lead chance by this much, and within a band by its width's share.
    lead = min(0.5, (alone - 0.5) / (1 - (widths**3).sum()))
    return MARGIN * lead * float(weights**2 @ widths)
