"""One model's test rows, from a user's table or from a results folder."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from voxaudit.corpora.manifest import SPLITS
from voxaudit.corpora.roles import PLACES
from voxaudit.errors import InputError
from voxaudit.tables import people, read_table
from voxaudit.tables.groups import as_groups
from voxaudit.tables.people import Doubt
from voxaudit.tables.users import MISSING, column_name, place_of, read_user_table

MODEL_COLUMNS = re.compile(r"(model|classifier)([ _]?(name|id))?|feature|layer|setting|epoch|seed")
# One procedure can have another value of these in each fold.
BY_FOLD = {"seed", "epoch"}
SET_ENDING = r"[ _-]?(set|data|split)$"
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

    @property
    def place(self) -> str:
        return place_of(self.table, self.path)


def read_source(path: Path, model: str | None = None, option: str = "--model") -> Source:
    """`option` is how the user names the `model`."""
    if path.is_dir():
        return _of_folder(path, model, option)
    return one_models_tests(table_source(path), model, option)


def table_source(path: Path) -> Source:
    """All of a table's rows. An age such as `65+` is made empty, unless most are no numbers."""
    table, doubts = read_user_table(path, ["truth", "predicted"]), list[Doubt]()
    if "age" in table:
        known = table["age"].map(people.parse_age).notna()
        if 2 * known.sum() > (~table["age"].str.lower().isin(MISSING)).sum():
            doubts += people.age_doubts(table["age"])
            table["age"] = table["age"].where(known, "")
    for name in table.columns.intersection(["gender", "sex"]):
        doubts += people.gender_doubts(table[name])
    for name in filter(PLACES.fullmatch, table):
        doubts += people.site_doubts(as_groups(table[name]))
    if "speaker" in table:
        doubts += people.speaker_doubts(table["speaker"])
    return Source(path, table, doubts=doubts)


def one_models_tests(source: Source, model: str | None = None, option: str = "--model") -> Source:
    source = _of_one_model(_tested(source), model, option)
    identity = source.table.filter(["speaker", "recording", "repeat"])
    if "recording" in identity and (twice := identity.duplicated()).any():
        raise InputError(
            f"{source.place}, row {twice.idxmax()}: its recording is predicted twice; tell the "
            "rows apart with a `model` or a `repeat` column."
        )
    return source


def _of_one_model(source: Source, model: str | None, option: str) -> Source:
    table = source.table
    named = [name for name in table if MODEL_COLUMNS.fullmatch(name)]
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
    if not found:
        raise InputError(f"{folder}: it holds no finished predictions; run the workflow first.")
    model = _chosen(folder, model or (HEADLINE if HEADLINE in found else None), list(found), option)
    study, rows = found[model]
    if "skipped" in rows:
        raise InputError(f"{folder}: it has no predictions, since {rows['skipped'].iloc[0]}.")
    own = rows.filter(
        ["recording", "speaker", "truth", "predicted", "score", "repeat", "fold", "set"]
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
    return Source(folder, table, notes + tested.notes, risks, synthetic, study=study)


def _tested(source: Source) -> Source:
    """Without the rows that any column marks as having trained or tuned the model."""
    for name in source.table:
        table = source.table
        sets = table[name].str.lower().str.replace(SET_ENDING, "", regex=True).replace(SPLITS)
        marks = set(sets) & set(SPLITS.values())
        if len(marks) < (1 if name in ("set", "split") else 2):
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
