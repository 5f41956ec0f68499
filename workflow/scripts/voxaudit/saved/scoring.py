"""A saved model's scores and decisions, from prepared audio or a feature table."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.corpora.decisions import TASK
from voxaudit.corpora.feature_tables import FeatureTable, read_feature_table
from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.listing import Listing
from voxaudit.corpora.model import TableRows
from voxaudit.errors import InputError
from voxaudit.saved import audit, tasks
from voxaudit.saved.extraction import EXACT, load_measure, precision_of
from voxaudit.saved.folder import Saved
from voxaudit.saved.reference import require_same_features
from voxaudit.stats.adaptation import Site
from voxaudit.stats.risk import Scale

# From samples and their task, to the trained model's columns as `audit.predict` gives them.
Scorer = Callable[[np.ndarray, str], Mapping[str, Any]]


def score_columns(facts: Mapping[str, Any]) -> list[str]:
    if "ends" in facts:
        return ["predicted"]
    has_cut = facts["study"] == "audit" or "adaptation" in facts
    return ["score", "predicted", *["risk", "risk_prevalence", "flagged"] * has_cut]


def audio_scorer(model: Saved, encoder: str | Path | None) -> Scorer:
    if model.facts["study"] == "nusd":
        from voxaudit.saved import nusd  # it imports torch

        by_networks = nusd.scorer(model)
        return lambda samples, _: by_networks(samples)
    measure = load_measure(model.facts, EXACT, encoder)
    require_same_features(model, measure)
    if (precision := precision_of(model.facts)) != EXACT:
        measure = load_measure(model.facts, precision, encoder)

    def score(samples: np.ndarray, task: str) -> Mapping[str, Any]:
        found = audit.predict(tasks.of_task(model, task), measure(samples)[None])
        return found.to_dict("records")[0]

    return score


def at_its_site(row: dict[str, Any], facts: Mapping[str, Any]) -> dict[str, Any]:
    """Of an adapted model's columns, only the score is still the trained model's."""
    if "margin" not in row or not (adaptation := facts.get("adaptation")):
        return row
    site = Site(facts["cut"], Scale(**adaptation["scale"]) if adaptation["scale"] else None)
    return row | {k: v.item() for k, v in site.columns(np.array([row["margin"]])).items()}


def listed_rows(model: Saved, listing: Listing, people: pd.DataFrame) -> list[dict[str, Any]]:
    """Each of the `people`'s rows with its scores. The listing's table has their features."""

    def reason(name: str) -> str | None:
        return None if name in model.facts["columns"] else "not the model's"

    _require_columns(model, listing.source, listing.header)
    names = [*people["recording"].items()]
    known = TableRows(str(listing.source), listing.sheet, listing.header, names, None)
    table = read_feature_table(listing.source, reason, known)
    scored = table_rows(model, listing.source, table, people.get(TASK))
    return [own | row for own, row in zip(people.to_dict("records"), scored, strict=True)]


def table_rows(
    model: Saved, path: Path, table: FeatureTable, their_tasks: pd.Series | None = None
) -> list[dict[str, Any]]:
    """In the table's order."""
    _require_columns(model, path, [*table.values, *table.empty])
    values = table.values.reindex(columns=model.facts["columns"])
    rows = tasks.predict(model, values.to_numpy(), their_tasks).to_dict("records")
    return [
        {
            "recording": name,
            "path": str(path),
            **(row if gaps < values.shape[1] else {"fault": "empty: the row holds no feature"}),
            "warnings": [f"missing values were filled in: {gaps}"] * (0 < gaps < values.shape[1]),
        }
        for name, row, gaps in zip(table.recording, rows, values.isna().sum(axis=1), strict=True)
    ]


def _require_columns(model: Saved, path: Path, found: list[str]) -> None:
    if lacking := [name for name in model.facts["columns"] if name not in found]:
        raise InputError(
            f"{path}: the model needs a column of numbers called {lacking[0]!r}; add it."
        )


def require_table(model: Saved, path: Path) -> None:
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(
            f"{path}: this model takes the feature table {model.facts['feature']}, and no audio; "
            "give such a table for the new recordings."
        )
