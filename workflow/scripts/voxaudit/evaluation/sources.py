"""One model's test rows, from a user's table or from a results folder."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from voxaudit.corpora.cleaning import cleaned
from voxaudit.corpora.decisions import TASK
from voxaudit.corpora.manifest import SPLITS
from voxaudit.errors import InputError
from voxaudit.evaluation.outcomes import (
    PREDICTED,
    SCORE,
    TRUTH,
    as_estimates,
    as_meant,
    holds_a_score,
    with_our_names,
)
from voxaudit.stats.folds import is_score
from voxaudit.stats.groups import attribute_columns
from voxaudit.tables import read_table
from voxaudit.tables.groups import as_groups
from voxaudit.tables.identity import find_clashes, speaker_column
from voxaudit.tables.missing import without_codes
from voxaudit.tables.people import Doubt
from voxaudit.tables.redcap import flattened
from voxaudit.tables.thousands import ungrouped
from voxaudit.tables.users import LABELS, column_name, place_of, read_user_table, spelling

MODEL_COLUMNS = re.compile(
    r"(model|classifier|clf|estimator|algorithm|architecture|encoder|checkpoint)([ _]?(name|id))?"
    r"|feature([ _]?set)?|layer|setting|epoch|seed"
)
# These can describe a recording too, so they name models only if everyone is under several.
MAYBE_MODELS = re.compile(r"(method|system|backbone|approach|experiment|run)([ _]?(name|id))?")
# These name a row or give its outcome, so no cell of theirs is made empty.
NOT_ATTRIBUTES = ("recording", "speaker", "truth", "predicted", "score", "repeat", "fold")
# One procedure can have another value of these in each fold.
BY_FOLD = {"seed", "epoch"}
SET_ENDING = r"(set|data|split)$"
SET_FLAG = re.compile(r"(is|in)[ _.-]?(train|training|test)([ _.-]?set)?")
HEADLINE = "headline"


@dataclass
class Source:
    """`table` is text, with its columns under their `column_name`."""

    path: Path
    table: pd.DataFrame
    notes: list[str] = field(default_factory=list)  # on which rows were taken
    risks: pd.DataFrame | None = None  # what the audit calibrated, by row
    synthetic: bool = False
    doubts: list[Doubt] = field(default_factory=list)  # about the cells
    study: Path | None = None  # the folder of the study, if the rows are a run's
    fused: bool = False  # whether each of a run's rows is a decision from several tasks
    scored: bool = False  # whether `truth` is a score, and `predicted` its estimate

    @property
    def place(self) -> str:
        return place_of(self.table, self.path)


def coding_of(**options: Any) -> dict[str, list[str]]:
    """The user's values for `positive`, `negative`, `female` and `male`, as far as given."""
    given = {name: value for name, value in options.items() if value is not None}
    return {
        name: list(map(str, value if isinstance(value, list | tuple | set) else [value]))
        for name, value in given.items()
    }


def read_source(
    path: Path,
    model: str | None = None,
    option: str = "--model",
    *,
    coding: Mapping[str, list[str]] | None = None,
    by: Sequence[str] = (),
    as_score: bool = False,
) -> Source:
    """`option` is how the user names the `model`, and `coding` is from `coding_of`.

    Every missing value is an empty cell. A column among `by` may have a model column's name.
    """
    coding = coding or {}
    if path.is_dir():
        source = _of_folder(path, model, option)
        table, doubts = without_codes(source.table, _attributes(source.table))
        unused = [f"a run has its own labels and genders, so --{key} is not used" for key in coding]
        return replace(source, table=table, notes=source.notes + unused, doubts=doubts)
    source = _one_models_tests(_table_source(path), model, option, by)
    place = source.place
    if scored := as_score or ("positive" not in coding and holds_a_score(source.table)):
        if "positive" in coding:
            raise InputError(f"{place}: a score has no positive class; leave out --positive.")
        table, notes = as_estimates(source.table, place)
        renamed = [note.replace("as `score`", "as `predicted`") for note in source.notes]
        source = replace(source, notes=renamed if "score" not in table else source.notes)
    else:
        table, notes = as_meant(source.table, coding, place)
    table, doubts = cleaned(table, set(table) - set(_attributes(table)), coding, place, "--")
    if "speaker" in table:
        # A score may change between a person's rows.
        labels = pd.Series("1", table.index, name="truth") if scored else table["truth"]
        clashes = find_clashes(table, as_groups(labels))
        if len(clashes.causes):
            raise InputError(f"{place}: {clashes.message}")
        notes += clashes.notes
    return replace(source, table=table, notes=[*source.notes, *notes], doubts=doubts, scored=scored)


