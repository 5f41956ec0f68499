"""The columns to adjust for, those to try, and the severity, as numbers or as categories.

A column of numbers with more than six values is a number, and so is one of dates. Any other is a
category, of up to 100 values. Places, devices and columns whose last word is `id` or `code` are
always categories. Beyond age, gender and the places, a usual confound counts only if nine in ten of
each class have a value and it is no ID. Naming `confounds` replaces the defaults, which are then
tried like any other column.
"""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
import pandas as pd

from voxaudit.corpora import roles
from voxaudit.corpora.attributes import age_groups
from voxaudit.errors import InputError, nearest
from voxaudit.stats.adjusted import ALL, RECORDING
from voxaudit.stats.folds import is_score
from voxaudit.stats.groups import MAX_GROUPS
from voxaudit.stats.verdicts import MIN_TO_TEST
from voxaudit.tables.columns import MODEL_FLAGS, PREDICTIONS
from voxaudit.tables.groups import as_groups
from voxaudit.tables.users import MISSING, column_name, parse_number

# Numbers with no more values than this are codes or grades, and each is a category.
MAX_CODES = 6
# A usual confound that fewer of a class have is only tried, so that it leaves nobody out.
MIN_KNOWN = 0.9
RESTATING = 0.95  # a rank correlation with a score
NAMED_SYMPTOM, RESTATES = "it is named as a symptom", "it restates the label"
ONE_CLASS, TOO_MANY = "only one class has it", "it has too many different values"


class Others(NamedTuple):
    """The columns that are no confounds."""

    tried: pd.DataFrame  # by recording
    not_tried: dict[str, str]  # why, by column


def confound_values(
    recordings: pd.DataFrame,
    names: Sequence[str] | None,
    label: str,
    age_cutoff: int = 65,
    key: str = "config: confounds",
    symptoms: Sequence[str] = (),
) -> pd.DataFrame:
    """By recording. Without `names`: the usual confounds, less any that are named as `symptoms`.

    A column with one value for everyone confounds nothing, and is left out.
    """
    if names is None:
        names = [name for name in usual_confounds(recordings, label) if not _among(name, symptoms)]
    if "age_group" not in recordings:
        ages = age_groups(recordings["age"], age_cutoff).astype("str")
        recordings = recordings.assign(age_group=ages)
    columns = {column_name(n): named_column(recordings, n, label, key) for n in names}
    for name, values in columns.items():
        if isinstance(values.dtype, pd.CategoricalDtype) and values.nunique() > MAX_GROUPS:
            raise InputError(
                f"{key}: `{name}` has {values.nunique()} different values, and a confound can have "
                f"{MAX_GROUPS}; merge them, or name the confounds without it."
            )
    varied = {name: values for name, values in columns.items() if values.nunique() > 1}
    return pd.DataFrame(varied, index=recordings.index)


def usual_confounds(recordings: pd.DataFrame, label: str) -> list[str]:
    """Age, gender and places, then any other column whose name and values are a confound's."""
    columns = [name for name in recordings if name != column_name(label)]

    def filled(names: Iterable[str]) -> list[str]:
        return [name for name in names if name in columns and _values(recordings, name).count()]

    names = filled(["age", "gender", *["sex"] * int(recordings["gender"].isna().all())])
    families = [roles.SITES, roles.COLLECTIONS, roles.USUAL_CATEGORIES, roles.EDUCATION]
    families += [roles.TIMES] + [roles.AGES] * ("age" not in names)
    families += [roles.GENDERS] * {"gender", "sex"}.isdisjoint(names)
    names += filled(filter(roles.PLACES.fullmatch, columns))

    # A score has no classes, so everyone who has it is in one.
    classes = recordings[label]
    classes = classes.notna().where(classes.notna()) if classes.nunique() > 2 else classes

    def fits(name: str) -> bool:
        values = _values(recordings, name)
        known = values.notna().groupby(classes).mean().min()
        return known >= MIN_KNOWN and not _too_many(values, _speakers(recordings))

    usual = (n for n in columns if n not in names and any(f.fullmatch(n) for f in families))
    return [*names, *filter(fits, usual)]


def demographics(recordings: pd.DataFrame, label: str) -> pd.DataFrame:
    """Age and gender, under whatever names they have, and whether or not they are confounds."""
    usual = usual_confounds(recordings, label)
    names = [name for name in usual if roles.AGES.fullmatch(name) or roles.GENDERS.fullmatch(name)]
    table = pd.DataFrame({name: _values(recordings, name) for name in names}, recordings.index)
    return table.loc[:, table.nunique() > 1]


def site_values(recordings: pd.DataFrame, label: str) -> pd.Series | None:
    """Each recording's site, if the corpus has several."""
    name = roles.site_column([name for name in recordings if name != column_name(label)])
    sites = _values(recordings, name) if name else None
    return sites if sites is not None and 1 < sites.nunique() <= MAX_GROUPS else None


def other_values(
    recordings: pd.DataFrame,
    truth: pd.Series,
    confounds: Sequence[str],
    label: str,
    symptoms: Sequence[str] = (),
) -> Others:
    """Every other column that varies over the recordings that have a `truth`."""
    recordings, tried, not_tried = recordings.loc[truth.index], {}, {}
    ours = {*confounds, label, column_name(label), *PREDICTIONS, *MODEL_FLAGS, "path"}
    for name in recordings.columns.drop([*ours], errors="ignore"):
        values = _values(recordings, name)
        if values.nunique(dropna=False) < 2 or roles.OUTPUTS.fullmatch(name):
            continue
        by_name = (why for why, names in roles.SYMPTOMS.items() if names.fullmatch(name))
        why = NAMED_SYMPTOM if _among(name, symptoms) else next(by_name, None)
        common = _without_rare(values, _speakers(recordings))
        if why := why or _why_not_tried(values, common, truth):
            not_tried[name] = why
        else:
            tried[name] = common
    return Others(pd.DataFrame(tried, index=recordings.index), not_tried)


