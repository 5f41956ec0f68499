"""What `voxaudit evaluate` judges by: the user's options, then those of the run that it reads."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import pandas as pd

from voxaudit.corpora import confounds
from voxaudit.corpora.attributes import attribute_table
from voxaudit.corpora.decisions import DECISION, decisions
from voxaudit.corpora.recordings import labelled, read_recordings
from voxaudit.errors import InputError
from voxaudit.evaluation import parsing
from voxaudit.evaluation.covariates import Covariates, shared_conditions
from voxaudit.evaluation.sources import Source
from voxaudit.tables import read_json
from voxaudit.tables.results import read_unless_skipped
from voxaudit.tables.users import column_name, parse_column, parse_label

LABEL = "truth"
NO_SETTINGS = (
    "the folder does not record its run's settings, so the defaults are used; run the workflow "
    "again to record them"
)


@dataclass(frozen=True)
class Settings:
    by: Sequence[str] | None = None
    adjust: Sequence[str] | None = None
    symptoms: Sequence[str] | None = None
    severity: str | None = None
    prevalence: float | None = None
    primary: Sequence[str] | None = None
    age_cutoff: int | None = None
    diagnosis: str | None = None


def as_run(source: Source, given: Settings) -> tuple[Source, Source, Settings]:
    """The source, the same with its subgroups as the run made them, and the settings in force."""
    if source.study is None:
        return source, source, given
    if not (source.study / "settings.json").exists():
        noted = replace(source, notes=[*source.notes, NO_SETTINGS])
        return noted, noted, given
    run = read_json(source.study / "settings.json")
    recordings, label = read_recordings(source.study / "recordings.tsv"), run["label"]
    groups, _ = attribute_table(recordings, run["subgroups"], label, run["age_cutoff"])
    ages, _ = attribute_table(recordings, ["age_group"], label, run["age_cutoff"])
    primary = run["primary"] if given.by is None else None
    # An option that classes a column overrules the run's word on that column.
    adjust = run["confounds"] and _without(run["confounds"], given.symptoms)
    symptoms = [*_without(run["symptoms"], given.adjust), *(given.symptoms or [])]
    theirs = Settings(
        list(groups),
        adjust,
        symptoms,
        run["severity"],
        run["prevalence"],
        primary and (primary["attribute"], primary["metric"]),
        run["age_cutoff"],
        run.get("diagnosis"),
    )
    chosen = {f.name: getattr(given, f.name) for f in fields(given) if f.name != "symptoms"}
    table = source.table.drop(columns=[column_name(label)] * (label != LABEL), errors="ignore")
    texts = {column_name(name): cells.astype("str") for name, cells in {**ages, **groups}.items()}
    grouped = table.assign(**{n: table["recording"].map(t).fillna("") for n, t in texts.items()})
    settings = replace(theirs, **{key: value for key, value in chosen.items() if value is not None})
    return replace(source, table=table), replace(source, table=grouped), settings


def _without(names: Sequence[str], others: Sequence[str] | None) -> list[str]:
    return [name for name in names if column_name(name) not in map(column_name, others or [])]


def covariates_of(source: Source, rows: pd.DataFrame, settings: Settings) -> Covariates:
    """Each of the table's `rows` stands for a recording. The command finds the subgroups itself."""
    people, place, severity = parsing.people(source), source.place, settings.severity
    symptoms, cutoff = list(settings.symptoms or []), settings.age_cutoff or parsing.AGE_CUTOFF
    confounds.check_symptoms(people, symptoms, settings.adjust, f"{place}: --symptom")
    key = f"{place}: --adjust"
    values = confounds.confound_values(people, settings.adjust, LABEL, cutoff, key, symptoms)
    severities = None
    if severity:
        severities = confounds.named_column(people, severity, LABEL, f"{place}: --severity")
    named = [*symptoms, *filter(None, [severity, settings.diagnosis])]
    others = confounds.other_values(people, rows["truth"], list(values), LABEL, named)
    # Each speaker's rows of the first repeat that tests them.
    repeats = rows.get("repeat", pd.Series("", rows.index))
    once = rows[repeats == repeats.groupby(rows["speaker"]).transform("first")]
    known = people, once, people[[]], values, symptoms, others, severities
    return Covariates(LABEL, *known, _conditions(source), _diagnosis(source, settings.diagnosis))


def _diagnosis(source: Source, name: str | None) -> pd.Series | None:
    if name is None:
        return None
    if not source.scored or column_name(name) not in source.table:
        fault = f"there is no column `{name}`" if source.scored else "it is for a score"
        raise InputError(f"{source.place}: --label: {fault}; correct it, or leave it out.")
    known = source.table[source.table[column_name(name)] != ""]
    return parse_column(known, column_name(name), parse_label, source.place)


def _conditions(source: Source) -> pd.DataFrame | None:
    if source.study is None or not (path := source.study / "conditions.tsv").exists():
        return None
    if (measured := read_unless_skipped(path)) is None:
        return None
    if source.fused:
        listed = read_recordings(source.study / "recordings.tsv").loc[measured["recording"]]
        rows = labelled(listed, read_json(source.study / "settings.json")["label"])
        measured = shared_conditions(measured, decisions(rows, listed)[DECISION])
    measured = measured.set_index("recording").loc[source.table["recording"]]
    return measured.reset_index(drop=True).assign(recording=source.table.index)