def _attributes(table: pd.DataFrame) -> list[str]:
    return [n for n in table if n not in NOT_ATTRIBUTES and not MODEL_COLUMNS.fullmatch(n)]


def _table_source(path: Path) -> Source:
    """All of a table's rows, under voxaudit's names for its columns."""
    table = read_user_table(path, [TRUTH, (*PREDICTED, *SCORE)])
    place = place_of(table, path)
    table, notes = flattened(table, [*PREDICTED, *SCORE])
    table, renamed = with_our_names(table, place)
    if (speaker := speaker_column(table, place)) not in (None, "speaker"):
        table = table.rename(columns={speaker: "speaker"})
        renamed.append(f"the column `{speaker}` is taken as `speaker`")
    table, marks = ungrouped(table, ["recording", "speaker"])
    return Source(path, table, notes + renamed + marks)


def _one_models_tests(source: Source, model: str | None, option: str, by: Sequence[str]) -> Source:
    source = _of_one_model(_tested(source), model, option, by)
    identity = source.table.filter(["speaker", "recording", "repeat"])
    if "recording" in identity and (twice := identity.duplicated()).any():
        raise InputError(
            f"{source.place}, row {twice.idxmax()}: its recording is predicted twice; tell the "
            "rows apart with a `model` or a `repeat` column."
        )
    return source


def _of_one_model(source: Source, model: str | None, option: str, by: Sequence[str]) -> Source:
    table = source.table
    named = [name for name in table if MODEL_COLUMNS.fullmatch(name)]
    # A telephone's `model` divides the people into groups. A classifier's has each of them again.
    groups = {column_name(part) for name in by for part in attribute_columns(name, [])}
    who = table.get("speaker", table.get("recording", table.index))
    named = [n for n in named if n not in groups or table[n].groupby(who).nunique().max() > 1]
    if "recording" not in table:  # with it, a second prediction is refused
        maybe = filter(MAYBE_MODELS.fullmatch, table.columns.difference([*groups], sort=False))
        named += [n for n in maybe if table[n].groupby(who).nunique().median() > 1]
    keys = [name for name in named if table[name].nunique() > 1]
    names = pd.Series(["/".join(row) for row in table[keys or named].to_numpy()], table.index)
    if model is None:
        fits = [table[name] for name in ("repeat", "fold") if name in table]
        procedure = set(keys) <= BY_FOLD or "risk_prevalence" in table  # as in our headline.tsv
        if not keys or (procedure and fits and names.groupby(fits).nunique().max() == 1):
            return source
    other = (
        f" If `{keys[0]}` means something else, rename that column." if keys and not model else ""
    )
    model = _chosen(source.place, model, list(names.unique()) if named else [], option, other)
    notes = [*source.notes, f"the rows are those of `{model}`"]
    return replace(source, table=table[names == model], notes=notes)


def _chosen(
    path: str | Path, model: str | None, names: Sequence[str], option: str, other: str = ""
) -> str:
    if model in names or (model is None and len(names) == 1):
        return model or names[0]
    if not names:
        raise InputError(f"{path}: it names no model; leave out {option}.")
    problem = f"it has no model {model!r}" if model else "it holds several models"
    choices = ", ".join(names[:12]) + ", …" * (len(names) > 12)
    raise InputError(f"{path}: {problem}; choose one with {option}: {choices}.{other}")


def _is_current(study: Path, name: str) -> bool:
    """A model that the config no longer asks for leaves its predictions, with the old labels."""
    path = study / "tables" / ("scores.tsv" if (study / "runs").exists() else "overall.tsv")
    if name == HEADLINE or not path.exists():
        return True
    listed = read_table(path, text=True)
    keys = listed.filter(["feature", "layer", "classifier", "model", "setting"]).to_numpy()
    return "skipped" in listed or any(name in (row[0], "/".join(row)) for row in keys)


