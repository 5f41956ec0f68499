"""The baseline that a headline has to beat: a logistic model of a few clinical measures."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from voxaudit.audit.design import Cell
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.validation import Validation, final_procedure
from voxaudit.errors import Skipped
from voxaudit.features.names import CLINICAL
from voxaudit.stats.added import added_table
from voxaudit.stats.adjusted import comparable_scores
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.performance import comparison_table, with_holm
from voxaudit.stats.verdicts import ALIKE, BETTER, WORSE
from voxaudit.tables.results import Result

Table: TypeAlias = pd.DataFrame
BASELINE = Cell(CLINICAL, "all", "logistic")
# Pitch and the formants are left out: they say more of gender, language and task than of health.
PLAIN = ["cpps", "hnr", "speech_rate", "pauses"]
# These are skewed, and go in as logarithms. Each has a floor, since it can be zero.
SKEWED = {"jitter": 0.01, "shimmer": 0.1, "pitch_sd": 0.01}
# It is not tuned, since accuracy within a corpus says little of another. A firm penalty spreads
# the weight over measures that move together, so that no one of them has to survive a new room.
CLASSIFIERS = {"logistic": {"C": [0.01]}}
SPECIFICITY = 0.9  # no figure of the baseline's depends on it
CORPUS = "corpus"
NO_CORPUS = "no external corpus with both classes was scored by both models."
COMPARED = ["n", "model", "baseline", "difference", "low", "high", "p"]
GAIN = ["gain", "gain_low", "gain_high"]


def baseline_inputs(measures: Table, main: Table) -> dict[tuple[str, str], Table]:
    """Of the measures that most of the `main` corpus has. Held vowels have no speech rate."""
    logarithms = np.log(measures[[*SKEWED]].clip(lower=pd.Series(SKEWED), axis=1))
    inputs = measures[PLAIN].join(logarithms)
    if not (common := [name for name in inputs if main[name].notna().mean() >= 0.5]):
        raise Skipped("most recordings have none of the clinical measures.")
    return {BASELINE[:2]: inputs[common]}


def cross_validated(measures: Table, cohort: Table, folding: Mapping[str, Any]) -> Table:
    """In the headline's own folds."""
    inputs = baseline_inputs(measures, measures)
    return Validation(inputs, cohort, CLASSIFIERS, folding, SPECIFICITY, True).predictions(BASELINE)


def elsewhere(measures: Table, cohort: Table, their_measures: Table, theirs: Table) -> Table:
    """Fitted on the whole main corpus."""
    only = Table([{**BASELINE._asdict(), "picked": True}])
    inputs = baseline_inputs(measures, measures)
    fitted = final_procedure(only, inputs, cohort, CLASSIFIERS, SPECIFICITY, True)
    return fitted.predict(baseline_inputs(their_measures, measures), theirs)


def baseline_tables(
    headline: Table, baseline: Table, external: Mapping[str, tuple[Table, Table]]
) -> dict[str, Result]:
    """The headline's AUC less the baseline's, paired by speaker, in each place with both classes.

    `external` has each corpus's two sets of predictions. Holm's correction covers both tables.
    `gain` is what the AUC on the main corpus gains when the headline's score joins the baseline's.
    """
    rows = [
        place | _compared(ours, theirs)
        for place, ours, theirs in _places(headline, baseline, external)
        if ours["truth"].nunique() > 1
    ]
    rows[0] |= _gain(headline, baseline)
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


def _compared(headline: Table, baseline: Table) -> dict[str, Any]:
    row = comparison_table(headline, baseline).set_index("metric").loc[["auc"]]
    return row.rename(columns={"value_a": "model", "value_b": "baseline"}).to_dict("records")[0]


def _gain(headline: Table, baseline: Table) -> dict[str, float]:
    """Each recording's baseline score is its mean over the repeats, none of which had seen it."""
    ranks = pd.Series(comparable_scores(baseline)).rank(pct=True)
    scores = ranks.groupby(baseline["recording"].to_numpy()).mean()
    given = scores.reindex(headline["recording"]).reset_index(drop=True).to_frame("baseline")
    table = added_table(headline, given)
    return table.iloc[0][GAIN].to_dict() if len(table) else {}
