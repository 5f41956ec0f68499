"""Closed-set speaker identification: which of the enrolled speakers said this piece?

Our attackers choose among the speakers of one stratum: the same gender, label and site.
"""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin
from sklearn.svm import SVC

from voxaudit.privacy.enrolment import Enrolment, fit_whitening, speaker_means, split_pieces
from voxaudit.privacy.outcome import DEPENDENCE, Outcome

FEWEST_SPEAKERS = 4
# An SVC fits every pair of speakers, so of a larger cohort a sample this large is attacked.
MOST_SPEAKERS = 300

# From the enrolment pieces, their speakers and the test pieces, to a speaker for each test piece.
Guesser = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def linear_probe(embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """A shrunken linear discriminant: the nearest speaker's mean in the whitened space."""
    return _within_strata(_nearest_mean, embeddings, pieces)


def nonlinear_probe(embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    """An RBF support vector classifier in the whitened space."""
    return _within_strata(partial(_support_vectors, penalty=10), embeddings, pieces)


def paper_probe(
    embeddings: np.ndarray, pieces: pd.DataFrame, fitted_on: np.ndarray | None = None
) -> Outcome:
    """The NUSD paper's probe: a default SVC, fitted on another model's embeddings of the pieces.

    Any change of coordinates defeats it. Without `fitted_on` it is refitted on `embeddings`. As in
    the paper, it chooses among all speakers.
    """
    split = split_pieces(pieces, FEWEST_SPEAKERS, MOST_SPEAKERS, keep_lone=True)
    known = embeddings if fitted_on is None else fitted_on
    # A narrowed embedding is the whole one with zeros at its end.
    test = np.pad(embeddings[split.test], [(0, 0), (0, known.shape[1] - embeddings.shape[1])])
    guesses = _support_vectors(known[split.enrol], split.enrol_speaker, test)
    return _accuracy(guesses, split, chance=1 / split.speakers)


def _within_strata(guess: Guesser, embeddings: np.ndarray, pieces: pd.DataFrame) -> Outcome:
    split = split_pieces(pieces, FEWEST_SPEAKERS, MOST_SPEAKERS)
    whiten = fit_whitening(embeddings[split.enrol], split.enrol_speaker)
    enrol, test = whiten(embeddings[split.enrol]), whiten(embeddings[split.test])
    guesses, groups = np.empty(len(test), int), split.groups()
    for members in groups:
        known, tested = np.isin(split.enrol_speaker, members), np.isin(split.test_speaker, members)
        guesses[tested] = guess(enrol[known], split.enrol_speaker[known], test[tested])
    return _accuracy(guesses, split, chance=len(groups) / split.speakers)


def _nearest_mean(enrol: np.ndarray, speakers: np.ndarray, test: np.ndarray) -> np.ndarray:
    return np.unique(speakers)[pairwise_distances_argmin(test, speaker_means(enrol, speakers))]


def _support_vectors(
    enrol: np.ndarray, speakers: np.ndarray, test: np.ndarray, penalty: float = 1
) -> np.ndarray:
    with warnings.catch_warnings():
        # Few pieces for each of many speakers is the task, not a regression in disguise.
        warnings.filterwarnings("ignore", "The number of unique classes")
        return SVC(C=penalty).fit(enrol, speakers).predict(test)


def _accuracy(guesses: np.ndarray, split: Enrolment, chance: float) -> Outcome:
    """Every speaker weighs the same, however much each one spoke."""
    truth, groups = split.test_speaker, split.groups()
    accuracy = np.bincount(truth, weights=guesses == truth) / np.bincount(truth)
    scores = accuracy.mean() + DEPENDENCE * (accuracy - accuracy.mean())
    # Guessing gets one speaker of each stratum right, and an unknown trait can hide several.
    guessed = sum(min(split.kinds[members[0]], len(members)) for members in groups)
    return Outcome(scores, chance, len(truth), split.shared_recording, guessed / split.speakers)
