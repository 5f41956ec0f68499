"""Recording conditions, measured on synthetic voices whose channel is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, lfilter, sosfilt
from sklearn.metrics import roc_auc_score

from corpus_fixtures import RATE, write_audio
from voxaudit.audio import perturb
from voxaudit.audio.source import Source
from voxaudit.demo.voice import Voice, speak
from voxaudit.shortcuts.conditions import channel_columns, condition_table, quality_table
from voxaudit.shortcuts.measures import side_measures

COUNT = 40
ILL = np.arange(COUNT) % 2


def vowel(rng, breath=0.01):
    """Pulses and breath through the same resonances, as in a throat."""
    source = (np.arange(RATE) % rng.integers(70, 140) == 0) + breath * rng.normal(size=RATE)
    sound = np.zeros(RATE)
    for number, hertz in enumerate(np.arange(600, 7500, 950) + rng.uniform(-150, 150, 8)):
        pole = 0.97 * np.exp(2j * np.pi * hertz / RATE)
        sound += 0.55**number * lfilter([1, 0, -1], np.poly([pole, pole.conjugate()]).real, source)
    source = lfilter([1], [1, -0.8], sound) + 0.01 * source
    return 0.05 * source / source.std()


def phrase(rng, pause=0.3, room=1e-4, breath=0.01):
    sound = np.r_[np.zeros(int(pause * RATE)), vowel(rng, breath)]
    return sound + room * rng.normal(size=len(sound))


def conditions(folder, make, rates=None):
    """`make(rng, ill)` gives a recording."""
    rng, rows = np.random.default_rng(0), []
    for number, ill in enumerate(ILL):
        samples = make(rng, ill)
        rows.append(
            side_measures(Source(str(write_audio(folder / f"{number}.wav", samples))), samples)
        )
    people = pd.DataFrame({"recording": range(COUNT), "speaker": range(COUNT), "truth": ILL})
    audio = people.assign(sample_rate=rates or RATE, channels=1, codec="PCM_16", level_db=-26)
    return condition_table(people.assign(seconds=1), audio, pd.DataFrame(rows))


def gentle_band(samples):
    return sosfilt(butter(4, (300, 3400), "bandpass", fs=RATE, output="sos"), samples)


@pytest.mark.parametrize("change", [perturb.telephone, gentle_band, perturb.codec])
def test_a_telephone_or_a_codec_behind_a_wideband_wav_is_found(tmp_path, change):
    table = conditions(tmp_path, lambda rng, ill: change(phrase(rng)) if ill else phrase(rng))
    assert list(channel_columns(table)["<band>"] != "full") == list(ILL == 1)


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, ill: phrase(rng, room=1e-3 if ill else 1e-4),
        lambda rng, ill: perturb.noise(phrase(rng), 0) if ill else phrase(rng),
        lambda rng, ill: perturb.noise(vowel(rng), 20) if ill else vowel(rng),
        lambda rng, ill: np.r_[np.zeros(RATE), phrase(rng, room=1e-3 if ill else 1e-4)],
    ],
    ids=["in the pauses", "drowning them", "under a held vowel", "after digital silence"],
)
def test_background_noise_gives_the_label_away(tmp_path, make):
    assert roc_auc_score(ILL, conditions(tmp_path, make)["background"]) > 0.95


@pytest.mark.parametrize(
    "make",
    [
        lambda rng, ill: vowel(rng, breath=0.1 if ill else 0.01),
        lambda rng, ill: phrase(rng, breath=0.1 if ill else 0.01),
        lambda rng, ill: phrase(rng, pause=0.4 * ill),
        lambda rng, ill: speak(Voice(120, np.array([600, 1400, 2600]), 0.3 + ill), 2, rng) / 4,
    ],
    ids=["a breathy vowel", "a breathy phrase", "pausing", "dull syllables with no pause"],
)
def test_a_symptom_is_no_recording_condition(tmp_path, make):
    columns = channel_columns(conditions(tmp_path, make))
    assert set(columns) <= {"<background>"}
    assert all(roc_auc_score(ILL, values) < 0.7 for _, values in columns.items())


def test_quality_is_measured_and_the_odd_recordings_are_named(tmp_path):
    odd = {1: lambda rng: (40 * phrase(rng)).clip(-1, 1), 2: lambda rng: phrase(rng, room=5e-3)}
    odd[3], number = lambda rng: perturb.telephone(phrase(rng)), iter(range(COUNT))
    rates = [RATE] * (COUNT - 1) + [44_100]
    table = conditions(tmp_path, lambda rng, _: odd.get(next(number), phrase)(rng), rates)
    named = table["stands_out"].dropna()
    assert list(named.index) == [1, 2, 3, COUNT - 1]
    assert "clipped" in named[1] and "narrow band" in named[3]
    assert (named[2], named[COUNT - 1]) == ("noisy", "rare format")
    assert table["snr_db"].median() == pytest.approx(20 * np.log10(0.05 / 1e-4), abs=2)
    quality = quality_table(table, pd.DataFrame({"truth": ILL}))
    assert quality[["n", "n_clipped", "n_stand_out"]].to_numpy().tolist() == [
        [20, 0, 1],
        [20, 1, 3],
    ]
