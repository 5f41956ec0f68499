import shutil
import subprocess
import sys

import numpy as np
import pytest
import soxr

from clinical_praat import by_praat, by_voxaudit
from voxaudit.demo.voice import Voice, speak
from voxaudit.errors import InputError
from voxaudit.features import clinical
from voxaudit.features.clinical import MEASURES, measure

RATE = 16_000
TIMING = {"speech_rate", "pauses", "pause_length"}


def hiss(seconds, level=1e-4):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE)).astype(np.float32)


def talk(*pauses, seconds=1.5):
    """Four syllables a second at about 140 Hz, with these pauses, and silence at both ends."""
    rng, voice = np.random.default_rng(0), Voice(140, np.array([600, 1400, 2600]), 0.5)
    parts = [hiss(0.5)]
    for pause in (*pauses, 0.5):
        parts += [0.3 * speak(voice, seconds, rng), hiss(pause)]
    return np.concatenate(parts, dtype=np.float32)


def gaps(samples):
    return {name for name, value in measure(samples).items() if np.isnan(value)}


@pytest.mark.skipif(not shutil.which("praat"), reason="the Praat program is not installed")
def test_the_measures_equal_the_praat_programs(vowel):
    narrow = soxr.resample(soxr.resample(vowel(1), RATE, 8000), 8000, RATE)
    audio = {
        "vowel": vowel(1, 210),
        "short": vowel(0.5),
        "hoarse": vowel(1) + hiss(1, 0.04),
        "narrow": narrow,
        "speech": talk(0.6, 1.0),
        "noise": hiss(1, 0.1),
    }
    ours, theirs = by_voxaudit(audio), by_praat(audio)
    assert theirs.loc["speech"].notna().all()
    # The program's Praat is newer than the binding's, and a rare frame's cepstral peak differs.
    np.testing.assert_allclose(ours.pop("cpps"), theirs.pop("cpps"), atol=0.03)
    np.testing.assert_allclose(ours, theirs[[*ours]], rtol=1e-5)


def test_known_speech_gives_what_it_was_made_with():
    found = measure(talk(0.6, 1.0))
    assert found["pitch"] == pytest.approx(140, rel=0.05)
    assert found["speech_rate"] == pytest.approx(18 / 6.1, rel=0.03)
    assert found["pause_length"] == pytest.approx(0.8, abs=0.05)
    assert found["pauses"] == pytest.approx(100 * 1.6 / 6.1, abs=2)


def test_what_cannot_be_measured_is_a_gap(vowel):
    assert gaps(vowel(0.5)) == gaps(np.r_[hiss(1), vowel(2), hiss(1)]) == TIMING
    assert gaps(hiss(1, 0.1)) == {*MEASURES} - {"cpps"}
    assert gaps(np.zeros(RATE, np.float32)) == gaps(vowel(0.1)) == {*MEASURES}
    assert gaps(talk()) == {"pause_length"}
    assert measure(talk())["pauses"] == 0


def test_samples_that_are_no_numbers_are_refused(vowel):
    with pytest.raises(InputError, match="NaN or infinite"):
        measure(np.r_[vowel(1), np.nan])


def test_pauses_and_level_do_not_move_the_voices_measures():
    plain, slow = measure(talk(0.4, 0.4)), measure(talk(2, 2) / 20)
    for name in ("pitch", "shimmer", "hnr", "cpps"):
        assert slow[name] == pytest.approx(plain[name], rel=0.03), name


def test_a_long_recordings_windows_give_the_measures_of_the_whole(monkeypatch, vowel):
    # A faint hum fills a whole window, which must not take it for the voice.
    samples = np.r_[talk(0.6, seconds=3), vowel(8, 300, 1e-3), talk(1.0, seconds=3)]
    whole = measure(samples)
    monkeypatch.setattr(clinical, "WINDOW", 4 * RATE)
    found = measure(samples)
    # Praat's own shimmer moves by a tenth with the sample at which it starts to mark the periods.
    assert found.pop("shimmer") == pytest.approx(whole.pop("shimmer"), rel=0.15)
    assert found == pytest.approx(whole, rel=0.03)


@pytest.mark.parametrize(("name", "other"), [("clinical", "opensmile"), ("egemaps", "parselmouth")])
def test_no_job_loads_both_praat_and_opensmile(name, other):
    """Their licences do not go together."""
    code = (
        "import numpy; from voxaudit.features.loading import load_baseline\n"
        f"load_baseline('{name}')[0](numpy.sin(numpy.arange(8000, dtype='f4') / 20) / 2)\n"
        "import sys; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {*loaded} & {"opensmile", "parselmouth"} == {"opensmile", "parselmouth"} - {other}
