"""Gender inference from one piece of audio, for speakers whom the attacker has never heard."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voxaudit.errors import Skipped
from voxaudit.privacy.outcome import DEPENDENCE, Outcome

FOLDS = 5


def gender_inference(embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """The UAR of a logistic regression, cross-validated over speakers."""
    known = pieces["gender"].isin(["female", "male"]).to_numpy()
    speaker, _ = pd.factorize(pieces["speaker"][known])
    male = (pieces["gender"][known] == "male").to_numpy(int)
    vectors = embeddings[known]
    gender_of = male[np.unique(speaker, return_index=True)[1]]
    sizes = np.bincount(gender_of, minlength=2)
    if sizes.min() < FOLDS:
        raise Skipped(
            f"needs {FOLDS} female and {FOLDS} male speakers, "
            f"and there are {sizes[0]} and {sizes[1]}"
        )

    correct = np.empty(len(male))
    for _, held_out in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(
        gender_of, gender_of
    ):
        test = np.isin(speaker, held_out)
        model = make_pipeline(
            StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000)
        )
        model.fit(vectors[~test], male[~test])
        correct[test] = model.predict(vectors[test]) == male[test]

    accuracy = np.bincount(speaker, weights=correct) / np.bincount(speaker)
    recalls = np.bincount(gender_of, weights=accuracy) / sizes
    # Scores whose mean is the UAR, and whose spread gives its standard error.
    leverage = DEPENDENCE * len(accuracy) / (2 * sizes[gender_of])
    return Outcome(recalls.mean() + leverage * (accuracy - recalls[gender_of]), 0.5, len(male))
