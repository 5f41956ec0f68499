"""Which columns of a feature table are no features, by their names and by what they hold.

A model that gets the label, a fact from the manifest, or the rows' order in a table that is sorted
by label, seems to work without hearing anything. Each rule on content asks for a coincidence that
a measure of speech would hardly show.

So a shuffled row counter is left out under any name. So are a recoded label, a year of birth that
follows the manifest's ages, and a column that is filled in for one class only.
"""

import re
from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from voxaudit.corpora.confounds import MAX_CODES
from voxaudit.corpora.joins import TIMES, VISITS
from voxaudit.corpora.roles import AGES, EDUCATION, GENDERS, PLACES, RATINGS
from voxaudit.stats.rates import auc
from voxaudit.tables.users import MISSING, numbers

ID, ROW, LABEL, FACT = "an ID", "a row number", "the label", "a fact about the person or the place"
OCCASION = "a visit, a take or a time"
LISTED, TIME = "a column of the manifest", "a place in the file"
# Matched against a name's words, with one space between them.
NAMES = {
    ROW: r"index|level \d+|unnamed( \d+)+|(row|obs) ?(no|nr|num|number|names?|index)?|no|nr",
    ID: (
        r"(.* )?(id|uid|uuid)|id .*|[sp]id|mrn|path|name|(speaker|spk|subject|subj|participant"
        r"|patient|person|record|recording|file|sample|session|visit)"
        r" ?(id|no|nr|num|number|code|name|index)?"
    ),
    TIME: r"frame ?(time|index)|start|end",
    OCCASION: r"(trial|take|rep(etition)?|run|attempt|order)( ?(no|nr|num|number|index))?",
    LABEL: r"(class|label|target|diagnosis|group|status|outcome|truth)s?|y true",
    FACT: r"age|gender|sex|fold|split",
}
FEWEST_ROWS = 8  # under this, a pattern is too easily chance
SAME_ORDER = 0.999  # a rank correlation, which survives scaling and rounding
LABEL_AUC = 0.99
SCORE_RHO = 0.9  # a rank correlation that a part of a clinical score has with the whole
RECODED_AUC = 0.95  # of a column with two values, such as the label before a few corrections
SEPARATED_SPEAKERS = 15  # of each class


def words(name: str) -> str:
    """R and spreadsheets change a header's punctuation."""
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def reason_by_name(name: str, label: str, listed: Collection[str]) -> str | None:
    """`listed` has the `words` of the manifest's columns."""
    if words(name) == words(label):
        return LABEL
    if re.fullmatch(r"\.\.\.\d+|#", name):
        return ROW
    for reason, pattern in NAMES.items():
        if re.fullmatch(pattern, words(name)):
            return reason
    if TIMES.fullmatch(name) or VISITS.fullmatch(name):
        return OCCASION
    if words(name) in listed:
        return LISTED
    facts = (PLACES, AGES, GENDERS, EDUCATION, RATINGS)
    return FACT if any(family.fullmatch(name) for family in facts) else None


def counts_rows(cells: pd.Series) -> bool:
    """Whether a column, in the file's order, is a counter: even filtered, shuffled or restarted."""
    values = cells.dropna().to_numpy()
    count, steps = len(values), np.diff(values)
    if count < FEWEST_ROWS:
        return count > 3 and bool((steps == 1).all())
    if (usual := np.median(steps)) and np.isclose(steps, usual, 1e-3, 0).mean() >= 0.8:
        return True
    if (values % 1).any() or len(np.unique(values)) < count:
        return False
    # So many whole numbers in so small a range all differ by chance once in a thousand times.
    crowded = np.ptp(values) < max(count, count * (count - 1) / 14)
    ordered = (steps > 0).all() or (steps < 0).all()
    return bool(crowded or ordered or re.fullmatch(r"x(\.\d+)?", str(cells.name)))


def reasons_by_content(
    values: pd.DataFrame, truth: pd.Series | None, manifest: pd.DataFrame
) -> dict[str, str]:
    """`values` is by recording. `manifest` is text, with `recording` and `speaker`."""
    found: dict[str, str] = {}
    manifest = manifest.loc[values.index]
    of_label = [] if truth is None else _label_copies(values, truth, manifest["speaker"])
    for column, reason in (*of_label, *_copies(values, manifest)):
        found.setdefault(column, reason)
    return found


def separation(cells: pd.Series, truth: pd.Series) -> float:
    """A column's own AUC, whichever way it points."""
    known = cells.dropna().index.intersection(truth.index)
    value = auc(truth[known].to_numpy(), cells[known].to_numpy(float))
    return max(value, 1 - value)


