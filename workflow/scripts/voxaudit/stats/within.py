"""Does a model follow a person's score over time, or only tell people apart?"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from voxaudit.stats.agreement import (
    CORRELATION,
    PLAIN,
    SIZE,
    Scores,
    jackknifed,
    measured,
    pearson,
)
from voxaudit.stats.intervals import ALPHA
from voxaudit.stats.verdicts import MIN_TO_TELL, MIN_TO_TEST

COLUMNS = ["metric", "value", "low", "high", "n", "verdict"]
FOLLOWS, NOT_SHOWN, TOO_FEW = "follows change", "not shown to follow change", "too few to tell"
# Two estimates of an unchanged person differ by less than this many SDs of one, 95% of the time.
REACH = ndtri(1 - ALPHA / 2) * np.sqrt(2)


def change_table(frame: pd.DataFrame) -> pd.DataFrame:
    """No rows, unless five speakers have several rows in a repeat.

    `frame` is as for `agreement_table`, with any `repeat`, `task` and `visit`. Only one task's rows
    are compared, and only of a speaker with several visits. Its metrics are:

    - `between`: the correlation of the speakers' mean estimates with their mean true scores.
    - `within`: the same for their rows' departures from those means (Bland and Altman, 1995).
    - `slope`: how far the estimate moves when a speaker's score moves by one.
    - `noise`: the SD of a speaker's estimates about that slope.
    - `smallest_shift`: the least change in the estimate that stands out from the noise.
    - `smallest_change`: the true change that gives such a shift, if the model follows change.
    """
    data = Scores.from_frame(frame)
    rows = pd.DataFrame({"truth": data.truth, "predicted": data.predicted})
    # One fit scores all of a speaker's rows in a repeat, so fits that differ add no change.
    keys = [data.speaker, *frame.filter(["repeat", "task"]).astype(str).to_numpy().T]
    fits, visit = rows.groupby(keys, dropna=False), frame.get("visit", pd.Series(rows.index))
    again = (visit.groupby(keys, dropna=False).transform("nunique") > 1).to_numpy()
    count, moves = fits["truth"].transform("size").to_numpy(), rows - fits.transform("mean")
    changed = again & (fits["truth"].transform("nunique") > 1).to_numpy()
    moved = Scores(
        data.speaker, moves["truth"].to_numpy() * changed, moves["predicted"].to_numpy(), False
    )
    repeated, changing = moved.rows(again), moved.rows(changed)
    if repeated.speakers < MIN_TO_TEST:
        return pd.DataFrame(columns=COLUMNS)

    means = rows.groupby(data.speaker).mean().to_numpy().T
    people = Scores(np.arange(data.speakers), means[0], means[1], data.cross_validated)
    found: dict[str, dict[str, Any]] = {"between": measured(people, "r") | {"n": data.speakers}}
    found["within"] = {"n": changing.speakers, "verdict": TOO_FEW}
    weights, left = repeated.weights, repeated.predicted
    if changing.speakers >= MIN_TO_TEST:
        each = pearson(changing.truth, changing.predicted, changing.weights)
        found["within"] |= (within := jackknifed(each, CORRELATION, data.cross_validated))
        if changing.speakers >= MIN_TO_TELL:
            found["within"]["verdict"] = FOLLOWS if within["low"] > 0 else NOT_SHOWN
        slopes = weights @ (repeated.truth * left) / (weights @ repeated.truth**2)
        found["slope"] = jackknifed(slopes, PLAIN, data.cross_validated) | {"n": changing.speakers}
        left = left - slopes[:, None] * repeated.truth
    # A speaker's own mean has taken up one of their rows.
    noise = np.sqrt((weights * left**2).sum(axis=1) / (weights @ (1 - 1 / count[again])))
    sizes = {"noise": noise, "smallest_shift": REACH * noise}
    if found["within"]["verdict"] == FOLLOWS:
        sizes["smallest_change"] = REACH * noise / slopes
    for name, values in sizes.items():
        found[name] = jackknifed(values, SIZE, data.cross_validated) | {"n": repeated.speakers}
    return pd.DataFrame([{"metric": name, **row} for name, row in found.items()], columns=COLUMNS)
