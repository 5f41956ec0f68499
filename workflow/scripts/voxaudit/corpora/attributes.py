"""The attributes by which subgroups are compared, and those that a speaker shares with others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from voxaudit.corpora.recordings import labels
from voxaudit.corpora.roles import PLACES, site_column
from voxaudit.errors import InputError, nearest
from voxaudit.stats.groups import INTERSECTION
from voxaudit.tables.groups import as_groups
from voxaudit.tables.users import column_name

DEFAULT_ATTRIBUTES = ("gender", "age_group", "depression", "site")
RESERVED = ("recording", "speaker", "truth", "score", "predicted", "repeat", "fold")
MAX_GROUPS = 12
ONE_GROUP, LACKED = "everyone is in one group", "the corpus lacks it"


def age_groups(ages: pd.Series, cutoff: int) -> pd.Series:
    names = [f"{cutoff} or under", f"over {cutoff}"]
    return pd.cut(np.floor(ages), [-np.inf, cutoff, np.inf], labels=names)


def attribute_table(
    recordings: pd.DataFrame, names: Sequence[str], label: str, age_cutoff: int
) -> tuple[pd.DataFrame, dict[str, str]]:
    """A categorical column for each usable attribute, and why each other one is skipped.

    Categories are ordered so that the first is the paper's group A: the younger, the male and
    the non-depressed. `a*b` names the intersection of two attributes.
    """
    columns, skipped = {}, {}
    for name in names:
        parts = [name] if column_name(name) in recordings else name.split(INTERSECTION)
        parts = [column_name(part) for part in parts]
        if column_name(label) in parts:
            skipped[name] = "it is the label itself"
            continue
        groups = _intersect([_groups(recordings, part, age_cutoff) for part in parts])
        count = groups.nunique()
        if count > MAX_GROUPS and name == "site":  # a default, so nobody asked for it
            skipped[name] = f"there are over {MAX_GROUPS}; the table `sites` gives each one's AUC"
            continue
        if count > MAX_GROUPS:
            raise InputError(
                f"config: subgroups: `{name}` has {count} different values; "
                f"give the manifest a column that bins them into {MAX_GROUPS} or fewer."
            )
        if count < 2:
            skipped[name] = ONE_GROUP if count else LACKED
        else:
            columns[name] = groups.cat.remove_unused_categories()
    return pd.DataFrame(columns, index=recordings.index), skipped


def _groups(recordings: pd.DataFrame, name: str, age_cutoff: int) -> pd.Series:
    if name in RESERVED:
        raise InputError(f"config: subgroups: `{name}` cannot be one; rename that column.")
    if name == "age_group" and name not in recordings:
        return age_groups(recordings["age"], age_cutoff)
    if name == "site" and name not in recordings:
        name = site_column(list(recordings)) or name
    if name not in recordings and name not in DEFAULT_ATTRIBUTES:
        hint = nearest(name, [*recordings, "age_group"])
        raise InputError(
            f"config: subgroups: the corpus has no column `{name}`; did you mean `{hint}`?"
        )
    groups = as_groups(recordings.reindex(columns=[name])[name].astype("str"))
    present = sorted(groups.cat.categories, key=lambda value: value != "male")
    groups = groups.cat.reorder_categories(present)
    if name == "depression" and set(present) <= {"0", "1"}:
        return groups.cat.rename_categories({"0": "not depressed", "1": "depressed"})
    return groups


def _intersect(parts: list[pd.Series]) -> pd.Series:
    groups = parts[0]
    for other in parts[1:]:
        order = [f"{a}, {b}" for a in groups.cat.categories for b in other.cat.categories]
        joined = groups.astype("str") + ", " + other.astype("str")
        groups = joined.astype(pd.CategoricalDtype(list(dict.fromkeys(order))))
    return groups


def traits(recordings: pd.DataFrame, label: str | None) -> pd.DataFrame:
    """By recording: `gender`, `truth`, and `site_NAME` for any site, device or batch.

    A device that most speakers have to themselves is left out: to hear it is to name its owner.
    """
    table, speakers = recordings[["gender"]], recordings["speaker"]
    if label is not None:
        table = table.assign(truth=labels(recordings, label))
    for name in filter(PLACES.fullmatch, recordings):
        places = as_groups(recordings[name].astype("str"))
        sharing = speakers.groupby(places, observed=True).nunique()
        if 2 * (sharing == 1).sum() <= sharing.sum():
            table = table.assign(**{f"site_{name}": places})
    return table
