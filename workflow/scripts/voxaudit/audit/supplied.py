"""A supplied model's scores as predictions. The model itself is never fitted.

What has to be learned, such as a threshold for a score that is no probability, is learned from
other speakers of the main corpus.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from voxaudit.audit.design import SUPPLIED, Cell
from voxaudit.audit.hold_out import cohort_folds
from voxaudit.audit.tasks import ANY, by_decision, decided, weighted_mean
from voxaudit.corpora.confounds import Others
from voxaudit.corpora.decisions import DECISION, TASK
from voxaudit.evaluation.evaluate import for_each_model
from voxaudit.evaluation.verdict import verdict_row
from voxaudit.stats.agreement import agreement_table
from voxaudit.stats.clinical import cohort_prevalence
from voxaudit.stats.folds import is_score
from voxaudit.stats.performance import performance_table
from voxaudit.stats.predictions import Predictions
from voxaudit.stats.risk import as_risks, fit_scale, scale_columns, specific_cut
from voxaudit.stats.unnamed import judge_of
from voxaudit.tables import read_json, read_table
from voxaudit.tables.results import stack

Table: TypeAlias = pd.DataFrame
# `name`, `threshold` as the config gives it, the main corpus's `scores`, and its `facts`, as files.
Model = Mapping[str, Any]
FITTED = "fitted"


def supplied_models(
    thresholds: Mapping[str, Any], scores: Sequence[str], facts: Sequence[str]
) -> list[Model]:
    """`thresholds` is by name, in the order of `facts`. A file's folder names its model."""
    return [
        {
            "name": name,
            "threshold": threshold,
            "scores": [path for path in scores if Path(path).parent.name == name],
            "facts": file,
        }
        for (name, threshold), file in zip(thresholds.items(), facts, strict=True)
    ]


def read_scores(shards: Sequence[str]) -> pd.Series:
    return pd.concat(map(read_table, shards)).set_index("recording")["score"].astype(float)


def _are_risks(model: Model, scores: pd.Series) -> bool:
    """A regression's outputs are no probabilities, even where they lie between 0 and 1."""
    regression = "facts" in model and read_json(model["facts"]).get("regression")
    are_risks = as_risks(scores.to_numpy()) is not None
    return model["threshold"] != FITTED and not regression and are_risks


def _threshold(model: Model, scores: pd.Series) -> float | None:
    """None where it is to be fitted."""
    if model["threshold"] is None:
        return 0.5 if _are_risks(model, scores) else None
    return None if model["threshold"] == FITTED else model["threshold"]


def judged(
    model: Model,
    main: pd.Series,
    known: Table,
    tested: Table,
    scores: pd.Series,
    specificity: float,
) -> Table:
    """`tested` with its `scores`, by what the `known` rows' scores in `main` have taught."""
    seen, truth = main[known["recording"]].to_numpy(), known["truth"].to_numpy()
    taught = seen, truth, known["speaker"].to_numpy()
    new, scale = scores[tested["recording"]].to_numpy(), fit_scale(*taught)
    columns = scale_columns(new, scale, specific_cut(*taught, specificity))
    threshold = _threshold(model, main)
    if probability := _are_risks(model, main):
        columns["risk"] = new.clip(0, 1)
    predicted = scale.decide(new) if threshold is None else 1 * (new > threshold)
    keys = Cell(model["name"], "all", SUPPLIED)._asdict()
    return tested.assign(
        repeat=0, score=new, predicted=predicted, **columns, **keys, probability=probability
    )


