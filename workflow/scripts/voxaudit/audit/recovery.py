"""The headline's rates at each other site, once a few local people have set its threshold."""

from collections.abc import Mapping

import pandas as pd

from voxaudit.audit.hold_out import LEFT_OUT
from voxaudit.errors import Skipped
from voxaudit.stats.adaptation import NO_SITE, recovery_table
from voxaudit.tables.results import read_unless_skipped, stack


def external_recovery(headlines: Mapping[str, str], specificity: float) -> pd.DataFrame:
    """`headlines` has each corpus's file of predictions."""
    tested = {n: rows for n, f in headlines.items() if (rows := read_unless_skipped(f)) is not None}
    if not tested:
        raise Skipped("no external corpus was tested")
    return _by_site("corpus", tested, specificity)


def hold_out_recovery(headline: pd.DataFrame, specificity: float) -> pd.DataFrame:
    return _by_site(LEFT_OUT, dict([*headline.groupby(LEFT_OUT)]), specificity)


def _by_site(key: str, sites: Mapping[str, pd.DataFrame], specificity: float) -> pd.DataFrame:
    parts = [({key: name}, recovery_table(rows, specificity)) for name, rows in sites.items()]
    table = stack(parts).astype({"n": "Int64"})
    if table["value"][table["people"] > 0].isna().all():
        raise Skipped(NO_SITE)
    return table
