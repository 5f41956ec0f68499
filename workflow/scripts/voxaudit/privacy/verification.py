"""Speaker verification: is this piece from the same person as these, whom no fit has seen?"""

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from voxaudit.privacy.enrolment import UNKNOWN, split_pieces
from voxaudit.privacy.outcome import Outcome
from voxaudit.privacy.whitening import fit_whitening, speaker_means

FEWEST_SPEAKERS = 8
# Trials pair speakers within a fold only, so their number grows linearly with the cohort.
LARGEST_FOLD = 64


def verification(embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """The equal error rate of cosine scoring, against impostors of the speaker's own gender.

    The whitening is fitted on other speakers.
    """
    split = split_pieces(pieces, FEWEST_SPEAKERS)
    rows = np.concatenate([split.enrol, split.test])
    speakers = np.concatenate([split.enrol_speaker, split.test_speaker])
    scores, by_gender = np.empty(split.speakers), np.full(split.speakers, 0.5)
    for gender, members in split.groups().items():
        folds = max(min(2, len(members) // 2), -(-len(members) // LARGEST_FOLD))
        fold_of = np.random.default_rng(0).permutation(len(members)) % folds
        for fold in (members[fold_of == number] for number in range(folds)):
            others = ~np.isin(speakers, fold)
            whiten = fit_whitening(embeddings[rows[others]], speakers[others])
            # Angles are taken from this gender's centre, or all its voices would point one way.
            alike = rows[others & np.isin(speakers, members)]
            centre = whiten(embeddings[alike]).mean(axis=0) if len(alike) else 0
            enrol, test = np.isin(split.enrol_speaker, fold), np.isin(split.test_speaker, fold)
            known = whiten(embeddings[split.enrol[enrol]]) - centre
            voices = speaker_means(known, split.enrol_speaker[enrol])
            similarity = cosine_similarity(whiten(embeddings[split.test[test]]) - centre, voices)
            truth = np.searchsorted(fold, split.test_speaker[test])
            scores[fold] = speaker_errors(similarity, truth)
            if gender == UNKNOWN:
                by_gender[fold] = _error_of_gender_alone(len(fold))
    return Outcome(scores, 0.5, len(split.test), split.shared_recording, float(by_gender.mean()))


def _error_of_gender_alone(speakers: int) -> float:
    """The EER of rejecting the other gender and guessing at the rest, if half are of each."""
    alike = (speakers / 2 - 1) / (speakers - 1)
    return alike / (1 + alike)


def speaker_errors(similarity: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Each speaker's share in the equal error rate, which is the mean of the shares.

    `similarity` has a row for each test piece and a column for each enrolled speaker, and `truth`
    is each row's column. A false accept involves two speakers and counts towards both, as in the
    projection of a U-statistic, so the shares' spread gives the rate's standard error.
    """
    count = similarity.shape[1]
    target = truth[:, None] == np.arange(count)
    weight = np.where(target, 1, 1 / (count - 1)) / (count * np.bincount(truth)[truth, None])
    # As the threshold falls, false accepts plus true accepts rise from 0 to 2. They sum to 1 where
    # the two error rates are equal; trials tied on that threshold are accepted in part.
    levels, level = np.unique(-similarity.round(12), return_inverse=True)
    mass = np.bincount(level.ravel(), weights=weight.ravel(), minlength=len(levels))
    accepted = np.clip((1 - (np.cumsum(mass) - mass)) / mass, 0, 1)[level.reshape(target.shape)]

    rates = speaker_means(accepted, truth)
    misses = 1 - np.diag(rates)
    false = rates * (1 - np.eye(count)) / (count - 1)
    as_impostor, as_claimed = false.sum(axis=1), false.sum(axis=0)
    return (misses + as_impostor + as_claimed - as_claimed.mean()) / 2
