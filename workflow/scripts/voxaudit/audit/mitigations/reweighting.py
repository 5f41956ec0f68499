"""Reweighting: every combination of group and class weighs the same in fitting and tuning.

It suits a model that has learned a group's base rate, or has neglected a small group.
"""

from dataclasses import replace

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from voxaudit.audit.fitting import Training, scores_and_decisions
from voxaudit.audit.mitigations import MISSING, Fit, Groups, ScoresAndDecisions


def mitigate(
    fit: Fit, training: Training, unseen: np.ndarray, groups: Groups
) -> ScoresAndDecisions:
    # Rows without the attribute keep the mean weight: as a group, a few could outweigh the rest.
    weights, known = np.ones(len(training.labels)), groups.training != MISSING
    if known.any():
        cells = 2 * groups.training[known] + training.labels[known]
        weights[known] = compute_sample_weight("balanced", cells)
    return scores_and_decisions(fit(replace(training, weights=weights)), unseen)
