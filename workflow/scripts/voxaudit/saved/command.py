"""`voxaudit score`: a saved model on new recordings."""

import glob
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import UNLIKE, describe
from voxaudit.audio.source import BadAudio, Source
from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.inspection import inspect
from voxaudit.corpora.problems import kind_of
from voxaudit.corpora.table_rows import read_to_score
from voxaudit.errors import InputError
from voxaudit.progress import log, progress
from voxaudit.saved import audit
from voxaudit.saved.card import RESEARCH_ONLY
from voxaudit.saved.extraction import EXACT, load_measure, precision_of
from voxaudit.saved.folder import NO_VOICE, Saved, load_model
from voxaudit.saved.reference import require_same_features
from voxaudit.saved.scores_file import earlier_scores, write_scores

UNLIKE_DB = 6
UNLIKE_FEATURES = 0.2
# With this share of its training set voiceless, a model is one of whispers, coughs or the like.
KNOWS_VOICELESS = 0.25
Scorer = Callable[[np.ndarray], Mapping[str, Any]]
# Other files of sound. Each is tried, so it gets a score or the reason why it has none.
OTHER_SOUND = (
    *(".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".sph", ".nist", ".nsp", ".wma", ".wv"),
    *(".ape", ".ac3", ".mp2", ".oga", ".spx", ".gsm", ".dss", ".ds2", ".w64", ".rf64", ".bwf"),
    *(".wave", ".m4b", ".mka", ".3gp", ".3ga", ".mp4", ".mov", ".mkv", ".avi", ".wmv"),
)
MOST_NAMED = 5


def score_recordings(
    model: str | Path, audio: Sequence[str | Path], encoder: str | Path | None = None
) -> pd.DataFrame:
    """A row for each file, or for each row of a feature table. One that fails has a `fault`.

    `encoder` is the folder of the model's encoder, if that has moved.
    """
    return _scored(model, audio, encoder)[0]


def _scored(
    model: str | Path, audio: Sequence[str | Path], encoder: str | Path | None
) -> tuple[pd.DataFrame, Counter[str]]:
    """The table, and the number of rows with each kind of warning."""
    saved, paths = load_model(Path(model)), [*map(Path, audio)]
    if saved.facts["format"] == 1 and "classifier.vectors" in saved.arrays:
        log.warning(
            "%s holds participants' own features; save it again before you share it.", model
        )
    if "columns" in saved.facts:
        rows = [row for path in paths for row in _table_rows(saved, path)]
    else:
        rows = _audio_rows(saved, audio_files(paths), _scorer(saved, encoder))
    kinds = Counter[str]()
    for row in rows:
        if row.pop("outside", 0) > UNLIKE_FEATURES:
            row["warnings"].append("many features lie outside the training set's range")
        kinds.update(kind_of(warning) for warning in row["warnings"])
        row["warnings"] = "; ".join(row["warnings"])
    scores = ["score", "predicted"]
    scores += ["risk", "risk_prevalence", "flagged"] * (saved.facts["study"] == "audit")
    table = pd.DataFrame(rows, columns=["recording", "path", *scores, "warnings", "fault"])
    table = table.astype(dict.fromkeys(table.filter(["predicted", "flagged"]), "Int64"))
    return table.assign(data="synthetic") if saved.facts["synthetic"] else table, kinds


def score(model: Path, audio: Sequence[Path], out: Path, encoder: Path | None) -> tuple[str, bool]:
    """What the command prints, and whether every recording was scored."""
    earlier_scores(out)  # so that the wrong file is refused before the work
    table, kinds = _scored(model, audio, encoder)
    failed = table.dropna(subset="fault")
    lines = [f"{row.path}: not scored: {row.fault}" for row in failed.itertuples()]
    try:
        write_scores(table, out)
    except InputError as error:
        raise InputError("\n".join([str(error), *lines])) from error
    lines += [
        f"Warning, for {count} of {len(table)} recordings: {kind}." for kind, count in kinds.items()
    ]
    lines.append(f"Wrote {len(table) - len(failed)} scores to {out}. {RESEARCH_ONLY}")
    return "\n".join(lines), failed.empty


def _audio_rows(model: Saved, files: Mapping[Path, str], score: Scorer) -> list[dict[str, Any]]:
    rows, first_with = [], dict[str, str]()
    for file in progress([*files], "scoring"):
        source = Source(str(file))
        found = inspect(source)
        if (
            found.digest
            and (twin := first_with.setdefault(found.digest, files[file])) != files[file]
        ):
            found.warnings.append(f"duplicate audio: the file is a copy of recording {twin}'s")
        outcome = _outcome(model, score, source, found.warnings)
        rows.append({"recording": files[file], "path": str(file), **outcome})
    return rows


def _outcome(model: Saved, score: Scorer, source: Source, checked: list[str]) -> dict[str, Any]:
    """`checked` has the warnings of `check`, which leaves those of a long file for its decoding."""
    warnings = [*checked]
    try:
        samples, conditions = prepare(source, model.facts["cleaning"])
        warnings += filter(None, [conditions["late_warnings"]])
        voiceless = next((warning for warning in warnings if NO_VOICE in warning), None)
        if voiceless and model.facts.get("voiceless_share", 0) < KNOWS_VOICELESS:
            return {"warnings": warnings, "fault": voiceless}
        unlike = _unlike(describe(samples, conditions), model.facts)
        return {**score(samples), "warnings": [*warnings, *unlike]}
    except (BadAudio, InputError) as fault:
        return {"warnings": warnings, "fault": str(fault)}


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
    measure = load_measure(model.facts, EXACT, encoder)
    require_same_features(model, measure)
    if (precision := precision_of(model.facts)) != EXACT:
        measure = load_measure(model.facts, precision, encoder)
    return lambda samples: audit.predict(model, measure(samples)[None]).to_dict("records")[0]


def _table_rows(model: Saved, path: Path) -> list[dict[str, Any]]:
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        raise InputError(
            f"{path}: this model takes the feature table {model.facts['feature']}, and no audio; "
            "give such a table for the new recordings."
        )
    table = read_to_score(path, model.facts["columns"])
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
            **(row if gaps < values.shape[1] else {"fault": "empty: the row holds no feature"}),
            "warnings": [f"missing values were filled in: {gaps}"] * (0 < gaps < values.shape[1]),
        }
        for name, row, gaps in zip(table.recording, rows, values.isna().sum(axis=1), strict=True)
    ]


