"""The three tables that join the stages, with their columns. Each is checked where it is read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from voxaudit.errors import InputError

# A row for each recording, then a 0/1 column for each label, and a manifest's other columns.
RECORDINGS = ("recording", "speaker", "seconds", "gender", "age")
# A row for each model, repeat and recording. A user's table may lack all but `OUTCOME`, which is
# a label with a decision, or a score with its estimate.
OUTCOME = ("truth", "predicted")
PREDICTIONS = ("recording", "speaker", *OUTCOME, "score", "repeat", "fold")
# A calibrated probability, the prevalence that it is for, and the decision at a fixed specificity.
RISKS = ("risk", "risk_prevalence", "flagged")
# Those of these that a predictions table has tell its models apart.
MODEL_KEYS = ("feature", "layer", "classifier", "model", "setting", "set", "epoch")
# True for the one model that the report's answers describe; and where a score is a probability.
MODEL_FLAGS = ("headline", "probability")


def select(table: pd.DataFrame, **values: object) -> pd.DataFrame:
    """The rows that hold these values."""
    for column, value in values.items():
        table = table[table[column] == value]
    return table


def model_keys(table: pd.DataFrame) -> list[str]:
    return [key for key in MODEL_KEYS if key in table]


def of_model(table: pd.DataFrame, model: pd.Series) -> pd.DataFrame:
    """The rows that agree with a model in the keys that both have."""
    keys = [key for key in model_keys(table) if key in model]
    return table[(table[keys] == model[keys]).all(axis=1)]


def own_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """One model's rows, less the columns that only the table's other models fill."""
    return rows.drop(columns=[c for c in ("fold", *RISKS) if c in rows and rows[c].isna().all()])


def headline_rows(predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows of the model that the report's answers describe."""
    return own_columns(predictions[predictions["headline"]]).reset_index(drop=True)


def checked_recordings(table: pd.DataFrame, source: str | Path) -> pd.DataFrame:
    _require(table, source, RECORDINGS, filled=RECORDINGS[:2], unique=["recording"])
    return table


def checked_features(table: pd.DataFrame, source: str | Path, gaps: bool = False) -> pd.DataFrame:
    """A row for each recording, by which it is indexed, and finite numbers or else `gaps`."""
    _require(table.index.to_frame(index=False), source, ["recording"], unique=["recording"])
    numeric = all(map(pd.api.types.is_numeric_dtype, set(table.dtypes)))
    if not (numeric and np.isfinite((table.fillna(0) if gaps else table).to_numpy()).all()):
        raise InputError(f"{source}: it holds a value that is not a finite number.")
    return table


def checked_predictions(
    table: pd.DataFrame, source: str | Path, required: Sequence[str] = PREDICTIONS[:4]
) -> pd.DataFrame:
    identity = [*model_keys(table), *table.filter(["repeat"]), "recording"]
    _require(table, source, required, filled=[*required, *identity], unique=identity)
    is_estimate = "score" not in table and table["truth"].nunique() > 2
    if not is_estimate and not table[list(OUTCOME)].isin([0, 1]).all(axis=None):
        raise InputError(f"{source}: `truth` and `predicted` must be 0 or 1.")
    return table


def _require(
    table: pd.DataFrame,
    source: str | Path,
    columns: Sequence[str],
    unique: list[str],
    filled: Sequence[str] = (),
) -> None:
    if lacking := [name for name in columns if name not in table]:
        raise InputError(f"{source}: it has no column `{lacking[0]}`.")
    if empty := [name for name in filled if table[name].isna().any()]:
        raise InputError(f"{source}: the column `{empty[0]}` has an empty cell.")
    if table.duplicated(unique).any():
        raise InputError(f"{source}: two rows have the same {' and '.join(unique)}.")