def model_rows(
    model: Model,
    everyone: Table,
    folding: Mapping[str, int],
    specificity: float,
    heard: Sequence[str] = (),
) -> Table:
    """Everyone's prediction. `heard` are the scores of the same recordings under a perturbation."""
    people, main = _per_decision(everyone, model["scores"])
    everyone, scores = _per_decision(everyone, heard) if heard else (people, main)
    if is_score(everyone["truth"]):
        return rated(model, everyone, scores)
    folds = cohort_folds(everyone, {**folding, "repeats": 1})
    sides = ((everyone.iloc[fold.train], everyone.iloc[fold.test]) for fold in folds)
    rows = pd.concat(judged(model, main, *side, scores, specificity) for side in sides)
    if _are_risks(model, main):  # its own risks mean the same in every fold
        rows["risk_prevalence"] = cohort_prevalence(Predictions.from_frame(rows))
    return rows.loc[everyone.index]


def rated(model: Model, tested: Table, scores: pd.Series) -> Table:
    """For a score, the model's output is taken as its estimate."""
    estimates, keys = scores[tested["recording"]].to_numpy(), Cell(model["name"], "all", SUPPLIED)
    return tested.assign(repeat=0, predicted=estimates, **keys._asdict(), probability=False)


def _per_decision(rows: Table, files: Sequence[str]) -> tuple[Table, pd.Series]:
    """The rows and their scores. Where tasks are fused, each of a person's weighs the same."""
    scores = read_scores(files)
    if DECISION not in rows:
        return rows, scores
    tasks = sorted(set(rows[TASK].dropna()) - {ANY})
    evidence = by_decision(rows, scores[rows["recording"]].to_numpy(), tasks)
    weights = pd.Series(1.0, evidence.columns)
    fused = pd.Series(weighted_mean(evidence, weights), evidence.index)
    return decided(rows, evidence, weights), fused


def first_model(supplied_rows: Table) -> Table:
    first = supplied_rows["feature"] == supplied_rows["feature"].iloc[0]
    return supplied_rows[first].drop(columns="probability")


def perturbed_rows(
    model: Model,
    everyone: Table,
    folding: Mapping[str, int],
    specificity: float,
    heard: Mapping[str, Sequence[str]],
) -> Table:
    """`heard` has the files of scores under each perturbation."""
    rows = partial(model_rows, model, everyone, folding, specificity)
    return stack([({"perturbation": n}, first_model(rows(files))) for n, files in heard.items()])


def external_rows(
    model: Model, everyone: Table, specificity: float, theirs: Table, their_scores: Sequence[str]
) -> Table:
    everyone, main = _per_decision(everyone, model["scores"])
    theirs, scores = _per_decision(theirs, their_scores)
    if is_score(everyone["truth"]):
        return first_model(rated(model, theirs, scores))
    return first_model(judged(model, main, everyone, theirs, scores, specificity))


def model_table(
    predictions: Table, adjusted_for: Table, others: Others, models: Sequence[Model]
) -> Table:
    """Every evaluated model's accuracy and verdict, and what each supplied one is."""

    def summary(rows: Table) -> Table:
        if is_score(rows["truth"]):
            row = agreement_table(rows, ("ccc", "rmse")).set_index("metric")["value"].to_dict()
        else:
            found = performance_table(rows).set_index("metric")["value"]
            share = rows.groupby(["speaker", "truth"])["predicted"].mean().mean()
            row = {**found[["auc", "uar"]], "predicted_positive": share}
        if not adjusted_for.empty:
            adjusted = verdict_row(rows, adjusted_for, others)
            row |= {key: adjusted.get(key) for key in [*judge_of(rows).figures[:3], "verdict"]}
        return Table([row])

    def described(model: Model) -> dict[str, Any]:
        facts, threshold = (
            read_json(model["facts"]),
            _threshold(model, read_scores(model["scores"])),
        )
        what = {
            "origin": facts["name"],
            "revision": facts["revision"],
            "positive_class": facts["positive"],
        }
        return {"feature": model["name"], "classifier": SUPPLIED, **what, "threshold": threshold}

    table = for_each_model(summary, predictions, keys=[*Cell._fields, "headline"])
    return table.merge(Table(map(described, models)), "left", ["feature", "classifier"])
