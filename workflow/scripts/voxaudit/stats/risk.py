"""Turning a model's scores into risks and decisions, by what other speakers scored."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

# In log-odds for each SD of the score. It keeps the model's ranking, where a chance slope below
# zero would turn it round.
LEAST_SLOPE = 0.01
EDGE = 0.001
# Rounding, or a sum of rounded probabilities, can leave a risk this far outside 0 to 1.
SLACK = 0.001
# A float32 holds 0.9 as 0.89999998. To this many decimals, it is equal to a threshold of 0.9.
DECIMALS = 6


@dataclass(frozen=True)
class Scale:
    """Platt's logistic curve. Its risks are for a population with the `prevalence` of its fit."""

    slope: float
    intercept: float
    prevalence: float

    def risk(self, scores: np.ndarray) -> np.ndarray:
        return expit(self.slope * scores + self.intercept)

    def log_ratio(self, scores: np.ndarray) -> np.ndarray:
        """The log of how much likelier a score is for a patient than for a control."""
        return self.slope * scores + self.intercept - logit(self.prevalence)

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """UAR is highest where a risk above the prevalence counts as positive."""
        return (self.log_ratio(scores) > 0).astype(int)


def fit_scale(scores: np.ndarray, truth: np.ndarray, speakers: np.ndarray) -> Scale:
    """`scores` are from a model that had not seen these speakers. Each speaker weighs the same."""
    weight = speaker_shares(speakers, truth)
    prevalence = float(np.average(truth, weights=weight))
    centre, spread = np.average(scores, weights=weight), scores.std() or 1.0
    # A mild penalty keeps the curve finite where the scores separate the classes.
    model = LogisticRegression(C=4.0).fit(((scores - centre) / spread)[:, None], truth, weight)
    slope, intercept = model.coef_.item(), model.intercept_.item()
    if slope < LEAST_SLOPE:
        slope, intercept = LEAST_SLOPE, logit(prevalence)
    return Scale(slope / spread, float(intercept - slope * centre / spread), prevalence)


def risk_columns(
    scores: np.ndarray,
    known: tuple[np.ndarray, np.ndarray, np.ndarray],
    specificity: float,
) -> dict[str, np.ndarray | float]:
    """What `stats.clinical` asks of new `scores`. `known` is others' scores, labels and IDs."""
    return scale_columns(scores, fit_scale(*known), specific_cut(*known, specificity))


def scale_columns(scores: np.ndarray, scale: Scale, cut: float) -> dict[str, np.ndarray | float]:
    flagged = scores > cut
    return {"risk": scale.risk(scores), "risk_prevalence": scale.prevalence, "flagged": 1 * flagged}


def specific_cut(
    scores: np.ndarray, truth: np.ndarray, speakers: np.ndarray, specificity: float
) -> float:
    """The score that this share of new controls should not exceed.

    A new control falls below the k-th of n others with a chance of k / (n + 1).
    """
    controls, weight = scores[truth == 0], speaker_shares(speakers, truth)[truth == 0]
    # Where the level falls on a control exactly, rounding must not pass on to the next one.
    level = min(1.0, specificity * (weight.sum() + 1) / weight.sum()) * (1 - 1e-9)
    return float(np.quantile(controls, level, weights=weight, method="inverted_cdf"))


def as_risks(values: np.ndarray) -> np.ndarray | None:
    """The values, if they lie from 0 to 1 but for rounding."""
    return values.clip(0, 1) if ((values >= -SLACK) & (values <= 1 + SLACK)).all() else None


def log_odds(probabilities: np.ndarray) -> np.ndarray:
    """A forest or a vote can give exactly 0 or 1, so the range is drawn in a little."""
    return logit(EDGE + (1 - 2 * EDGE) * np.asarray(probabilities, dtype=float))


def speaker_shares(speakers: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each row's share of its speaker's rows of that class."""
    cell = 2 * np.unique(speakers, return_inverse=True)[1] + truth
    return 1 / np.bincount(cell)[cell]
