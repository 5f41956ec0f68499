"""Speaker verification: is this piece from the same person as these, whom no fit has seen?"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics.pairwise import cosine_similarity

from voxaudit.privacy.enrolment import Enrolment, fit_whitening, speaker_means, split_pieces
from voxaudit.privacy.outcome import Outcome

FEWEST_SPEAKERS = 8
# Trials pair speakers within a fold only, so their number grows linearly with the cohort.
LARGEST_FOLD = 64


def verification(embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """The equal error rate of cosine scoring, against impostors of the speaker's own stratum.

    The whitening is fitted on other speakers.
    """
    split = split_pieces(pieces, FEWEST_SPEAKERS)
    rows = np.concatenate([split.enrol, split.test])
    speakers = np.concatenate([split.enrol_speaker, split.test_speaker])
    scores, by_traits, rivals = np.empty((3, split.speakers))
    for folds in _rounds(split):
        others = ~np.isin(speakers, np.concatenate(folds))
        whiten = fit_whitening(embeddings[rows[others]], speakers[others])
        for fold in folds:
            enrol, test = np.isin(split.enrol_speaker, fold), np.isin(split.test_speaker, fold)
            known = whiten(embeddings[split.enrol[enrol]])
            # Angles are taken from this stratum's centre, or all its voices would point one way.
            alike = rows[others & (split.stratum[speakers] == split.stratum[fold[0]])]
            centre = (whiten(embeddings[alike]) if len(alike) else known).mean(axis=0)
            voices = speaker_means(known - centre, split.enrol_speaker[enrol])
            similarity = cosine_similarity(whiten(embeddings[split.test[test]]) - centre, voices)
            truth = np.searchsorted(fold, split.test_speaker[test])
            scores[fold], rivals[fold] = speaker_errors(similarity, truth), len(fold) - 1
            by_traits[fold] = _error_of_traits_alone(len(fold), split.kinds[fold[0]])
    # A fold's speakers share one threshold, so the two of a fold of two are worth only one.
    spread = (scores - scores.mean()) * np.sqrt(1 + 1 / rivals)
    scores = scores.mean() + spread - spread.mean()
    return Outcome(scores, 0.5, len(split.test), split.shared_recording, float(by_traits.mean()))


def _rounds(split: Enrolment) -> Iterator[list[np.ndarray]]:
    """Folds, each of one stratum. Small ones of different strata share a whitening, for speed."""
    by_number = defaultdict(list)
    for members in split.groups():
        count = max(min(2, len(members) // 2), -(-len(members) // LARGEST_FOLD))
        fold_of = np.random.default_rng(0).permutation(len(members)) % count
        for number in range(count):
            by_number[number].append(members[fold_of == number])
    for folds in by_number.values():
        together = max(1, min(LARGEST_FOLD, split.speakers // 8) // max(map(len, folds)))
        for start in range(0, len(folds), together):
            yield folds[start : start + together]


def _error_of_traits_alone(speakers: int, kinds: int) -> float:
    """The EER of rejecting those of another kind and guessing at the rest, if kinds are even."""
    alike = max(speakers / kinds - 1, 0) / (speakers - 1)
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
