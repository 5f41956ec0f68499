"""The baseline that a headline has to beat: a linear model of a few clinical measures.

It is a logistic regression, or for a score a ridge regression, with a fixed penalty, and is tested
in the headline's own folds. Speech rate and pauses join the voice's measures only in running
speech. “Not shown to differ” does not mean that the two models are equal.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from voxaudit.audit.design import Cell
from voxaudit.audit.fitting import Settings
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.validation import Validation, final_procedure
from voxaudit.corpora.decisions import TASK
from voxaudit.errors import Skipped
from voxaudit.features.names import CLINICAL
from voxaudit.stats.added import added_table
from voxaudit.stats.adjusted import comparable_scores
from voxaudit.stats.agreement import Scores, differences
from voxaudit.stats.folds import is_score
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import comparison_table, with_holm
from voxaudit.stats.verdicts import ALIKE, BETTER, WORSE
from voxaudit.tables.results import Result

Table: TypeAlias = pd.DataFrame
KEY = CLINICAL, "all"
# Pitch and the formants are left out: they say more of gender, language and task than of health.
PLAIN = ["cpps", "hnr", "speech_rate", "pauses"]
# These are skewed, and go in as logarithms. Each has a floor, since it can be zero.
SKEWED = {"jitter": 0.01, "shimmer": 0.1, "pitch_sd": 0.01}
# It is not tuned, since accuracy within a corpus says little of another. A firm penalty spreads
# the weight over measures that move together, so that no one of them has to survive a new room.
CLASSIFIERS: Settings = {"logistic": {"C": [0.01]}, "ridge": {"alpha": [100]}}
SPECIFICITY = 0.9  # no figure of the baseline's depends on it
CORPUS = "corpus"
NO_CORPUS = "no external corpus with audio and more than one outcome was scored by both models."
COMPARED = ["metric", "n", "model", "baseline", "difference", "low", "high", "p"]
GAIN = ["gain", "gain_low", "gain_high"]


def _cell(cohort: Table) -> Cell:
    return Cell(*KEY, "ridge" if is_score(cohort["truth"]) else "logistic")


def _common(measures: Table, cohort: Table) -> list[str]:
    """The measures that most recordings of some task have. Held vowels have no speech rate."""
    has = measures.loc[cohort["recording"], [*PLAIN, *SKEWED]].notna()
    tasks = cohort[TASK].fillna("").to_numpy() if TASK in cohort else np.zeros(len(cohort))
    if not (names := [*has.columns[has.groupby(tasks).mean().max() >= 0.5]]):
        raise Skipped("most recordings have none of the clinical measures.")
    return names


def _inputs(measures: Table, names: list[str]) -> dict[tuple[str, str], Table]:
    logarithms = np.log(measures[[*SKEWED]].clip(lower=pd.Series(SKEWED), axis=1))
    return {KEY: measures[PLAIN].join(logarithms)[names]}


def cross_validated(measures: Table, cohort: Table, folding: Mapping[str, Any]) -> Table:
    """In the headline's own folds."""
    inputs = _inputs(measures, _common(measures, cohort))
    return Validation(inputs, cohort, CLASSIFIERS, folding, nested=True).predictions(_cell(cohort))


def elsewhere(measures: Table, cohort: Table, their_measures: Table, theirs: Table) -> Table:
    """Fitted on the whole main corpus."""
    only, names = Table([{**_cell(cohort)._asdict(), "picked": True}]), _common(measures, cohort)
    fitted = final_procedure(only, _inputs(measures, names), cohort, CLASSIFIERS, SPECIFICITY, True)
    return fitted.predict(_inputs(their_measures, names), theirs)


def baseline_tables(
    headline: Table, baseline: Table, external: Mapping[str, tuple[Table, Table]]
) -> dict[str, Result]:
    """The headline's AUC less the baseline's, paired by speaker, wherever the truth varies.

    For a score, the `metric` is the correlation of estimate and truth, and there is no `gain`.
    `external` has each corpus's two sets of predictions. Holm's correction covers both tables.
    `gain` is what the AUC on the main corpus gains when the headline's score joins the baseline's.
    """
    is_scored = is_score(headline["truth"])
    rows = [
        place | (_correlations if is_scored else _aucs)(ours, theirs)
        for place, ours, theirs in _places(headline, baseline, external)
        if ours["truth"].nunique() > 1
    ]
    rows[0] |= {} if is_scored else _gain(headline, baseline)
    table = with_holm(Table(rows).reindex(columns=[CORPUS, LEFT_OUT, *COMPARED, *GAIN]))
    sides = np.where(table["difference"] > 0, BETTER, WORSE)
    table["verdict"] = np.where(table["p_holm"] < ALPHA, sides, ALIKE)
    own, others = table[table[CORPUS].isna()], table.dropna(subset=CORPUS)
    return {
        "baseline": own.drop(columns=CORPUS),
        "external": others.drop(columns=[LEFT_OUT, *GAIN]) if len(others) else Skipped(NO_CORPUS),
    }


def _places(
    headline: Table, baseline: Table, external: Mapping[str, tuple[Table, Table]]
) -> Iterator[tuple[dict[str, str], Table, Table]]:
    yield {}, headline, baseline
    # One model scored each site, so its intervals are those of a plain test set.
    for site, rows in baseline.groupby(LEFT_OUT) if LEFT_OUT in baseline else []:
        own = headline[headline["recording"].isin(rows["recording"])]
        yield {LEFT_OUT: site}, own.drop(columns="fold", errors="ignore"), rows.drop(columns="fold")
    for corpus, (ours, theirs) in external.items():
        yield {CORPUS: corpus}, ours, theirs


def _correlations(headline: Table, baseline: Table) -> dict[str, Any]:
    keys = [name for name in ("recording", "repeat") if name in headline and name in baseline]
    both = headline.merge(baseline[keys].assign(other=baseline["predicted"]), on=keys)
    row = differences(Scores.from_frame(both), both["other"].to_numpy(float), ("r",))
    names = {"after": "model", "before": "baseline", "change": "difference"}
    return row.rename(columns=names).to_dict("records")[0]


def _aucs(headline: Table, baseline: Table) -> dict[str, Any]:
    row = comparison_table(headline, baseline).query("metric == 'auc'")
    return row.rename(columns={"value_a": "model", "value_b": "baseline"}).to_dict("records")[0]


def _gain(headline: Table, baseline: Table) -> dict[str, float]:
    """Each recording's baseline score is its mean over the repeats, none of which had seen it."""
    ranks = pd.Series(comparable_scores(baseline)).rank(pct=True)
    scores = ranks.groupby(baseline["recording"].to_numpy()).mean()
    given = scores.reindex(headline["recording"]).reset_index(drop=True).to_frame("baseline")
    table = added_table(headline, given)
    return table.iloc[0][GAIN].to_dict() if len(table) else {}
