"""Training on degraded copies too. They are more rows of the features, and never of the cohort.

So folds are dealt as without them, and nothing can test one as a recording. Only a fit looks up
its own rows' copies, which keep their speaker, and so stay with them in every inner fold.

The feature and classifier are chosen on held-out training speakers' recordings and copies. The
replication's tables stay plain. An SVM's fits slow down with the square of the number of rows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, takewhile
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from voxaudit.audit.design import Cell
from voxaudit.audit.inputs import WEIGHT
from voxaudit.audit.procedure import Procedure, Screener, Screening
from voxaudit.audit.rating import Rater, Rating
from voxaudit.errors import InputError
from voxaudit.features.stored import Key

Table: TypeAlias = pd.DataFrame
Stored: TypeAlias = Mapping[Key, Table]
# After a recording's ID, and before the copy's number. No user's ID has this control character.
COPY = "\x1fcopy "


def stack_copies(features: Table, copies: Sequence[Table]) -> Table:
    """The recordings' features, and then each copy's."""
    for copy in copies:
        if len(odd := features.index.symmetric_difference(copy.index)):
            raise InputError(
                f"recording {odd[0]} was readable for only some of its degraded copies; run the "
                "command again with `--forcerun prepare_audio`."
            )
    named = (copy.set_axis(copy.index + f"{COPY}{n}") for n, copy in enumerate(copies))
    return pd.concat([features, *named])


def with_copies(rows: Table, features: Table) -> Table:
    """The rows, and then each copy of them that the features hold.

    A recording keeps half its weight, and its copies share the rest. So more copies give more
    variety, and do not drown the real audio.
    """
    each = (rows.assign(recording=rows["recording"] + f"{COPY}{n}") for n in count())
    copies = [*takewhile(lambda copy: copy["recording"].iloc[0] in features.index, each)]
    if not copies:
        return rows
    weights = np.repeat([1, *[1 / len(copies)] * len(copies)], len(rows)) / 2
    return pd.concat([rows, *copies]).assign(**{WEIGHT: weights})


@dataclass(frozen=True)
class OnCopies:
    """A learner that is fitted and tuned on the copies too.

    Risks and thresholds are set on the recordings alone. The copies' mix is made up, and a
    promised specificity must hold for real people.
    """

    learner: Screening | Rating

    def fit(self, cell: Cell, features: Stored, rows: Table) -> Procedure | Rater:
        seen = with_copies(rows, features[cell[:2]])
        fit = self.learner.fit(cell, features, seen)
        if isinstance(fit, Rater) or len(seen) == len(rows):
            return fit
        old, held_out = fit.screener, fit.screener.held_out[: len(rows)]
        scale, cut, _ = self.conclusion(held_out, rows)
        screener = Screener(old.model, scale, held_out, old.ratio, old.balanced)
        return replace(fit, screener=screener, cut=cut)

    def guess(self, cell: Cell, features: Stored, rows: Table, unseen: Table) -> np.ndarray:
        return self.learner.guess(cell, features, with_copies(rows, features[cell[:2]]), unseen)

    def merit(self, tested: Table) -> float:
        return self.learner.merit(tested)

    def held_out(self, fit: Any, features: Stored, rows: Table) -> np.ndarray:
        seen = with_copies(rows, features[fit.cell[:2]])
        return self.learner.held_out(fit, features, seen)[: len(rows)]

    def conclusion(self, held_out: np.ndarray, rows: Table) -> Any:
        return self.learner.conclusion(held_out, rows)