def tells_label(cells: pd.Series, truth: pd.Series) -> bool:
    """By its values, or by which of them are missing."""
    return any(separation(x, truth) >= LABEL_AUC for x in [cells, *[cells.isna()] * cells.hasnans])


def tells_score(cells: pd.Series, truth: pd.Series) -> bool:
    return cells.nunique() > 1 and abs(cells.corr(truth, method="spearman")) >= SCORE_RHO


def _whole(values: pd.DataFrame) -> pd.Series:
    return (values.fillna(0) % 1 == 0).all()


def _label_copies(
    values: pd.DataFrame, truth: pd.Series, speakers: pd.Series
) -> Iterator[tuple[str, str]]:
    distinct, whole = values.nunique(), _whole(values)
    for column in values.columns[values.isna().any()]:
        if len(truth) >= FEWEST_ROWS and separation(values[column].isna(), truth) >= LABEL_AUC:
            yield column, "filled in for one class only"
    many = speakers.groupby(truth).nunique().min() >= SEPARATED_SPEAKERS
    for column in values:
        least = RECODED_AUC if distinct[column] == 2 else 1
        # Rounded pitch does tell the genders apart, and no count tells a diagnosis without fail.
        graded = whole[column] and (
            distinct[column] <= MAX_CODES or (many and truth.name != "gender")
        )
        coded = (graded or distinct[column] == 2) and values[column].count() >= FEWEST_ROWS
        if coded and separation(values[column], truth) >= least:
            yield column, "a copy of the label"


def _copies(values: pd.DataFrame, manifest: pd.DataFrame) -> Iterator[tuple[str, str]]:
    speakers, distinct, whole = manifest["speaker"], values.nunique(), _whole(values)
    codes = values.loc[:, (distinct > 1) & (distinct <= len(values) / 2)]
    ranks = values.rank()
    for name, cells in manifest.items():
        cells = cells.mask(cells.str.lower().isin(MISSING)).dropna()
        is_id = name in ("recording", "speaker")
        reason = ID if is_id else f"a copy of the manifest's `{name}`"
        own = numbers(cells.str.replace(r"\D", "", regex=True) if is_id else cells).dropna()
        for column in _ranked_alike(ranks, own):
            if _same_order(_pairs(values[column], own, speakers)):
                yield column, reason
        groups = codes.loc[cells.index].groupby(cells)
        for column in codes.columns[~(groups.max() > groups.min()).any()]:
            if whole[column] and name == "speaker":
                if _one_to_one(_pairs(values[column], cells, manifest["recording"])):
                    yield column, reason
            elif _follows(_pairs(values[column], cells, speakers)):
                yield column, reason


def _ranked_alike(ranks: pd.DataFrame, other: pd.Series) -> pd.Index:
    """A quick look at every column at once, since a table can have thousands."""
    if other.nunique() < 3:
        return ranks.columns[:0]
    rows, own = ranks.loc[other.index].to_numpy(), other.rank().to_numpy()[:, None]
    known = ~np.isnan(rows)
    count = known.sum(axis=0).clip(1)
    a, b = (np.where(known, x - np.sum(x * known, 0, where=known) / count, 0) for x in (rows, own))
    return ranks.columns[(a * b).sum(axis=0) ** 2 > 0.8 * (a * a).sum(axis=0) * (b * b).sum(axis=0)]


def _pairs(column: pd.Series, other: pd.Series, units: pd.Series) -> pd.DataFrame:
    """Where both are known. What a speaker's recordings repeat is no further evidence."""
    return pd.DataFrame({"own": column, "other": other, "unit": units}).dropna().drop_duplicates()


def _telling(pairs: pd.DataFrame) -> bool:
    """Two columns that are nearly constant agree too easily."""
    return len(pairs) >= FEWEST_ROWS and len(pairs) - pairs["own"].value_counts().max() >= 3


def _same_order(pairs: pd.DataFrame) -> bool:
    ranks = pairs[["own", "other"]].rank()
    return _telling(pairs) and abs(ranks.corr().iat[0, 1]) >= SAME_ORDER


def _follows(pairs: pd.DataFrame) -> bool:
    """Whether the other column settles its value, as with a code, a dummy or an age's band."""
    groups = pairs.groupby("other")["own"]
    repeated = pairs[groups.transform("size") > 1]
    evidence = len(pairs) - groups.ngroups >= FEWEST_ROWS and _telling(repeated)
    return evidence and groups.nunique().max() == 1


def _one_to_one(pairs: pd.DataFrame) -> bool:
    return _follows(pairs) and pairs["own"].nunique() == pairs["other"].nunique()
