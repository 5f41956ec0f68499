"""What is left of the tables on how the rates recover at another site."""

import numpy as np
import pandas as pd

from voxaudit.publish.people import SITE, People


def coarse_recovery(people: People, table: pd.DataFrame) -> pd.DataFrame:
    """A mean over draws counts nobody. But the ends of two spreads could differ by one person, so
    they are rounded outwards, to whole groups of the smallest size that may be shown."""
    counts = table["n"].astype(float)
    step = people.min_speakers / counts
    low = (np.floor(table["low"] / step) * step).round(2)
    high = (np.ceil(table["high"] / step) * step).clip(upper=1).round(2)
    return table.assign(low=low, high=high)[~(counts < people.min_speakers)]


def site_recovery(people: People, table: pd.DataFrame) -> pd.DataFrame:
    shown = [people.shows(SITE, [row.left_out], row.metric) for row in table.itertuples()]
    return coarse_recovery(people, table[shown])