def audio_files(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file once, with its ID."""
    files: dict[str, Path] = {}
    for path in paths:
        for file in _in_folder(path) if path.is_dir() else [path]:
            files.setdefault(_whole(file), file)
    by_stem = defaultdict(list)
    for file in files.values():
        by_stem[file.stem].append(file)
    names = {file: file.stem for file in files.values()}
    if shared := [file for alike in by_stem.values() if alike[1:] for file in alike]:
        above = os.path.commonpath([Path(_whole(file)).parent for file in shared])
        taken = {stem for stem, alike in by_stem.items() if not alike[1:]}
        for file in shared:
            name = Path(_whole(file)).relative_to(above).as_posix()
            names[file] = f"./{name}" if name in taken else name  # as the stem of a.wav.mp3 is
    return names


def _whole(file: Path) -> str:
    """A link keeps its own name, which is the ID that its maker chose."""
    return str(Path(os.path.realpath(file.parent), file.name))


def _in_folder(folder: Path) -> list[Path]:
    # Unlike `Path.glob`, this follows links and leaves out hidden names.
    names = glob.glob("**", root_dir=folder, recursive=True)  # noqa: PTH207
    files = sorted(file for name in names if not (file := folder / name).is_dir())
    sound = {file: file.suffix.lower() in (*AUDIO_SUFFIXES, *OTHER_SOUND) for file in files}
    if not any(sound.values()):
        raise InputError(f"{folder}: it holds no file that ends in {', '.join(AUDIO_SUFFIXES)}.")
    if others := [str(file.relative_to(folder)) for file in files if not sound[file]]:
        named = ", ".join(others[:MOST_NAMED]) + ", …" * (len(others) > MOST_NAMED)
        log.warning("%s: left out %d that are not named as audio: %s", folder, len(others), named)
    return [file for file in files if sound[file]]
