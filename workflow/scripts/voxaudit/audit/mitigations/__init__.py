"""Cures for a subgroup gap. Each module has `mitigate(fit, training, unseen, groups)`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.pipeline import Pipeline

from voxaudit.audit.fitting import Training

Fit = Callable[[Training], Pipeline]
ScoresAndDecisions = tuple[np.ndarray, np.ndarray]
MISSING = -1


class Groups(NamedTuple):
    """Each row's group as a number, or `MISSING`."""

    training: np.ndarray
    unseen: np.ndarray  # all `MISSING`, unless the method needs the attribute
