"""What the headline hears: which of the clinical measures its score follows."""

from typing import TypeAlias

import pandas as pd

from voxaudit.corpora.decisions import DECISION, TASK, decisions, together
from voxaudit.errors import Skipped
from voxaudit.evaluation.covariates import Covariates
from voxaudit.stats.folds import is_score
from voxaudit.stats.hears import hears_table

Table: TypeAlias = pd.DataFrame
TOO_FEW = "too few speakers have measures of their voice to compare."


def headline_hears(rows: Table, measures: Table, known: Covariates) -> Table:
    """Where tasks are fused, a person's measure is the mean over them. So the tasks that they did
    are held equal too, wherever those are a confound."""
    if TASK in rows:
        measures = together(measures, decisions(known.labelled, known.listed)[DECISION])
    tasks = known.as_decided(rows).confounds.filter(regex=f"^{TASK}($| “)")
    return hears(rows, measures, known.demographics().join(tasks))


def hears(rows: Table, measures: Table, demographics: Table) -> Table:
    """`rows` are the headline's predictions. The other two are indexed by recording.

    `alike_in` names what is held equal: the outcome and the demographics. One that most people
    lack is not, since it would leave them out.
    """
    people = demographics.reindex(rows["recording"])
    people = people.loc[:, people.notna().mean() >= 0.5]
    table = hears_table(rows, measures.reindex(rows["recording"]), people)
    if table.empty:
        raise Skipped(TOO_FEW)
    outcome = "true score" if is_score(rows["truth"]) else "class"
    return table.assign(alike_in=" and ".join([outcome, *people]))
