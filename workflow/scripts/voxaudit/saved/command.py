"""`voxaudit score`: a saved model on new recordings."""

import glob
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.audio.source import BadAudio, Source
from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.inspection import inspect
from voxaudit.corpora.problems import kind_of
from voxaudit.errors import InputError
from voxaudit.progress import log, progress
from voxaudit.saved.card import NO_RISK, RESEARCH_ONLY
from voxaudit.saved.folder import Saved, load_model, trained_format
from voxaudit.saved.judging import hear, judge, unlike_features
from voxaudit.saved.scores_file import earlier_scores, write_scores
from voxaudit.saved.scoring import Scorer, audio_scorer, score_columns, table_rows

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
    """A row for each file, or for each row of a feature table. One with no decision has a `fault`.

    `encoder` is the folder of the model's encoder, if that has moved.
    """
    return _scored(model, audio, encoder)[0]


def _scored(
    model: str | Path, audio: Sequence[str | Path], encoder: str | Path | None
) -> tuple[pd.DataFrame, Counter[str]]:
    """The table, and the number of rows with each kind of warning."""
    saved, paths = load_model(Path(model)), [*map(Path, audio)]
    if trained_format(saved.facts) == 1 and "classifier.vectors" in saved.arrays:
        log.warning(
            "%s holds participants' own features; save it again before you share it.", model
        )
    if "columns" in saved.facts:
        rows = [row for path in paths for row in table_rows(saved, path)]
    else:
        rows = _audio_rows(saved, audio_files(paths), audio_scorer(saved, encoder))
    kinds = Counter[str]()
    for row in rows:
        if "outside" in row:
            row["warnings"] += unlike_features(row["outside"], saved.facts)
        kinds.update(kind_of(warning) for warning in row["warnings"])
        row["warnings"] = "; ".join(row["warnings"])
    scores = score_columns(saved.facts)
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
    if "risk" in table and table["risk"].isna().all() and len(failed) < len(table):
        lines.append(NO_RISK)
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
    warnings = [*checked]
    try:
        samples, heard = hear(source, model.facts["cleaning"], checked)
        withheld, warnings = judge(heard, model.facts)
        return {**({"fault": withheld} if withheld else score(samples)), "warnings": warnings}
    except (BadAudio, InputError) as fault:
        return {"warnings": warnings, "fault": str(fault)}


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
