"""The tables that say how far to trust the grid, and the opt-in ones."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.audit.cohorts import FULL_COHORT, members
from voxaudit.audit.comparison import feature_profile, usual_layer
from voxaudit.audit.design import MATCHED, Task
from voxaudit.audit.fitting import Settings
from voxaudit.audit.fusion import layer_weights
from voxaudit.audit.grid import split_cohort, training_data
from voxaudit.audit.imputation import filled
from voxaudit.audit.leakage import NO_PIECES, feature_leakage, piece_features
from voxaudit.audit.mitigation import mitigated_predictions, mitigated_procedure
from voxaudit.audit.mitigations.names import MITIGATIONS
from voxaudit.audit.nested import nested_predictions
from voxaudit.audit.predictions import CELL, select
from voxaudit.audit.refits import in_order, share
from voxaudit.audit.selection import against_chance
from voxaudit.audit.validation import first_cell
from voxaudit.evaluation.evaluate import for_each_model, with_attributes
from voxaudit.features.names import FUSION
from voxaudit.features.stacked import stacked_layers
from voxaudit.features.stored import Features
from voxaudit.progress import progress
from voxaudit.stats.changes import change_table
from voxaudit.stats.matching import balance_table
from voxaudit.stats.performance import performance_table
from voxaudit.stats.signal import signal_table
from voxaudit.tables.columns import PREDICTIONS, of_model
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame


def cross_validation(overall: Table, audited: Table) -> Table:
    return audited.merge(overall.drop(columns="headline"), on=CELL)


def nested(nested_by_task: Table) -> Table:
    return for_each_model(performance_table, in_order(nested_by_task), keys=["task"])


def selection(
    grid: Table,
    chance_by_task: Table,
    recordings: Table,
    cohorts: Table,
    tasks: Mapping[str, Mapping[str, str]],
    splitting: Mapping[str, Any],
) -> Table:
    keys, rows = ["task", "dataset_config"], []
    nulls = chance_by_task.groupby([*keys, "shuffle"])["uar"].max()
    tested = select(grid[grid["task"].isin(tasks)], evaluation="test")
    for (task, name), cells in tested.groupby(keys, sort=False):
        cohort = members(recordings, cohorts, name, Task(**tasks[task]))
        row = against_chance(cells, cohort, nulls[task, name].to_numpy(), **splitting)
        rows.append({"task": task, "dataset_config": name, **row})
    return Table(rows)


def signal(features: Features, everyone: Table) -> Table:
    """A speaker gives their first recording: a mean of more would vary less."""
    first = everyone.drop_duplicates("speaker")
    each = (filled(features[key].loc[first["recording"]].to_numpy()) for key in features)
    return Table(list(features), columns=CELL[:2]).join(
        signal_table(each, first["truth"].to_numpy())
    )


def balance(recordings: Table, cohorts: Table, label: str, confound_values: Table) -> Table:
    """Before and after matching, by each speaker's first recording."""
    parts = []
    for name in (FULL_COHORT, MATCHED):
        first = members(recordings, cohorts, name, Task(label)).drop_duplicates("speaker")
        table = balance_table(first["truth"].to_numpy(), confound_values.loc[first.index])
        parts.append(({"dataset_config": name}, table))
    return stack(parts)


def matched(headline_rows: Table, matched_fits: Table) -> Table:
    """The headline's procedure on everyone, and run afresh on the matched speakers alone."""
    both = {FULL_COHORT: headline_rows, MATCHED: in_order(matched_fits)}
    return stack(
        [({"dataset_config": name}, performance_table(rows)) for name, rows in both.items()]
    )


def attacks(
    part: Sequence[int],
    audited: Table,
    choices: Table | None,
    audited_pieces: Mapping[str, list[str]],
    audited_fusions: Features,
    everyone: Table,
    listed: Table,
    label: str,
) -> Table:
    """On the audited cells' features, and on those that the headline picks on everyone."""
    parts = []
    cells = audited if choices is None else pd.concat([audited, choices[choices["picked"]]])
    for fit, keys in share(cells[["feature", "layer"]].drop_duplicates().to_dict("records"), part):
        pieces = piece_features(audited_pieces, **keys, stored=audited_fusions, cohort=everyone)
        found = feature_leakage(pieces, listed, label).assign(fit=fit)
        if keys["feature"].removesuffix(FUSION) not in audited_pieces:
            found["skipped"] = NO_PIECES
        parts.append((keys, found))
    return stack(parts)


def encoders(
    inner_scores: Table,
    folded: Table,
    features: Features,
    pieces: Mapping[str, list[str]],
    classifiers: Settings,
    listed: Table,
    attributes: Table,
    label: str,
) -> Table:
    parts = []
    for feature, scores in progress([*inner_scores.groupby("feature", sort=False)], "features"):
        rows = nested_predictions(scores, folded, features, classifiers)
        keys = {"feature": feature, "layer": usual_layer(rows)}
        vectors = piece_features(pieces, **keys, stored=features, cohort=folded)
        leaks = feature_leakage(vectors, listed, label)
        parts.append((keys, feature_profile(rows, attributes, leaks)))
    return stack(parts)


def fusion_weights(fusions: Features, everyone: Table, splitting: Mapping[str, Any]) -> Table:
    rows, split_by = [], splitting["split_by"]
    for (feature, _), stacked in fusions.items():
        layers = stacked_layers(stacked)
        for seed in splitting["seeds"]:
            training, _ = split_cohort(everyone, everyone, split_by, seed)
            weights = layer_weights(training_data(stacked, training, split_by), len(layers))
            rows += [(feature, seed, *pair) for pair in zip(layers, weights, strict=True)]
    return Table(rows, columns=["feature", "seed", "layer", "weight"])


def mitigated(
    method: str,
    mitigated_attributes: Sequence[str],
    attributes: Table,
    cross_validated: Table,
    audited_features: Features,
    everyone: Table,
    classifiers: Settings,
) -> Table:
    """The first audited cell's rows again, once for each attribute."""
    before = first_cell(cross_validated)
    feature, layer, name = before[CELL].iloc[0]
    cell = audited_features[feature, layer], everyone, before, name, classifiers[name]
    return pd.concat(
        mitigated_predictions(method, attributes[attribute], *cell).assign(attribute=attribute)
        for attribute in progress(mitigated_attributes, method)
    )


def mitigated_headline(
    method: str,
    mitigated_attributes: Sequence[str],
    attributes: Table,
    headline_rows: Table,
    features: Features,
    everyone: Table,
    classifiers: Settings,
) -> Table:
    """The nested choice's rows again. Each fold keeps the cell that it chose."""
    rest = features, everyone, headline_rows.filter([*PREDICTIONS, *CELL]), classifiers
    return pd.concat(
        mitigated_procedure(method, attributes[attribute], *rest).assign(attribute=attribute)
        for attribute in progress(mitigated_attributes, method)
    )


def mitigation(
    cross_validated: Table,
    mitigated_by_method: Table,
    gaps: Table,
    attributes: Table,
    mitigated_attributes: Sequence[str],
) -> Table:
    before, parts = first_cell(cross_validated), []
    own_gaps = of_model(gaps, before.iloc[0])
    for name in mitigated_attributes:
        afters = dict([*select(mitigated_by_method, attribute=name).groupby("method", sort=False)])
        changes = change_table(with_attributes(before, attributes), afters, name, own_gaps)
        parts.append(({**before[CELL].iloc[0], "attribute": name}, changes))
    table = stack(parts)
    return table.assign(needs_attribute=[MITIGATIONS[m].needs_attribute for m in table["method"]])
