"""Would a column that nobody named as a confound overturn the verdict?"""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from voxaudit.stats.adjusted import adjusted_row, comparable_scores
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.overlap import is_numeric, own_terms, p_follows
from voxaudit.stats.permutation import holm
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.risk import speaker_shares
from voxaudit.stats.verdicts import HOLDS, HOLDS_IN_PART, UNDECIDED, WORKING

FIGURES = ["adjusted_auc", "low", "high", "n_effective_positive", "n_effective_negative"]
COLUMNS = ["column", "related", *FIGURES, "verdict", "overturns"]
ALONE, TOGETHER = "alone", "together"
# A table can hold thousands of features, of which the most related stand for the rest.
MOST_FITS, MOST_TOGETHER = 30, 5


def trial_table(
    frame: pd.DataFrame, confounds: pd.DataFrame, others: pd.DataFrame, best_of: int = 1
) -> pd.DataFrame:
    """A row for each column of `others`, with the verdict if it joined the `confounds`.

    Only a column that is `related` to the score or to the label, beyond the confounds, is fitted:
    among many idle ones, some would tip a narrow verdict by chance. `overturns` says whether it
    makes the verdict worse `alone`, or `together` with the others so marked.
    """
    p = _relations(frame, confounds, others)
    shown = (holm(p.ravel()) < ALPHA).reshape(p.shape)
    table = pd.DataFrame({"related": shown.any(axis=1)}, pd.Index(others.columns, name="column"))
    table = table.reindex(columns=COLUMNS[1:]).astype({"verdict": object, "overturns": object})
    related = table.index[pd.Series(p.prod(axis=1))[shown.any(axis=1)].nsmallest(MOST_FITS).index]
    before = adjusted_row(frame, confounds, 1, best_of)["verdict"] if len(related) else None
    heard = pd.Series(p[:, 0], table.index)

    def tried(names: pd.Index) -> tuple[dict, bool]:
        filled = (_filled(others[name]) for name in names)
        row = adjusted_row(frame, pd.concat([confounds, *filled], axis=1), 1, best_of)
        # A column that the model does not follow only widens the fall's interval.
        owes = (before, row["verdict"]) == (HOLDS, HOLDS_IN_PART) and heard[names].min() < ALPHA
        return row, before in WORKING and (row["verdict"] not in WORKING or owes)

    for name in related:
        row, worse = tried(pd.Index([name]))
        for key in [*FIGURES, "verdict"]:
            table.loc[name, key] = row.get(key, np.nan)
        table.loc[name, "overturns"] = ALONE if worse else None
    both = heard[shown[:, 0] & (p[:, 1] < ALPHA)].nsmallest(MOST_TOGETHER).index
    if len(both) > 1 and table["overturns"].isna().all() and tried(both)[1]:
        table.loc[both, "overturns"] = TOGETHER
    return table.reset_index()


def decided(verdict: str, trials: pd.DataFrame) -> str:
    """The data cannot say whether a column that overturns it is a cause or a symptom."""
    return UNDECIDED if trials["overturns"].notna().any() else verdict


def _relations(frame: pd.DataFrame, confounds: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    """For each column, the p-values that the score follows it within a class, and the label."""
    data, known = Predictions.from_frame(frame), confounds.notna().all(axis=1).to_numpy()
    truth, speaker = data.truth[known], data.speaker[known]
    p = np.ones((others.shape[1], 2))
    if truth.all() or not truth.any():
        return p
    share, ranks = speaker_shares(speaker, truth), rankdata(comparable_scores(frame)[known])
    given = own_terms(confounds[known], share)
    for number, (_, values) in enumerate(others[known].items()):
        terms = own_terms(_filled(values), share)
        p[number, 0] = p_follows(ranks / len(ranks), terms, np.c_[given, truth], speaker)
        p[number, 1] = p_follows(truth.astype(float), terms, given, speaker)
    return p


def _filled(values: pd.Series) -> pd.DataFrame:
    """Nobody is left out for lacking it, or a sparse column would overturn any verdict."""
    if not is_numeric(values):
        return values.astype(object).fillna("").to_frame()
    filled = values.fillna(values.median()).fillna(0).to_frame()
    return filled.assign(**{f"{values.name}?": values.isna()}) if values.isna().any() else filled
