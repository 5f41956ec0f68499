"""Does the model rank people equally well at every site?"""

import numpy as np
import pandas as pd
from scipy.stats import chi2

from voxaudit.stats.estimates import estimate_metrics
from voxaudit.stats.groups import group_rows
from voxaudit.stats.intervals import ALPHA, interval
from voxaudit.stats.performance import allow_for_design
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.verdicts import MIN_TO_TEST

COLUMNS = ["site", "n_positive", "n_negative", "auc", "low", "high"]


def site_table(frame: pd.DataFrame, sites: pd.Series) -> pd.DataFrame:
    """Each site's AUC, if it has five speakers of each class. `sites` has `frame`'s rows.

    `p_differ` is Cochran's Q over those sites, on the arcsine scale, and the same in every row.
    """
    data, rows, parts = Predictions.from_frame(frame), [], []
    for site, inside in group_rows(sites.to_frame("site"), "site").items():
        estimates = estimate_metrics(data, inside)
        auc = estimates.get("auc", estimates["uar"])
        row = [site, *map(len, auc.samples)]
        if auc.smallest_class >= MIN_TO_TEST:
            row += [auc.value, *interval(allow_for_design(auc, data.cross_validated))]
            parts.append((auc.value, len(auc.parts) ** 2 / sum(1 / part.n for part in auc.parts)))
        if len(inside):
            rows.append(dict(zip(COLUMNS, row, strict=False)))
    p = np.nan
    if len(parts) > 1:
        values, trials = np.transpose(parts)
        angles = 2 * np.arcsin(np.sqrt(values.clip(0, 1)))
        p = chi2.sf(trials @ (angles - np.average(angles, weights=trials)) ** 2, len(parts) - 1)
    return pd.DataFrame(rows, columns=COLUMNS).assign(p_differ=p, differ=p < ALPHA)
