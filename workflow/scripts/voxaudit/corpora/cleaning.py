"""What a manifest and a table of predictions share: the columns that describe people."""

from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from voxaudit.corpora.roles import PLACES
from voxaudit.corpora.values import held, matches
from voxaudit.errors import InputError
from voxaudit.stats.bands import MAX_BANDS
from voxaudit.tables import people
from voxaudit.tables.groups import as_groups
from voxaudit.tables.missing import without_codes
from voxaudit.tables.people import Doubt
from voxaudit.tables.users import MISSING, NUMBER

SEXES = ("female", "male")


def cleaned(
    table: pd.DataFrame, spared: Collection[str], key: Mapping[str, Any], place: str, dash: str = ""
) -> tuple[pd.DataFrame, list[Doubt]]:
    """Text in which every missing value is empty, but in the `spared` columns.

    `key` may give the values that mean `female` and `male`. `dash` comes before those two words
    where the user types them.
    """
    table, doubts = _with_genders(table, key, place, dash), list[Doubt]()
    if "age" in table:
        known = table["age"].map(people.parse_age).notna()
        filled = table["age"][~table["age"].str.lower().isin(MISSING)]
        if 2 * known.sum() > len(filled):
            doubts += people.age_doubts(table["age"])
            table["age"] = table["age"].where(known, "")
        elif 1 < filled.nunique() <= min(MAX_BANDS, len(filled) / 2) and "age_group" not in table:
            table["age_group"] = table["age"]  # such as `60-69`
    table, coded = without_codes(table, [name for name in table if name not in spared])
    doubts += coded
    for name in table.columns.intersection(["gender", "sex"])[:1]:
        doubts += people.gender_doubts(table[name], dash)
    if "speaker" in table:
        doubts += people.speaker_doubts(table["speaker"])
    for name in filter(PLACES.fullmatch, table):
        doubts += people.site_doubts(as_groups(table[name]))
    return table, doubts


def _with_genders(
    table: pd.DataFrame, key: Mapping[str, Any], place: str, dash: str
) -> pd.DataFrame:
    table, given = table.copy(), [sex for sex in SEXES if sex in key]
    if not given:
        return table
    if len(given) == 1:
        raise InputError(f"{place}: give both `{dash}female` and `{dash}male`, or neither.")
    name = "gender" if "gender" in table else "sex"
    if name not in table:
        raise InputError(f"{place}: it has no column `gender` or `sex` for `{dash}female`.")
    cells = table[name]
    women, men = (matches(cells, key[sex], sex)[0] for sex in SEXES)
    if (women & men).any() or not (women | men).any():
        raise InputError(
            f"{place}: `{dash}female` and `{dash}male` must name different values of `{name}`, "
            f"which holds {held(cells)}."
        )
    rest = without_codes(table, [name])[0][name]
    # A third code is a gender of its own, and is no longer a number with no key.
    named = cells.mask(rest.str.fullmatch(NUMBER.pattern), "code " + cells)
    table[name] = named.mask(women, "female").mask(men, "male")
    return table
