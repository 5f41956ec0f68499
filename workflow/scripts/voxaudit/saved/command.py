"""`voxaudit score`: a saved model on new recordings."""

import importlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import UNLIKE, describe
from voxaudit.audio.source import BadAudio, Source
from voxaudit.corpora.feature_tables import read_feature_table
from voxaudit.corpora.files import AUDIO_SUFFIXES, files_under
from voxaudit.errors import InputError
from voxaudit.features.extractor import Extractor
from voxaudit.features.fetch import LOCAL, fetch_model, model_folder, weights_digest
from voxaudit.features.loading import load_extractor
from voxaudit.features.names import BASELINES
from voxaudit.progress import log, progress
from voxaudit.saved import audit
from voxaudit.saved.card import RESEARCH_ONLY
from voxaudit.saved.folder import Saved, load_model
from voxaudit.tables import write_table

UNLIKE_DB = 6
UNLIKE_FEATURES = 0.2
Scorer = Callable[[np.ndarray], Mapping[str, Any]]


def score_recordings(
    model: str | Path, audio: Sequence[str | Path], encoder: str | Path | None = None
) -> pd.DataFrame:
    """A row for each file, or for each row of a feature table. One that fails has a `fault`.

    `encoder` is the folder of the model's encoder, if that has moved.
    """
    saved, paths = load_model(Path(model)), [*map(Path, audio)]
    if "columns" in saved.facts:
        rows = [row for path in paths for row in _table_rows(saved, path)]
    else:
        files, score = _audio_files(paths), _scorer(saved, encoder)
        rows = [_audio_row(saved, score, file) for file in progress(files, "scoring")]
    for row in rows:
        if row.pop("outside", 0) > UNLIKE_FEATURES:
            row["warnings"].append("many features lie outside the training set's range")
        row["warnings"] = "; ".join(row["warnings"])
    scores = ["score", "predicted"]
    scores += ["risk", "risk_prevalence", "flagged"] * (saved.facts["study"] == "audit")
    table = pd.DataFrame(rows, columns=["recording", "path", *scores, "warnings", "fault"])
    table = table.astype(dict.fromkeys(table.filter(["predicted", "flagged"]), "Int64"))
    return table.assign(data="synthetic") if saved.facts["synthetic"] else table


def score(model: Path, audio: Sequence[Path], out: Path, encoder: Path | None) -> tuple[str, bool]:
    """What the command prints, and whether every recording was scored."""
    if out.is_dir() or (out.exists() and not _holds_scores(out)):
        raise InputError(f"{out}: it exists, and holds no scores of ours; choose another --out.")
    table = score_recordings(model, audio, encoder)
    try:
        write_table(table, out, "," if out.suffix.lower() == ".csv" else "\t")
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}; choose another --out.") from error
    failed = table.dropna(subset="fault")
    kinds = Counter(
        w.partition(":")[0] for text in table["warnings"] for w in text.split("; ") if w
    )
    lines = [f"{row.path}: not scored: {row.fault}" for row in failed.itertuples()]
    lines += [
        f"Warning, for {count} of {len(table)} recordings: {kind}." for kind, count in kinds.items()
    ]
    lines.append(f"Wrote {len(table) - len(failed)} scores to {out}. {RESEARCH_ONLY}")
    return "\n".join(lines), failed.empty


