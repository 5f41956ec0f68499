"""Would a column that nobody named as a confound overturn the verdict?

Score tests ask whether the score's rank, within a class, or the label follows a column beyond the
confounds, with Holm's correction over the columns. The most related are fitted alone, and then a
few together. A missing value is a level of its own. A step from `holds` to `holds in part` counts
only if the score follows the column.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from voxaudit.stats.adjusted import adjusted_row, adjusted_table, comparable_scores
from voxaudit.stats.agreement import equal_shares
from voxaudit.stats.folds import is_score
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.overlap import is_numeric, own_terms, p_follows
from voxaudit.stats.partial import partial_row, partial_table
from voxaudit.stats.permutation import holm
from voxaudit.stats.predictions import speaker_codes
from voxaudit.stats.risk import speaker_shares
from voxaudit.stats.verdicts import HOLDS, HOLDS_IN_PART, UNDECIDED, WORKING


class Judge(NamedTuple):
    """How the verdict is reached for one kind of outcome."""

    table: Callable[..., pd.DataFrame]
    row: Callable[[pd.DataFrame, pd.DataFrame, int], dict]  # of predictions, confounds, `best_of`
    raw: str  # the figure before adjusting
    figures: list[str]  # those after it
    output: Callable[[pd.DataFrame], np.ndarray]  # what the model said of each row
    shares: Callable[[np.ndarray, np.ndarray], np.ndarray]  # of speakers and truth


OF_A_LABEL = Judge(
    adjusted_table,
    lambda frame, confounds, best_of: adjusted_row(frame, confounds, 1, best_of),
    "auc",
    ["adjusted_auc", "low", "high", "n_effective_positive", "n_effective_negative"],
    comparable_scores,
    lambda speaker, truth: speaker_shares(speaker, truth == 1),
)
OF_A_SCORE = Judge(
    partial_table,
    partial_row,
    "r",
    ["adjusted_r", "low", "high", "n_effective"],
    lambda frame: frame["predicted"].to_numpy(dtype=float),
    lambda speaker, _: equal_shares(speaker),
)
ALONE, TOGETHER = "alone", "together"
# A table can hold thousands of features, of which the most related stand for the rest.
MOST_FITS, MOST_TOGETHER = 30, 5


def judge_of(frame: pd.DataFrame) -> Judge:
    return OF_A_SCORE if is_score(frame["truth"]) else OF_A_LABEL


def trial_table(
    frame: pd.DataFrame, confounds: pd.DataFrame, others: pd.DataFrame, best_of: int = 1
) -> pd.DataFrame:
    """A row for each column of `others`, with the verdict if it joined the `confounds`.

    Only a column that is `related` to the score or to the label, beyond the confounds, is fitted:
    among many idle ones, some would tip a narrow verdict by chance. `overturns` says whether it
    makes the verdict worse `alone`, or `together` with the others so marked.
    """
    judge, p = judge_of(frame), _relations(frame, confounds, others)
    shown = (holm(p.ravel()) < ALPHA).reshape(p.shape)
    table = pd.DataFrame({"related": shown.any(axis=1)}, pd.Index(others.columns, name="column"))
    table = table.reindex(columns=["related", *judge.figures, "verdict", "overturns"])
    table = table.astype({"verdict": object, "overturns": object})
    related = table.index[pd.Series(p.prod(axis=1))[shown.any(axis=1)].nsmallest(MOST_FITS).index]
    before = judge.row(frame, confounds, best_of)["verdict"] if len(related) else None
    heard = pd.Series(p[:, 0], table.index)

    def tried(names: pd.Index) -> tuple[dict, bool]:
        filled = (_filled(others[name]) for name in names)
        row = judge.row(frame, pd.concat([confounds, *filled], axis=1), best_of)
        # A column that the model does not follow only widens the fall's interval.
        owes = (before, row["verdict"]) == (HOLDS, HOLDS_IN_PART) and heard[names].min() < ALPHA
        return row, before in WORKING and (row["verdict"] not in WORKING or owes)

    for name in related:
        row, worse = tried(pd.Index([name]))
        for key in [*judge.figures, "verdict"]:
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
    """For each column, the p-values that the model follows it at equal truth, and the truth."""
    judge, known = judge_of(frame), confounds.notna().all(axis=1).to_numpy()
    truth, speaker = frame["truth"].to_numpy(dtype=float)[known], speaker_codes(frame)[known]
    p = np.ones((others.shape[1], 2))
    if len(np.unique(truth)) < 2:
        return p
    share, ranks = judge.shares(speaker, truth), rankdata(judge.output(frame)[known])
    at_equal_truth = own_terms(pd.DataFrame({"truth": truth}), share)
    given = own_terms(confounds[known], share)
    for number, (_, values) in enumerate(others[known].items()):
        terms = own_terms(_filled(values), share)
        p[number, 0] = p_follows(ranks / len(ranks), terms, np.c_[given, at_equal_truth], speaker)
        p[number, 1] = p_follows(truth, terms, given, speaker)
    return p


def _filled(values: pd.Series) -> pd.DataFrame:
    """Nobody is left out for lacking it, or a sparse column would overturn any verdict."""
    if not is_numeric(values):
        return values.astype(object).fillna("").to_frame()
    filled = values.fillna(values.median()).fillna(0).to_frame()
    return filled.assign(**{f"{values.name}?": values.isna()}) if values.isna().any() else filled
