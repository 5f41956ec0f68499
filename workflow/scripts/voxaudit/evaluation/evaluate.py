"""Whether each model in a predictions table works, and for whom it fails."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import pandas as pd

from voxaudit.errors import InputError, Skipped
from voxaudit.stats import clinical
from voxaudit.stats.calibration import calibration_curves, calibration_table
from voxaudit.stats.diagnosis import diagnosis_table
from voxaudit.stats.gaps import gap_table
from voxaudit.stats.performance import performance_table
from voxaudit.stats.severity import adjusted_gap_table, severity_table
from voxaudit.stats.subgroups import delta_table, group_table
from voxaudit.tables.columns import (
    MODEL_FLAGS,
    OUTCOME,
    PREDICTIONS,
    checked_predictions,
    model_keys,
    of_model,
    own_columns,
)
from voxaudit.tables.results import Result, stack

NO_ATTRIBUTES = "the corpus has none of the attributes that `subgroups` names."
NO_PROBABILITIES = "no audited classifier gives probabilities."
NO_SEVERITY = "the config names no `severity`."
NO_SCORES = "the predictions have no scores."
NO_RISKS = "the scores are no risks, and no speakers are set aside on whom to calibrate them."
BY_GROUP = (
    *("gaps", "gaps_by_severity", "diagnosis", "subgroups", "delta"),
    *("calibration", "calibration_curves"),
)


def evaluate(
    predictions: pd.DataFrame,
    attributes: pd.DataFrame,
    primary: Mapping[str, str] | None,
    by: Sequence[str] | None = None,
    severity: pd.Series | None = None,
) -> dict[str, Result]:
    """Each table by name, with every model's rows after its keys.

    `predictions` has the columns of `tables.columns`. `attributes` is indexed by recording, and
    `by` names its columns or their intersections. `primary` is an `attribute` and a `metric`.
    `severity` is by recording too. Every model is a family of tests of its own.
    """
    checked_predictions(predictions, "the predictions", ["recording", *OUTCOME, *MODEL_FLAGS])
    keys = model_keys(predictions)
    headline = predictions[predictions["headline"]]
    if len(headline[[*keys, "headline"]].drop_duplicates()) != 1:
        raise InputError("the predictions: exactly one model must be the headline.")
    overall = for_each_model(performance_table, predictions, keys=[*keys, "headline"])
    if attributes.empty:
        return {"overall": overall, **dict.fromkeys(BY_GROUP, Skipped(NO_ATTRIBUTES))}

    def by_group(statistic: Callable, rows: pd.DataFrame) -> Result:
        if rows.empty:
            return Skipped(NO_PROBABILITIES)
        return for_each_model(partial(statistic, by=by or list(attributes)), rows, attributes)

    contrast = (primary["attribute"], primary["metric"]) if primary else None
    gaps = by_group(partial(gap_table, primary=contrast), predictions)
    adjusted: Result = Skipped(NO_SEVERITY)
    if severity is not None:
        adjusted = by_group(partial(_adjusted_gaps, severity=severity), predictions)

    def diagnose(rows: pd.DataFrame) -> pd.DataFrame:
        own = None if isinstance(adjusted, Skipped) else of_model(adjusted, rows.iloc[0])
        return diagnosis_table(rows, adjusted=own)

    probable = with_probabilities(predictions)
    tables = {
        "gaps": gaps,
        "gaps_by_severity": adjusted,
        "diagnosis": for_each_model(diagnose, gaps),
        "subgroups": by_group(group_table, predictions),
        "delta": by_group(delta_table, predictions),
        "calibration": by_group(calibration_table, probable),
        "calibration_curves": by_group(calibration_curves, probable),
    }
    for table in tables.values():
        if isinstance(table, pd.DataFrame):
            table["headline"] = table.index.isin(of_model(table, headline.iloc[0]).index)
    return {"overall": overall, **tables}


def clinical_tables(
    headline: pd.DataFrame,
    severities: pd.Series | None,
    prevalence: float | None,
    specificity: float | None,
) -> dict[str, Result]:
    """What a clinician asks of the headline."""
    has_risks, no_risks = "risk" in headline, Skipped(NO_RISKS)
    severity: Result = Skipped(NO_SEVERITY)
    if severities is not None:
        severity = severity_table(headline, severities.reindex(headline["recording"]))
    return {
        "confusion": for_each_model(clinical.confusion_table, headline),
        "clinical": clinical.clinical_table(headline, prevalence, specificity),
        "severity": severity,
        "roc": clinical.roc_table(headline) if "score" in headline else Skipped(NO_SCORES),
        "reliability": clinical.reliability_table(headline) if has_risks else no_risks,
        "decision_curve": clinical.decision_table(headline, prevalence) if has_risks else no_risks,
    }


def with_probabilities(predictions: pd.DataFrame) -> pd.DataFrame:
    """The models whose `score` is a probability, or that have a calibrated risk to stand for it."""
    if "risk" not in predictions:
        return predictions[predictions["probability"]]
    risks = predictions["score"].where(predictions["probability"], predictions["risk"])
    return predictions.assign(score=risks)[risks.notna()]


def _adjusted_gaps(rows: pd.DataFrame, by: Sequence[str], severity: pd.Series) -> pd.DataFrame:
    return adjusted_gap_table(rows, by, severity.reindex(rows["recording"]))


def for_each_model(
    statistic: Callable[[pd.DataFrame], pd.DataFrame],
    predictions: pd.DataFrame,
    attributes: pd.DataFrame | None = None,
    keys: Sequence[str] | None = None,
) -> pd.DataFrame:
    """A statistic of each model's rows, joined with any `attributes`, after the model's keys."""
    keys = list(model_keys(predictions) if keys is None else keys)
    models = predictions.groupby(keys, sort=False) if keys else [((), predictions)]
    parts = []
    for values, every in models:
        rows = own_columns(every)
        table = statistic(rows if attributes is None else with_attributes(rows, attributes))
        parts.append((dict(zip(keys, values, strict=True)), table))
    return stack(parts)


def with_attributes(predictions: pd.DataFrame, attributes: pd.DataFrame) -> pd.DataFrame:
    """An attribute may be called `layer` or `set`, so the model's keys are dropped first."""
    rows = predictions.filter(PREDICTIONS)
    own = attributes.drop(columns=rows.columns.drop("recording"), errors="ignore")
    joined = own.reindex(rows["recording"]).set_axis(rows.index)
    return pd.concat([rows.drop(columns=own.columns, errors="ignore"), joined], axis=1)