def _holds_scores(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(21).replace(b",", b"\t") in (b"", b"recording\tpath\tscore\t")


def _audio_files(paths: Sequence[Path]) -> list[Path]:
    files = []
    for path in paths:
        if not (found := files_under(path, AUDIO_SUFFIXES) if path.is_dir() else [path]):
            raise InputError(f"{path}: it holds no file that ends in {', '.join(AUDIO_SUFFIXES)}.")
        files += found
    return list(dict.fromkeys(files))


def _audio_row(model: Saved, score: Scorer, file: Path) -> dict[str, Any]:
    row: dict[str, Any] = {"recording": file.stem, "path": str(file), "warnings": []}
    try:
        samples, conditions = prepare(Source(str(file)), model.facts["cleaning"])
        return row | {
            **score(samples),
            "warnings": [*_unlike(describe(samples, conditions), model.facts)],
        }
    except (BadAudio, InputError) as fault:
        return row | {"fault": str(fault)}


def _unlike(found: Mapping[str, float], facts: Mapping[str, Any]) -> Iterator[str]:
    aspects = {
        "bandwidth": ("bandwidth", "Hz"),
        "seconds": ("length", "s"),
        "level_db": ("level", "dB"),
    }
    for name, (aspect, unit) in aspects.items():
        low, high = facts["usual_audio"][name]
        if name in UNLIKE:
            usual = low / UNLIKE[name] <= found[name] <= high * UNLIKE[name]
        else:
            usual = (
                facts["cleaning"].get("normalise")
                or low - UNLIKE_DB <= found[name] <= high + UNLIKE_DB
            )
        if not usual:
            sizes = f"{found[name]:.4g} {unit}, against {low:.4g} to {high:.4g}"
            yield f"the {aspect} is unlike the training set's: {sizes}"


def _scorer(model: Saved, encoder: str | Path | None) -> Scorer:
    if model.facts["study"] == "nusd":
        from voxaudit.saved import nusd  # it imports torch

        return nusd.scorer(model)
    extract = _extractor(model.facts, encoder)

    def score(samples: np.ndarray) -> Mapping[str, Any]:
        layers = extract(samples)
        features = np.concatenate([layers[name] for name in model.facts["layers"]])
        return audit.predict(model, features[None]).to_dict("records")[0]

    return score


def _extractor(facts: Mapping[str, Any], moved: str | Path | None) -> Extractor:
    if (encoder := facts.get("encoder")) is None:
        return importlib.import_module(BASELINES[facts["feature"]]).load()
    folder = Path(moved or encoder["folder"])
    if encoder["name"] != LOCAL and not moved:
        folder = Path(model_folder(encoder))
    elif not folder.is_dir():
        raise InputError(
            f"{folder}: the model's encoder is not there; give its folder with --encoder."
        )
    fetched = fetch_model(str(folder))
    if encoder["name"] == LOCAL and weights_digest(fetched) != encoder["digest"]:
        raise InputError(f"{folder}: this is not the encoder that the model was trained on.")
    if encoder["name"] != LOCAL and folder.resolve().name != encoder["revision"]:
        raise InputError(
            f"{folder}: the model needs {encoder['name']} at revision {encoder['revision']}, "
            "in a folder of that name."
        )
    padded = fetched["module"].endswith(".whisper") and "full_windows" not in encoder
    options = {"equal_windows": True} if padded else {}  # as it was trained
    loaded = load_extractor(fetched["module"], str(folder), encoder["precision"], "cpu", **options)
    if loaded.precision != encoder["precision"]:
        log.warning("This machine has no %s path, so the scores can differ.", encoder["precision"])
    return loaded


def _table_rows(model: Saved, path: Path) -> list[dict[str, Any]]:
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(
            f"{path}: this model takes the feature table {model.facts['feature']}, and no audio; "
            "give such a table for the new recordings."
        )
    table = read_feature_table(path)
    if lacking := [c for c in model.facts["columns"] if c not in (*table.values, *table.empty)]:
        raise InputError(
            f"{path}: the model needs a column of numbers called {lacking[0]!r}; add it."
        )
    values = table.values.reindex(columns=model.facts["columns"])
    rows = audit.predict(model, values.to_numpy()).to_dict("records")
    return [
        {
            "recording": name,
            "path": str(path),
            **row,
            "warnings": [f"missing values were filled in: {gaps}"] * bool(gaps),
        }
        for name, row, gaps in zip(table.recording, rows, values.isna().sum(axis=1), strict=True)
    ]
