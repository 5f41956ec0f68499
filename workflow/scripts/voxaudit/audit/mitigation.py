"""Trying a mitigation on the very folds of a cross-validation, and what it changes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from voxaudit.audit.classifiers import fit_model
from voxaudit.audit.design import CELL
from voxaudit.audit.fitting import Settings
from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.audit.inputs import classifier_inputs
from voxaudit.audit.mitigations import MISSING, Fit, Groups, ScoresAndDecisions
from voxaudit.audit.names import NEED_THE_ATTRIBUTE
from voxaudit.audit.procedure import fit_screener
from voxaudit.evaluation.evaluate import with_attributes
from voxaudit.features.stored import Key
from voxaudit.stats.changes import change_table
from voxaudit.tables.columns import of_model, select
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame


def mitigated_predictions(
    method: str,
    attribute: pd.Series,
    features: Mapping[Key, Table],
    cohort: Table,
    before: Table,
    classifiers: Settings,
    nested: bool = False,
) -> Table:
    """The rows of `before`, predicted again. `attribute` is a categorical by recording.

    Each fold keeps the cell that its rows name.
    """
    mitigate, codes, parts = _mitigation(method), attribute.cat.codes, []
    for _, tested in before.groupby(["repeat", "fold"]):
        # In the cohort's order, as before: inner folds and a forest's samples depend on it.
        training = cohort[~cohort["speaker"].isin(tested["speaker"])]
        seen, unseen = (codes[rows["recording"]].to_numpy(int) for rows in (training, tested))
        if method not in NEED_THE_ATTRIBUTE:
            unseen = np.full_like(unseen, MISSING)
        feature, layer, name = tested[CELL].iloc[0]
        fit: Fit = partial(fit_model, name, classifiers[name])
        if (pooled := LEFT_OUT in cohort) or nested:  # as `Procedure` scores them
            fit = partial(fit_screener, name, classifiers[name], ratio=pooled, balanced=nested)
        inputs = classifier_inputs(features[feature, layer], training, tested)
        scores, decisions = mitigate(fit, *inputs, Groups(seen, unseen))
        parts.append(tested.assign(score=scores, predicted=decisions))
    return pd.concat(parts).loc[before.index]


def _mitigation(method: str) -> Callable[..., ScoresAndDecisions]:
    """Each is imported only when it is used, since two of them need large libraries."""
    if method == "erasure":
        from voxaudit.audit.mitigations import erasure

        return erasure.mitigate
    if method == "thresholds":
        from voxaudit.audit.mitigations import thresholds

        return thresholds.mitigate
    from voxaudit.audit.mitigations import reweighting

    return reweighting.mitigate


def mitigation_table(
    before: Table, afters: Mapping[str, Table], gaps: Table, attributes: Table, names: Sequence[str]
) -> Table:
    """`afters` has each method's predictions, once for each attribute in `names`."""
    own_gaps, parts = of_model(gaps, before.iloc[0]), []
    for name in names:
        own = {method: select(rows, attribute=name) for method, rows in afters.items()}
        changes = change_table(with_attributes(before, attributes), own, name, own_gaps)
        parts.append(({**before[CELL].iloc[0], "attribute": name}, changes))
    table = stack(parts)
    return table.assign(needs_attribute=table["method"].isin(NEED_THE_ATTRIBUTE))
