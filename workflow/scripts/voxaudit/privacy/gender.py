"""Gender inference from one piece of audio, for speakers whom the attacker has never heard."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from voxaudit.errors import Skipped
from voxaudit.privacy.enrolment import trait_strata
from voxaudit.privacy.outcome import DEPENDENCE, Outcome

FOLDS = 5


def gender_inference(embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """The UAR of a logistic regression, cross-validated over speakers.

    Women and men weigh the same within each label and site. Otherwise features that carry only the
    diagnosis would pass for gender wherever more of the patients are women.
    """
    weight = _weights(pieces)
    known = weight > 0
    speaker, _ = pd.factorize(pieces["speaker"][known])
    male = (pieces["gender"][known] == "male").to_numpy(int)
    vectors, weight = embeddings[known], weight[known]
    gender_of = male[np.unique(speaker, return_index=True)[1]]
    sizes = np.bincount(gender_of, minlength=2)
    if sizes.min() < FOLDS:
        raise Skipped(
            f"needs {FOLDS} female and {FOLDS} male speakers with a label and site in common, "
            f"and there are {sizes[0]} and {sizes[1]}"
        )

    correct = np.empty(len(male))
    for _, held_out in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(
        gender_of, gender_of
    ):
        test = np.isin(speaker, held_out)
        model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        # Each gender weighs half of the training pieces.
        totals = np.bincount(male[~test], weight[~test])
        balanced = weight[~test] * (~test).sum() / (2 * totals[male[~test]])
        model.fit(vectors[~test], male[~test], logisticregression__sample_weight=balanced)
        correct[test] = model.predict(vectors[test]) == male[test]

    totals = np.bincount(male, weight)
    mass, recalls = weight / totals[male], np.bincount(male, weight * correct) / totals
    # Scores whose mean is the UAR, and whose spread gives its standard error.
    pulls = np.bincount(speaker, mass * (correct - recalls[male])) / 2
    return Outcome(recalls.mean() + DEPENDENCE * len(pulls) * pulls, 0.5, len(male))


def _weights(pieces: pd.DataFrame) -> np.ndarray:
    """A piece's share of its speaker, times the other gender's share of its label and site."""
    known = pieces["gender"].isin(["female", "male"]).to_numpy()
    rows, weight = pieces[known], np.zeros(len(pieces))
    male = (rows["gender"] == "male").to_numpy()
    if "truth" in rows and len({*(rows["truth"] == male)[rows["truth"].notna()]}) == 1:
        rows = rows.drop(columns="truth")  # the label is the gender, so to detect it is the leak
    stratum, _ = trait_strata(rows.assign(gender=None))
    speaker, _ = pd.factorize(rows["speaker"])
    share = 1 / np.bincount(speaker)[speaker]
    men = np.bincount(stratum, share * male) / np.bincount(stratum, share)
    weight[known] = share * np.abs(male - men[stratum])
    return weight
