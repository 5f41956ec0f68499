"""A new site's people, from its manifest or feature table, each with the saved model's score."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.audio.source import BadAudio
from voxaudit.corpora import manifest
from voxaudit.corpora.feature_exports import read_export
from voxaudit.corpora.inspection import inspect
from voxaudit.corpora.listing import Listing
from voxaudit.corpora.manifest_labels import is_plain, is_unlabelled, read_labels
from voxaudit.corpora.model import Problem
from voxaudit.corpora.problems import describe
from voxaudit.corpora.values import held
from voxaudit.errors import InputError
from voxaudit.progress import log, progress
from voxaudit.saved.folder import Saved
from voxaudit.saved.judging import hear
from voxaudit.saved.scoring import audio_scorer, require_table, table_rows
from voxaudit.tables.identity import speaker_column
from voxaudit.tables.people import parse_speaker
from voxaudit.tables.users import column_name, place_of, read_user_table

LABEL = "label"
# A fault in these columns would stop a study, but no threshold depends on them.
UNUSED = ("bad age", "bad gender", "bad split", "speaker in two splits")
Coding = Mapping[str, Sequence[str]]


def local_people(
    model: Saved, table: Path, coding: Coding, encoder: str | Path | None
) -> pd.DataFrame:
    """A row for each recording: `recording`, `speaker`, `truth`, `margin`, and how it sounds.

    One that is `left_out` has the reason there. `coding` has any `positive` and `negative`.
    """
    if "negative" in coding and "positive" not in coding:
        raise InputError("--negative needs --positive beside it; add that.")
    if "columns" in model.facts:
        rows = _from_features(model, table, coding)
    else:
        rows = _from_audio(model, table, coding, encoder)
    names = ["recording", "speaker", "truth", "margin", "outside", "heard", "left_out"]
    return pd.DataFrame(rows, columns=names).astype({"truth": int, "left_out": object})


def _corpus(model: Saved, table: pd.DataFrame, path: Path, coding: Coding) -> dict[str, Any]:
    """The config's section for this table. Its label may also be named as it was in training."""
    label, place = (
        LABEL if LABEL in table else column_name(model.facts[LABEL]),
        place_of(table, path),
    )
    if label not in table:
        raise InputError(
            f"{place}: it has no column `label`; add one, with 1 for a patient and 0 for a control."
        )
    cells = table[label][~is_unlabelled(table[label])]
    unread = [text for text in cells.unique() if not is_plain(pd.Series([text]))]
    if not coding and cells.isin(unread).sum() > 1:  # a single slip is named by its row
        raise InputError(
            f"{place}: the column `{label}` holds {held(cells)}; give 1 for a patient and 0 for a "
            "control, or name the patients' value with --positive."
        )
    return {"format": "manifest", "path": str(path), LABEL: label, **coding}


def _from_audio(
    model: Saved, path: Path, coding: Coding, encoder: str | Path | None
) -> list[dict[str, Any]]:
    settings = _corpus(
        model, read_user_table(path, ["path", (LABEL, model.facts[LABEL])]), path, coding
    )
    corpus = manifest.read({"corpus": settings})
    findings = {name: inspect(source) for name, source in corpus.sources.items()}
    faults = [
        Problem("error", corpus.sources[name].file, name, found.error)
        for name, found in findings.items()
        if found.error
    ]
    _require_sound([p for p in corpus.problems if not p.cause.startswith(UNUSED)] + faults, path)

    people = corpus.recordings.set_index("recording")
    rows, first_with, score = [], dict[str, str](), audio_scorer(model, encoder)
    for name in progress([*corpus.sources], "scoring"):
        row = {"recording": name, "speaker": people.at[name, "speaker"]}
        row["truth"] = people.at[name, settings[LABEL]]
        if (twin := first_with.setdefault(findings[name].sound, name)) != name:
            row["left_out"] = f"duplicate audio: the file is a copy of recording {twin}'s"
        else:
            source, checked = corpus.sources[name], findings[name].warnings
            try:
                samples, row["heard"] = hear(source, model.facts["cleaning"], checked)
                row |= score(samples)
            except (BadAudio, InputError) as fault:
                faults.append(Problem("error", source.file, name, str(fault)))
        rows.append(row)
    _require_sound(faults, path)
    return rows


def _from_features(model: Saved, path: Path, coding: Coding) -> list[dict[str, Any]]:
    require_table(model, path)
    table = read_export(path)
    settings, place = _corpus(model, table, path, coding), place_of(table, path)
    listing = Listing(place, table, table["recording"], [], path, None, [*table], {})
    labels, problems = read_labels(listing, settings)
    others = table.drop(columns=[settings[LABEL], *model.facts["columns"]], errors="ignore")
    speakers = table[name] if (name := speaker_column(others, place)) else table["recording"]
    if not name:
        cause = "the table has no `speaker` column, so each recording counts as another person"
        problems.append(Problem("warning", place, "", cause))
    for row, speaker in speakers.items():
        if not speaker:
            cause = "no speaker: it counts as a new person"
            problems.append(Problem("warning", listing.at(row), table.at[row, "recording"], cause))
        try:
            parse_speaker(speaker)
        except ValueError as error:
            problems.append(Problem("error", listing.at(row), "", f"bad speaker: {error}"))
    for row, recording in table["recording"][table["recording"].duplicated()].items():
        problems.append(Problem("error", listing.at(row), recording, "listed twice: keep one row"))
    _require_sound(problems, path)
    return [
        row | {"speaker": speaker or row["recording"], "truth": label, "left_out": row.get("fault")}
        for row, speaker, label in zip(table_rows(model, path), speakers, labels, strict=True)
        if pd.notna(label)
    ]


def _require_sound(problems: Sequence[Problem], path: Path) -> None:
    """A threshold from whoever happened to be readable would not be the one that was asked for."""
    if errors := [problem for problem in problems if problem.severity == "error"]:
        raise InputError(
            f"{path}: it cannot be used as it is; mend or remove these rows.\n"
            + describe("adapt", errors)
        )
    if problems:
        log.warning("%s", describe("adapt", problems))
