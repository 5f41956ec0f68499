"""Which recordings a model withholds its decision on. Every sound here is synthetic."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import soxr
from scipy.signal import lfilter

from other_sounds import MUSIC, NOISES, coloured, other_sound
from voxaudit.audio.clean import denoise
from voxaudit.audio.perturb import telephone
from voxaudit.audio.source import SAMPLE_RATE as RATE
from voxaudit.saved.judging import Heard, judge, known_sounds, measured

CONDITIONS = {"sample_rate": RATE, "level_db": -20}
VOWELS = np.array([[730, 1200, 2500], [280, 2250, 2900], [320, 800, 2300], [500, 1800, 2500]])


def vowel(seed, seconds=1.5, formants=VOWELS[0], breath=0.1):
    """A pitch that wanders, through a mouth, in a room."""
    rng, count = np.random.default_rng(seed), int(seconds * RATE)
    wander = np.interp(range(count), range(0, count, 800), rng.normal(0, 0.012, -(-count // 800)))
    pulses = np.diff(np.floor(np.cumsum(rng.uniform(130, 220) * (1 + wander)) / RATE), prepend=0)
    sound = (1 - breath) * pulses / pulses.std() + breath * rng.normal(size=count)
    for hertz in formants * rng.normal(1, 0.03, 3):
        sound = lfilter([1], [1, -1.96 * np.cos(2 * np.pi * hertz / RATE), 0.9604], sound)
    sound = (sound - sound.mean()) / sound.std() + 0.1 * coloured(count, rng, 1)
    return (0.05 * sound).astype("f4")


def sentence(seed):
    order = np.random.default_rng(seed).permutation(8) % 4
    return np.concatenate([vowel([seed, k], 0.2, VOWELS[n]) for k, n in enumerate(order)])


def call(seed):
    return telephone(vowel(seed))


def trained_on(sounds, classes=None, augment=()):
    audio = {f"r{n:03}": sound for n, sound in enumerate(sounds)}
    index = pd.DataFrame({"recording": [*audio], **CONDITIONS})
    classes = pd.Series(np.arange(len(audio)) % 2 if classes is None else classes, [*audio])
    usual = {"seconds": [1.5, 1.6], "bandwidth": [8000, 8000], "level_db": [-20, -20]}
    return known_sounds(audio, index, classes, augment) | {"usual_audio": usual, "cleaning": {}}


@cache
def model_of(task, augment=()):
    return trained_on(map(task, range(12)), augment=augment)


def judged(sound, facts):
    return judge(Heard(measured(sound, CONDITIONS), []), facts)


def reasons(task, facts):
    return {(judged(task(seed), facts).withheld or "").split(":")[0] for seed in range(50, 56)}


@pytest.mark.parametrize("kind", NOISES | MUSIC)
def test_noise_and_music_are_withheld(kind):
    rng = np.random.default_rng(3)
    found = [judged(other_sound(kind, 1.5, rng), model_of(vowel)).withheld for _ in range(10)]
    assert sum(str(reason).startswith("no voice") for reason in found) >= 9


@pytest.mark.parametrize(("own", "other"), [(vowel, sentence), (sentence, vowel)])
def test_another_task_is_withheld_unless_the_model_knows_both(own, other):
    assert reasons(own, model_of(own)) == {""}
    assert reasons(other, model_of(own)) == {"another task"}
    assert reasons(other, trained_on([*map(own, range(8)), *map(other, range(4))])) == {""}


def test_a_voice_without_any_pitch_is_judged():
    assert reasons(lambda seed: vowel(seed, breath=1), model_of(vowel)) == {""}


def test_a_call_is_withheld_unless_the_model_was_trained_on_calls_or_their_like():
    assert reasons(call, model_of(vowel)) == {"a telephone band"}
    assert reasons(call, model_of(call)) == {""}
    assert judged(call(50), model_of(vowel, ("telephone",))) == (None, [])


@pytest.mark.parametrize("rumble", [0, 0.005])
def test_a_microphone_with_a_low_sample_rate_gets_a_warning_and_a_decision(rumble):
    sound = vowel(50) + rumble * np.sin(2 * np.pi * 25 * np.arange(24_000) / RATE)
    narrow = soxr.resample(soxr.resample(sound, RATE, 8000), 8000, RATE)
    withheld, (warning,) = judged(narrow, model_of(vowel))
    assert withheld is None
    assert warning.startswith("the bandwidth is unlike the training set's: 4000 Hz")


def test_what_a_few_patients_sound_like_is_known_but_not_one_stray_recording():
    usual, classes = [*map(vowel, range(40))], [0] * 28 + [1] * 15
    few = trained_on([*usual, *map(call, [50, 51, 52])], classes)
    assert judged(call(50), few).withheld is None
    assert few["limits"]["telephone"] in (0.25, 0.5, 0.75)
    assert judged(call(50), trained_on([*usual, call(50)], classes[:41])).withheld


@pytest.mark.parametrize("direction", [1, -1])
def test_what_the_worst_scores_sound_like_is_known_at_either_end_of_the_scale(direction):
    usual, scores = [*map(vowel, range(19))], direction * np.arange(20)
    assert reasons(call, trained_on([*usual, call(50)], scores)) == {""}
    amid = trained_on([*usual[:9], call(50), *usual[9:]], scores)
    assert reasons(call, amid) == {"a telephone band"}


def test_a_long_recording_is_judged_by_what_is_said_between_its_pauses():
    quiet = 1e-4 * np.random.default_rng(0).normal(size=40 * RATE).astype("f4")
    sound = np.concatenate([quiet, sentence(50), quiet])
    assert judged(sound, model_of(sentence)).withheld is None


def test_a_corpus_of_sounds_that_are_no_voice_knows_its_own():
    def hiss(seed):
        return other_sound("white noise", 1.5, np.random.default_rng(seed))

    assert reasons(hiss, model_of(vowel)) == {"no voice"}
    assert reasons(hiss, model_of(hiss)) == {""}


@pytest.mark.parametrize("kind", ["white noise", "pink to brown noise", "band of noise"])
def test_noise_is_withheld_though_denoising_makes_it_flicker(kind):
    sound = denoise(other_sound(kind, 1.5, np.random.default_rng(0)), 0.9)
    assert judged(sound, model_of(vowel)).withheld == "no voice: it sounds like noise"
