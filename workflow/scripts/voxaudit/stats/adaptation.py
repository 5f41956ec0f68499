"""Fitting a model's threshold and calibration to a new site, and how well that does on others."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from voxaudit.stats.predictions import binary_column, column, speaker_codes
from voxaudit.stats.risk import EDGE, Scale, fit_scale, speaker_shares, specific_cut

# A calibration needs this many people of each class.
FEWEST_TO_CALIBRATE = 10
# The cut lies this share of the way to the next control, so that it is nobody's own score.
PAST = 0.25
SIZES, DRAWS, FEWEST_TESTED = (10, 20, 40, 80), 200, 10
SPREAD = (0.05, 0.95)
CONTROLS, MIX = "controls", "half patients"
NO_SITE = f"no site has enough controls to set a threshold and leave {FEWEST_TESTED} to test it"
RATES = {"sensitivity": 1, "specificity": 0}


class TooFewControls(ValueError):
    def __init__(self, controls: int, specificity: float) -> None:
        super().__init__(
            f"a specificity of {100 * specificity:g}% needs at least "
            f"{controls_needed(specificity)} controls"
        )
        self.controls = controls


@dataclass(frozen=True)
class Site:
    """`cut` gives the promised specificity. A `scale` of risks takes local patients too."""

    cut: float
    scale: Scale | None

    @property
    def threshold(self) -> float:
        """The margin above which `predicted` is 1. Controls alone cannot place the best UAR."""
        if not (scale := self.scale):
            return self.cut
        return float((logit(scale.prevalence) - scale.intercept) / scale.slope)

    def columns(self, margins: np.ndarray) -> dict[str, np.ndarray]:
        unknown = np.full(len(margins), np.nan)
        return {
            "predicted": 1 * (margins > self.threshold),
            "risk": self.scale.risk(margins) if self.scale else unknown,
            "risk_prevalence": np.full_like(
                unknown, self.scale.prevalence if self.scale else np.nan
            ),
            "flagged": 1 * (margins > self.cut),
        }


def from_log_odds(margin: float) -> float:
    """The inverse of `risk.log_odds`."""
    return float((expit(margin) - EDGE) / (1 - 2 * EDGE))


def controls_needed(specificity: float) -> int:
    """A new control lies above the highest of n others with a chance of 1 / (n + 1)."""
    return max(2, math.ceil(specificity / (1 - specificity) - 1e-9))


def fit_site(
    margins: np.ndarray, truth: np.ndarray, speakers: np.ndarray, specificity: float
) -> Site:
    """`margins` are the local recordings' scores on an open scale. A person counts once."""
    controls, patients = (len(np.unique(speakers[truth == label])) for label in (0, 1))
    if controls < controls_needed(specificity):
        raise TooFewControls(controls, specificity)
    edge, own = specific_cut(margins, truth, speakers, specificity), margins[truth == 0]
    beside = own[own > edge] if (own > edge).any() else own[own < edge]
    gap = np.abs(beside - edge).min() if len(beside) else 1e-3
    calibrated = min(controls, patients) >= FEWEST_TO_CALIBRATE
    scale = fit_scale(margins, truth, speakers) if calibrated else None
    return Site(float(edge + PAST * gap), scale)


def recovery_table(frame: pd.DataFrame, specificity: float) -> pd.DataFrame:
    """One site's rates after `fit_site` on some of its people, always measured on the others.

    Local controls are judged by `flagged`, and a mix by `predicted`. With 0 `people`, those are
    the frame's own. `value` is the mean over random draws, and nine in ten of them lie from `low`
    to `high`. `n` is the fewest people on whom a draw was measured.
    """
    truth, speakers = 1 * binary_column(frame, "truth"), speaker_codes(frame)
    margins = _open_scale(column(frame, "score").to_numpy(dtype=float))
    rows: list[dict[str, Any]] = []
    for local, decision in ((CONTROLS, "flagged"), (MIX, "predicted")):
        for people in (0, *SIZES):
            keys = {"local": local, "people": people}
            wanted = (people, 0) if local == CONTROLS else (people // 2, people // 2)
            if not people:
                tested = [(binary_column(frame, decision), np.ones(len(truth), bool))]
            elif reason := _why_not(truth, speakers, wanted, specificity):
                rows += [keys | {"metric": metric, "not_tested": reason} for metric in RATES]
                continue
            else:
                tested = [
                    (site.columns(margins)[decision], others)
                    for site, others in _draws(margins, truth, speakers, wanted, specificity)
                ]
            rows += [keys | rates for rates in _rates(tested, truth, speakers)]
    names = ["local", "people", "metric", "value", "low", "high", "n", "not_tested"]
    return pd.DataFrame(rows, columns=names).assign(aimed_specificity=specificity)


def _open_scale(scores: np.ndarray) -> np.ndarray:
    probabilities = ((scores >= 0) & (scores <= 1)).all()
    return logit(scores.clip(1e-16, 1 - 1e-16)) if probabilities else scores


def _why_not(
    truth: np.ndarray, speakers: np.ndarray, wanted: tuple[int, int], specificity: float
) -> str | None:
    controls, patients = (len(_pool(truth, speakers, label)) for label in (0, 1))
    if wanted[0] < controls_needed(specificity):
        return "too few controls for this specificity"
    if 0 < wanted[1] < FEWEST_TO_CALIBRATE:
        return "too few of each class for a calibration"
    if controls < wanted[0] + FEWEST_TESTED:
        return "the site has too few controls"
    if wanted[1] and patients < wanted[1] + FEWEST_TESTED:
        return "the site has too few patients"
    return None


def _pool(truth: np.ndarray, speakers: np.ndarray, label: int) -> np.ndarray:
    """Those who can be drawn: whoever was in both classes is only ever tested."""
    return np.setdiff1d(speakers[truth == label], speakers[truth != label])


def _draws(
    margins: np.ndarray,
    truth: np.ndarray,
    speakers: np.ndarray,
    wanted: tuple[int, int],
    specificity: float,
) -> Iterator[tuple[Site, np.ndarray]]:
    """Each draw's fit, and the rows of everyone else."""
    rng, pools = np.random.default_rng(0), [_pool(truth, speakers, label) for label in (0, 1)]
    for _ in range(DRAWS):
        drawn = [rng.permutation(pool)[:count] for pool, count in zip(pools, wanted, strict=True)]
        own = np.isin(speakers, np.concatenate(drawn))
        yield fit_site(margins[own], truth[own], speakers[own], specificity), ~own


def _rates(
    tested: list[tuple[np.ndarray, np.ndarray]], truth: np.ndarray, speakers: np.ndarray
) -> Iterator[dict[str, Any]]:
    shares = speaker_shares(speakers, truth)
    decisions, others = map(np.array, zip(*tested, strict=True))
    for metric, label in RATES.items():
        weights = shares * others * (truth == label)
        people = weights.sum(axis=1)
        if (fewest := round(people.min())) < FEWEST_TESTED:
            lacking = "patients" if label else "controls"
            yield {"metric": metric, "not_tested": f"the site has too few {lacking}"}
            continue
        rates = (weights * (decisions == label)).sum(axis=1) / people
        low, high = np.quantile(rates, SPREAD) if len(rates) > 1 else (np.nan, np.nan)
        yield {"metric": metric, "value": rates.mean(), "low": low, "high": high, "n": fewest}
