"""Linear erasure of the attribute from the features: LEACE (Belrose et al., 2023).

It suits features that are offset for one group. As far as that offset looks like the condition,
or the groups differ in their share of patients, it erases the condition too.
"""

from dataclasses import replace

import numpy as np
import torch
from concept_erasure import LeaceEraser
from sklearn.preprocessing import StandardScaler

from voxaudit.audit.fitting import Training, scores_and_decisions
from voxaudit.audit.mitigations import MISSING, Fit, Groups, ScoresAndDecisions


def mitigate(
    fit: Fit, training: Training, unseen: np.ndarray, groups: Groups
) -> ScoresAndDecisions:
    erased, unseen = erase(training.features, groups.training, unseen)
    return scores_and_decisions(fit(replace(training, features=erased)), unseen)


def erase(seen: np.ndarray, groups: np.ndarray, unseen: np.ndarray) -> list[np.ndarray]:
    """Both sides, under the least change that gives every group in `seen` the same mean."""
    known = groups != MISSING
    if len(np.unique(groups[known])) < 2:
        return [seen, unseen]
    # The eraser shrinks its covariance towards a sphere, so the columns must share a scale.
    scaler = StandardScaler().fit(seen.astype(float))
    sides = [torch.from_numpy(scaler.transform(side.astype(float))) for side in (seen, unseen)]
    membership = torch.from_numpy(groups[known, None] == np.unique(groups[known])).double()
    eraser = LeaceEraser.fit(sides[0][known], membership, svd_tol=1e-6)
    return [eraser(side).numpy().astype(seen.dtype) for side in sides]