def _why_not_tried(values: pd.Series, common: pd.Series, truth: pd.Series) -> str | None:
    if not common.count() or (not _is_number(common) and common.nunique() > MAX_GROUPS):
        return TOO_MANY
    if truth[values.notna()].nunique() < 2:
        return ONE_CLASS
    if is_score(truth):
        return RESTATES if _restates_score(values, truth) else None
    if _is_number(values):
        ends = values.groupby(truth).agg(["min", "max"])
        return RESTATES if ends["max"].min() < ends["min"].max() else None
    return RESTATES if truth.groupby(values, observed=True).nunique().max() == 1 else None


def _restates_score(values: pd.Series, truth: pd.Series) -> bool:
    """A number that all but equals it, or levels that are bands of it."""
    if _is_number(values) and values.nunique() > 1:
        return bool(abs(values.rank().corr(truth[values.notna()].rank())) > RESTATING)
    ends = truth.groupby(values, observed=True).agg(["min", "max"]).sort_values("min").to_numpy()
    return len(ends) > 1 and bool((ends[1:, 0] > ends[:-1, 1]).all())


def _without_rare(values: pd.Series, speakers: pd.Series) -> pd.Series:
    """A level that few speakers have says nothing, and counts as missing."""
    if _is_number(values):
        return values
    sizes = speakers.groupby(values, observed=False).nunique()
    return values.cat.remove_categories(sizes.index[sizes < MIN_TO_TEST])


def _too_many(values: pd.Series, speakers: pd.Series) -> bool:
    return not _is_number(values) and values.nunique() > min(MAX_GROUPS, speakers.nunique() / 4)


def _speakers(recordings: pd.DataFrame) -> pd.Series:
    return recordings.get("speaker", recordings.index.to_series())


def _is_number(values: pd.Series) -> bool:
    return pd.api.types.is_float_dtype(values)


def _among(name: str, patterns: Sequence[str]) -> bool:
    return any(name == p or ("*" in p and fnmatchcase(name, p)) for p in map(column_name, patterns))


def named_column(recordings: pd.DataFrame, name: str, label: str, key: str) -> pd.Series:
    """`key` is where the user named it."""
    column = column_name(name)
    if column in (column_name(label), ALL, RECORDING, "speaker"):
        what = "is the label itself" if column == column_name(label) else "cannot be one"
        raise InputError(f"{key}: `{name}` {what}; name another column.")
    if column not in recordings:
        raise _unknown(name, recordings, key)
    if not (values := _values(recordings, column, key)).count():
        raise InputError(f"{key}: no recording has a `{name}`; fill it in, or leave it out.")
    return values


def _unknown(name: str, recordings: pd.DataFrame, key: str) -> InputError:
    hint = nearest(column_name(name), list(recordings))
    return InputError(f"{key}: there is no column `{name}`; did you mean `{hint}`?")


def _values(recordings: pd.DataFrame, name: str, key: str | None = None) -> pd.Series:
    """A word among numbers is refused under the `key` that named the column, or else missing."""
    cells = recordings[name]
    if _is_number(cells):
        return cells
    if not roles.is_code(name) and cells.nunique() > MAX_CODES:
        text = cells.astype("str")
        plain = pd.to_numeric(text, errors="coerce").astype(float)
        if np.isfinite(plain).sum() == text.count():
            return plain
        if 2 * (years := _as_years(text)).count() > text.count():
            return years
    groups, numbers, words = as_groups(cells.astype("str")), {}, []
    for text in groups.cat.categories:
        try:
            numbers[text] = parse_number(text)
        except ValueError:
            words.append(text)
    if roles.is_code(name) or len(words) > len(numbers):
        return groups
    if sum(text.lower() not in MISSING for text in numbers) <= MAX_CODES:
        missing = [] if words else [text for text in numbers if text.lower() in MISSING]
        return groups.cat.remove_categories(missing)
    if words and key:
        raise InputError(
            f"{key}: the column `{name}` holds numbers, and also {words[0]!r}; "
            "make that a number, or leave its cell empty."
        )
    return groups.astype("str").map(numbers).astype(float)


def _as_years(cells: pd.Series) -> pd.Series:
    """Dates as numbers. Only the year is taken from one like 01/02/2024, whose order is unsure."""
    first = cells.str.extract(r"^(\d{4})-(\d\d)-(\d\d)(?!\d)").astype(float)
    last = cells.str.extract(r"^\d\d?[./-]\d\d?[./-](\d{4})(?!\d)")[0].astype(float)
    return (first[0] + (first[1] - 1) / 12 + (first[2] - 1) / 365).fillna(last).rename(cells.name)


def check_symptoms(
    recordings: pd.DataFrame, symptoms: Sequence[str], confounds: Sequence[str] | None, key: str
) -> None:
    for name in symptoms:
        if not any(_among(column, [name]) for column in [*recordings, RECORDING]):
            raise _unknown(name, recordings, key)
        if "*" not in name and _among(column_name(name), confounds or []):
            raise InputError(f"{key}: `{name}` is named as a confound too; choose one.")


def check_named(recordings: pd.DataFrame, study: Mapping, label: str) -> None:
    """Refuse a study's `confounds`, `symptoms` and `severity` before any long work."""
    confounds, symptoms = study.get("confounds"), study.get("symptoms", [])
    check_symptoms(recordings, symptoms, confounds, "config: symptoms")
    confound_values(recordings, confounds, label, symptoms=symptoms)
    if study.get("severity"):
        named_column(recordings, study["severity"], label, "config: severity")
