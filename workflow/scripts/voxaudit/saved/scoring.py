"""A saved model's scores and decisions, from prepared audio or a feature table."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.table_rows import read_to_score
from voxaudit.errors import InputError
from voxaudit.saved import audit
from voxaudit.saved.extraction import EXACT, load_measure, precision_of
from voxaudit.saved.folder import Saved
from voxaudit.saved.reference import require_same_features
from voxaudit.stats.adaptation import Site
from voxaudit.stats.risk import Scale

# It gives the output's columns, and the `margin`, which is the score on an open scale.
Scorer = Callable[[np.ndarray], Mapping[str, Any]]


def score_columns(facts: Mapping[str, Any]) -> list[str]:
    has_cut = facts["study"] == "audit" or "adaptation" in facts
    return ["score", "predicted", *["risk", "risk_prevalence", "flagged"] * has_cut]


def audio_scorer(model: Saved, encoder: str | Path | None) -> Scorer:
    score = _trained_scorer(model, encoder)
    return lambda samples: _at_its_site(score(samples), model.facts)


def _trained_scorer(model: Saved, encoder: str | Path | None) -> Scorer:
    if model.facts["study"] == "nusd":
        from voxaudit.saved import nusd  # it imports torch

        return nusd.scorer(model)
    measure = load_measure(model.facts, EXACT, encoder)
    require_same_features(model, measure)
    if (precision := precision_of(model.facts)) != EXACT:
        measure = load_measure(model.facts, precision, encoder)
    return lambda samples: audit.predict(model, measure(samples)[None]).to_dict("records")[0]


def _at_its_site(row: Mapping[str, Any], facts: Mapping[str, Any]) -> Mapping[str, Any]:
    """Of an adapted model's columns, only the score is still the trained model's."""
    if not (adaptation := facts.get("adaptation")):
        return row
    site = Site(facts["cut"], Scale(**adaptation["scale"]) if adaptation["scale"] else None)
    return {**row, **{k: v.item() for k, v in site.columns(np.array([row["margin"]])).items()}}


def table_rows(model: Saved, path: Path) -> list[dict[str, Any]]:
    """In the table's order."""
    require_table(model, path)
    table = read_to_score(path, model.facts["columns"])
    if lacking := [c for c in model.facts["columns"] if c not in (*table.values, *table.empty)]:
        raise InputError(
            f"{path}: the model needs a column of numbers called {lacking[0]!r}; add it."
        )
    values = table.values.reindex(columns=model.facts["columns"])
    scored = audit.predict(model, values.to_numpy()).to_dict("records")
    rows = [_at_its_site(row, model.facts) for row in scored]
    return [
        {
            "recording": name,
            "path": str(path),
            **(row if gaps < values.shape[1] else {"fault": "empty: the row holds no feature"}),
            "warnings": [f"missing values were filled in: {gaps}"] * (0 < gaps < values.shape[1]),
        }
        for name, row, gaps in zip(table.recording, rows, values.isna().sum(axis=1), strict=True)
    ]


def require_table(model: Saved, path: Path) -> None:
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(
            f"{path}: this model takes the feature table {model.facts['feature']}, and no audio; "
            "give such a table for the new recordings."
        )
