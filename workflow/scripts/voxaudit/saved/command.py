"""`voxaudit score`: a saved model on new recordings."""

import glob
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from voxaudit.audio.source import BadAudio, Source
from voxaudit.audit.tasks import ANY
from voxaudit.corpora.decisions import DECISION, TASK, joined
from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.corpora.inspection import inspect
from voxaudit.corpora.model import Problem
from voxaudit.corpora.problems import kind_of
from voxaudit.corpora.table_rows import read_to_score
from voxaudit.errors import InputError
from voxaudit.progress import log, progress
from voxaudit.saved import tasks
from voxaudit.saved.card import NO_RISK, RESEARCH_ONLY
from voxaudit.saved.folder import Saved, load_model, trained_format
from voxaudit.saved.judging import hear, judge, unlike_features
from voxaudit.saved.listing import (
    corpus_section,
    needs_people,
    people_in,
    read_listing,
    read_typed,
    require_sound,
    with_decision,
)
from voxaudit.saved.scores_file import WHOSE, earlier_scores, write_scores
from voxaudit.saved.scoring import (
    Scorer,
    at_its_site,
    audio_scorer,
    listed_rows,
    require_table,
    score_columns,
    table_rows,
)

# Other files of sound. Each is tried, so it gets a score or the reason why it has none.
OTHER_SOUND = (
    *(".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".sph", ".nist", ".nsp", ".wma", ".wv"),
    *(".ape", ".ac3", ".mp2", ".oga", ".spx", ".gsm", ".dss", ".ds2", ".w64", ".rf64", ".bwf"),
    *(".wave", ".m4b", ".mka", ".3gp", ".3ga", ".mp4", ".mov", ".mkv", ".avi", ".wmv"),
)
MOST_NAMED = 5
Row = dict[str, Any]


class Scored(NamedTuple):
    table: pd.DataFrame
    kinds: Counter[str]  # the number of rows with each kind of warning
    faults: list[str]  # a line for each recording that was not scored


def score_recordings(
    model: str | Path, audio: Sequence[str | Path], encoder: str | Path | None = None
) -> pd.DataFrame:
    """A row for each file, or for each row of a feature table. One with no decision has a `fault`.

    A model of several tasks takes one table that says whose each recording is, and of which task.
    It gives a row for each person and visit. `encoder` is the folder of the model's encoder, if
    that has moved.
    """
    return _scored(model, audio, encoder).table


def _scored(model: str | Path, audio: Sequence[str | Path], encoder: str | Path | None) -> Scored:
    saved, paths = load_model(Path(model)), [*map(Path, audio)]
    if trained_format(saved.facts) == 1 and "classifier.vectors" in saved.arrays:
        log.warning(
            "%s holds participants' own features; save it again before you share it.", model
        )
    facts, rows = saved.facts, _recording_rows(saved, paths, encoder)
    for row in rows:
        if "outside" in row:
            known = tasks.of_task(saved, row.get(TASK, ANY)).facts
            row["warnings"] += unlike_features(row["outside"], known)
    faults = [f"{_place(row, facts)}: not scored: {row['fault']}" for row in rows if "fault" in row]
    if "tasks" in facts:
        rows = _decision_rows(saved, rows, paths[0])
    kinds = Counter(kind for row in rows for kind in dict.fromkeys(map(kind_of, row["warnings"])))
    rows = [at_its_site(row, facts) | {"warnings": "; ".join(row["warnings"])} for row in rows]
    whose = [name for name in WHOSE if rows and name in rows[0]]
    columns = [*whose, "recording", "path", *score_columns(facts), "warnings", "fault"]
    table = pd.DataFrame(rows, columns=columns)
    if "ends" not in facts:
        table = table.astype(dict.fromkeys(table.filter(["predicted", "flagged"]), "Int64"))
    return Scored(table.assign(data="synthetic") if facts["synthetic"] else table, kinds, faults)


def _place(row: Row, facts: Mapping[str, Any]) -> str:
    return f"{row['path']}, {row['recording']}" if "columns" in facts else row["path"]


def score(model: Path, audio: Sequence[Path], out: Path, encoder: Path | None) -> tuple[str, bool]:
    """What the command prints, and whether every recording was scored."""
    earlier_scores(out)  # so that the wrong file is refused before the work
    table, kinds, faults = _scored(model, audio, encoder)
    try:
        write_scores(table, out)
    except InputError as error:
        raise InputError("\n".join([str(error), *faults])) from error
    scored, rows = table["fault"].isna().sum(), "decisions" if TASK in table else "recordings"
    lines = [f"Warning, for {n} of {len(table)} {rows}: {kind}." for kind, n in kinds.items()]
    if "risk" in table and table["risk"].isna().all() and scored:
        lines.append(NO_RISK)
    lines.append(f"Wrote {scored} scores to {out}. {RESEARCH_ONLY}")
    return "\n".join([*faults, *lines]), not faults


def _recording_rows(model: Saved, paths: Sequence[Path], encoder: str | Path | None) -> list[Row]:
    facts = model.facts
    for path in paths if "columns" in facts else []:
        require_table(model, path)
    if "tasks" in facts:
        return _listed_rows(model, paths, encoder)
    if "columns" in facts:
        tables = ((path, read_to_score(path, facts["columns"])) for path in paths)
        return [row for each in tables for row in table_rows(model, *each)]
    rows = [{"recording": name, "path": str(file)} for file, name in audio_files(paths).items()]
    return _audio_rows(model, rows, audio_scorer(model, encoder))


def _listed_rows(model: Saved, paths: Sequence[Path], encoder: str | Path | None) -> list[Row]:
    """Audio alone is refused, since the card's figures are those of whole people."""
    facts = model.facts
    if len(paths) != 1 or (path := paths[0]).is_dir() or _is_sound(path):
        raise InputError(f"{needs_people(facts)}.")
    listing = read_listing(corpus_section(facts, read_typed(facts, path), path))
    people = people_in(facts, listing.table, listing.place)
    require_sound("score", listing.problems, path)
    if "columns" in facts:
        return listed_rows(model, listing, people)
    blank = listing.files[~listing.files.map(bool)].index
    cause = "bad path: it is empty"
    require_sound("score", [Problem("error", listing.at(row), "", cause) for row in blank], path)
    rows = people.assign(path=listing.files.map(lambda found: str(found[0]))).to_dict("records")
    return _audio_rows(model, rows, audio_scorer(model, encoder))


def _decision_rows(model: Saved, recordings: list[Row], path: Path) -> list[Row]:
    """A recording that was not scored counts as a task that was not done."""
    table = with_decision(pd.DataFrame(recordings))
    used = table[["fault" not in row for row in recordings]]
    decided = tasks.decide(model, used).to_dict("index") if len(used) else {}
    members, rows = defaultdict(list), []
    for name, row in zip(table[DECISION], recordings, strict=True):
        members[name].append(row)
    for name, own in members.items():
        done = sorted({each[TASK] for each in own if "fault" not in each})
        row = {key: own[0][key] for key in WHOSE if key in own[0]}
        row |= {"recording": name, "path": str(path), TASK: joined(pd.Series(map(_named, done)))}
        row["warnings"] = [
            *_about_tasks(model.facts, done),
            *(f"not scored: {r['recording']}: {r['fault']}" for r in own if "fault" in r),
            *(f"{text} (in {r['recording']})" for r in own for text in r["warnings"]),
        ]
        rows.append(row | decided.get(name, {"fault": "none of the recordings could be scored"}))
    return rows


def _about_tasks(facts: Mapping[str, Any], done: Sequence[str]) -> list[str]:
    known, site = tasks.task_names(facts), facts.get("adaptation")
    remarks = {
        "tasks are missing": [task for task in known if done and task not in done],
        "scored by the model of all tasks, having none of its own": [
            task for task in done if task not in known
        ],
        "a task that the adapted site lacked": [
            task for task in done if site and (task if task in known else ANY) not in site["tasks"]
        ],
    }
    return [f"{what}: {', '.join(map(_named, names))}" for what, names in remarks.items() if names]


def _named(task: str) -> str:
    return task or "unknown"


def _audio_rows(model: Saved, rows: Sequence[Row], score: Scorer) -> list[Row]:
    """`rows` have `recording`, `path` and any `task`."""
    scored, first_with = [], dict[str, str]()
    for row in progress(rows, "scoring"):
        name, source = row["recording"], Source(row["path"])
        found = inspect(source)
        if found.digest and (twin := first_with.setdefault(found.digest, name)) != name:
            found.warnings.append(f"duplicate audio: the file is a copy of recording {twin}'s")
        scored.append(row | _outcome(model, score, source, row.get(TASK, ANY), found.warnings))
    return scored


def _outcome(model: Saved, score: Scorer, source: Source, task: str, checked: list[str]) -> Row:
    warnings = [*checked]
    try:
        samples, heard = hear(source, model.facts["cleaning"], checked)
        withheld, warnings = judge(heard, tasks.of_task(model, task).facts)
        return {**({"fault": withheld} if withheld else score(samples, task)), "warnings": warnings}
    except (BadAudio, InputError) as fault:
        return {"warnings": warnings, "fault": str(fault)}


def _is_sound(file: Path) -> bool:
    return file.suffix.lower() in (*AUDIO_SUFFIXES, *OTHER_SOUND)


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
    sound = {file: _is_sound(file) for file in files}
    if not any(sound.values()):
        raise InputError(f"{folder}: it holds no file that ends in {', '.join(AUDIO_SUFFIXES)}.")
    if others := [str(file.relative_to(folder)) for file in files if not sound[file]]:
        named = ", ".join(others[:MOST_NAMED]) + ", …" * (len(others) > MOST_NAMED)
        log.warning("%s: left out %d that are not named as audio: %s", folder, len(others), named)
    return [file for file in files if sound[file]]
