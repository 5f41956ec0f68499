"""A new site's people, from its manifest or feature table, each with the saved model's score."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.audio.source import BadAudio
from voxaudit.audit.tasks import ANY
from voxaudit.corpora import manifest
from voxaudit.corpora.decisions import TASK
from voxaudit.corpora.inspection import inspect
from voxaudit.corpora.listing import list_recordings
from voxaudit.corpora.manifest_labels import is_plain, is_unlabelled, read_labels
from voxaudit.corpora.model import Problem
from voxaudit.corpora.values import held
from voxaudit.errors import InputError
from voxaudit.progress import progress
from voxaudit.saved.folder import Saved
from voxaudit.saved.judging import hear
from voxaudit.saved.listing import (
    corpus_section,
    people_in,
    read_listing,
    read_typed,
    require_sound,
)
from voxaudit.saved.scoring import audio_scorer, listed_rows, require_table
from voxaudit.tables.users import column_name, place_of

LABEL = "label"
# A fault in these columns would stop a study, but no threshold depends on them.
UNUSED = ("bad age", "bad gender", "bad split", "speaker in two splits")
Coding = Mapping[str, Sequence[str]]


def local_people(
    model: Saved, table: Path, coding: Coding, encoder: str | Path | None
) -> pd.DataFrame:
    """A row for each recording: `recording`, `speaker`, `truth`, `margin`, and how it sounds.

    One that is `left_out` has the reason there. `coding` has any `positive` and `negative`. For a
    model of several tasks, it also has its `task`, `visit` and `evidence`.
    """
    if "negative" in coding and "positive" not in coding:
        raise InputError("--negative needs --positive beside it; add that.")
    if "columns" in model.facts:
        rows = _from_features(model, table, coding)
    else:
        rows = _from_audio(model, table, coding, encoder)
    names = ["recording", "speaker", "truth", "margin", "outside", "heard", "left_out"]
    names += [name for name in (TASK, "visit", "evidence") if any(name in row for row in rows)]
    return pd.DataFrame(rows, columns=names).astype({"truth": int, "left_out": object})


def _corpus(model: Saved, path: Path, coding: Coding) -> dict[str, Any]:
    """The config's section for this table. Its label may also be named as it was in training."""
    table = read_typed(model.facts, path)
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
    return {**corpus_section(model.facts, table, path), LABEL: label, **coding}


def _from_audio(
    model: Saved, path: Path, coding: Coding, encoder: str | Path | None
) -> list[dict[str, Any]]:
    settings = _corpus(model, path, coding)
    listing = list_recordings(settings)
    people = people_in(model.facts, listing.table, listing.place)
    corpus = manifest.read({"corpus": settings})
    findings = {name: inspect(source) for name, source in corpus.sources.items()}
    faults = [
        Problem("error", corpus.sources[name].file, name, found.error)
        for name, found in findings.items()
        if found.error
    ]
    problems = [problem for problem in corpus.problems if not problem.cause.startswith(UNUSED)]
    require_sound("adapt", problems + faults, path)

    people = people.assign(truth=corpus.recordings[settings[LABEL]])
    people = people.set_index("recording", drop=False)
    rows, first_with, score = [], dict[str, str](), audio_scorer(model, encoder)
    for name in progress([*corpus.sources], "scoring"):
        row = people.loc[name].to_dict()
        if (twin := first_with.setdefault(findings[name].sound, name)) != name:
            row["left_out"] = f"duplicate audio: the file is a copy of recording {twin}'s"
        else:
            source, checked = corpus.sources[name], findings[name].warnings
            try:
                samples, row["heard"] = hear(source, model.facts["cleaning"], checked)
                row |= score(samples, row.get(TASK, ANY))
            except (BadAudio, InputError) as fault:
                faults.append(Problem("error", source.file, name, str(fault)))
        rows.append(row)
    require_sound("adapt", faults, path)
    return rows


def _from_features(model: Saved, path: Path, coding: Coding) -> list[dict[str, Any]]:
    require_table(model, path)
    listing = read_listing(settings := _corpus(model, path, coding))
    people = people_in(model.facts, listing.table, listing.place)
    labels, problems = read_labels(listing, settings)
    require_sound("adapt", [*listing.problems, *problems], path)
    rows = listed_rows(model, listing, people.assign(truth=labels))
    return [row | {"left_out": row.get("fault")} for row in rows if pd.notna(row["truth"])]