def _of_folder(folder: Path, model: str | None, option: str) -> Source:
    """Without a `model`, the audit's headline."""
    studies = [
        s for s in (folder, folder / "audit", folder / "nusd") if (s / "recordings.tsv").exists()
    ]
    found: dict[str, tuple[Path, pd.DataFrame]] = {}
    for study in studies:
        if (study / "headline.tsv").exists():
            found[HEADLINE] = study, read_table(study / "headline.tsv", text=True)
        if (study / "cross_validation.tsv").exists():
            cells = read_table(study / "cross_validation.tsv", text=True)
            for keys, rows in cells.groupby(["feature", "layer", "classifier"], sort=False):
                found["/".join(keys)] = study, rows
        if (study / "models.tsv").exists():
            for name, rows in read_table(study / "models.tsv", text=True).groupby("feature"):
                found[str(name)] = study, rows
        for file in sorted(study.glob("predictions/*/*/selected.tsv")):
            rows = read_table(file, text=True).dropna(subset="truth")
            if not (rows["set"] == "test").any():  # the selected epoch flatters the dev set
                rows = read_table(file.with_stem("last"), text=True).dropna(subset="truth")
            found["/".join(file.parts[-3:-1])] = study, rows
    found = {name: each for name, each in found.items() if _is_current(each[0], name)}
    if not found:
        raise InputError(f"{folder}: it holds no finished predictions; run the workflow first.")
    model = _chosen(folder, model or (HEADLINE if HEADLINE in found else None), list(found), option)
    study, rows = found[model]
    if "skipped" in rows:
        raise InputError(f"{folder}: it has no predictions, since {rows['skipped'].iloc[0]}.")
    own = rows.filter(
        ["recording", "speaker", "truth", "predicted", "score", "repeat", "fold", "set", TASK]
    )
    recordings = read_table(study / "recordings.tsv", text=True).rename(columns=column_name)
    attributes = recordings.set_index("recording").drop(
        columns=[*own, "split", "set", "fold", "repeat"], errors="ignore"
    )
    # Before the manifest's columns join it: a split that they name is not the run's.
    tested = _tested(Source(folder, own.fillna("")))
    table = tested.table.join(attributes, on="recording").fillna("")
    risks = rows.filter(["risk", "risk_prevalence"]).astype(float)
    notes = [f"the rows are the run's `{model}`"]
    if "set" in rows:
        notes.append(
            "NUSD's votes are not calibrated here, and picking this setting is not allowed for"
        )
    flow = study / "tables" / "flow.tsv"
    synthetic = flow.exists() and "data" in read_table(flow)
    scored = is_score(rows["truth"].astype(float))
    return Source(
        folder, table, notes + tested.notes, risks, synthetic, [], study, TASK in rows, scored
    )


def _sets(cells: pd.Series) -> pd.Series:
    """`train`, `dev` or `test` wherever a cell says so."""
    names = SPLITS
    if flag := SET_FLAG.fullmatch(str(cells.name)):
        sides = ("train", "test") if flag[2] == "test" else ("test", "train")
        names = {word: sides[value] for word, value in {**LABELS, "0": 0, "1": 1}.items()}
    words = cells.unique() if flag else cells[cells.str.contains("(?i)train|test|dev|val")].unique()
    return cells.map({text: names.get(re.sub(SET_ENDING, "", spelling(text))) for text in words})


def _tested(source: Source) -> Source:
    """Without the rows that any column marks as having trained or tuned the model."""
    for name in source.table:
        table = source.table
        sets = _sets(table[name])
        marks = set(sets) & set(SPLITS.values())
        if len(marks) < (1 if name in ("set", "split") or SET_FLAG.fullmatch(name) else 2):
            continue
        if marks == {"train"}:
            raise InputError(
                f"{source.place}: `{name}` marks no row as test; keep only the rows that the model "
                "was not trained on, and remove that column."
            )
        kept = sets == ("test" if "test" in marks else "dev")
        if not kept.all():
            spelled = table[name][kept].iloc[0]
            others = ", ".join(map(repr, table[name][~kept].unique()[:5]))
            notes = [f"only the rows whose `{name}` is {spelled} count, and not {others}"]
            if "speaker" in table:
                people = table.filter(["speaker", "repeat", "fold"])
                both = people[kept].merge(people[sets == "train"].drop_duplicates())["speaker"]
                if len(both):
                    notes.append(f"{both.nunique()} tested speakers also trained the model")
            source = replace(source, table=table[kept], notes=[*source.notes, *notes])
    return source
