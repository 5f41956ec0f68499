"""A recording that is worked on in parts gives what it gives whole. The limits are shrunk."""

from functools import partial

import librosa
import numpy as np
import pyloudnorm
import pytest
import soxr

from audio.encoding import speech
from corpus_fixtures import RATE, write_audio
from voxaudit.audio import clean, kept, perturb, stream, stretches
from voxaudit.audio.decode import kept_blocks
from voxaudit.audio.source import Source
from voxaudit.features import egemaps, mfcc

VOICE = speech(4)


@pytest.mark.parametrize("intervals", [None, [(0.2, 1.5), (1.6, 1.61), (2, 9), (0.5, 0.7)]])
@pytest.mark.parametrize("gain", [0.5, -0.9])
def test_a_file_that_is_read_in_blocks(tmp_path, monkeypatch, intervals, gain):
    voice = soxr.resample(VOICE, RATE, 44_100)
    frames = np.column_stack([voice, gain * voice]) + 0.05
    frames[60_000:140_000], frames[-2000:] = 0, 1
    source = Source(str(write_audio(tmp_path / "a.wav", frames, 44_100)), intervals=intervals)
    whole, expected = kept.usable_audio(source)
    monkeypatch.setattr(kept, "HELD_SAMPLES", 1000)
    monkeypatch.setattr(stream, "BLOCK", 5000)
    samples, found = kept.usable_audio(source)
    np.testing.assert_array_equal(samples, whole)
    np.testing.assert_array_equal(kept.kept_audio(source), whole)
    assert found == expected._replace(power=pytest.approx(expected.power))
    assert found.warnings[0].startswith("clipping")


@pytest.mark.parametrize("size", [1, 7, 20, 45, 300])
def test_digital_silence_is_the_same_wherever_a_block_ends(size):
    runs = np.r_[np.ones(9), np.zeros(19), np.ones(30), np.zeros(20), 1, np.zeros(70), 1, [0] * 25]
    silent = np.isin(np.arange(len(runs)), np.r_[58:78, 79:149, 150:175])
    frames = runs.astype("f4")[:, None]
    blocks = kept_blocks(lambda: np.split(frames, range(size, len(runs), size)), 1000, None)
    expected = np.where(silent, 0, runs - runs[~silent].mean())
    np.testing.assert_allclose(np.concatenate([*blocks]), expected, atol=2e-5)


def test_a_change_in_place_still_hears_the_original_margins(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH", 100)

    def smooth(part):
        return np.convolve(part, np.ones(9, "f4"), "same")

    samples = VOICE[:1020].copy()
    stretches.in_stretches(smooth, samples, 4, step=100, overwrite=True)
    np.testing.assert_allclose(samples, smooth(VOICE[:1020]), atol=1e-6)


def test_loudness_is_gated_over_the_whole_recording(monkeypatch):
    monkeypatch.setattr(clean, "STRETCH", RATE)
    monkeypatch.setattr(clean, "MINUTE", RATE)
    samples = clean.normalise(np.concatenate([VOICE / 30, VOICE, 0 * VOICE, VOICE / 2]))
    assert pyloudnorm.Meter(RATE).integrated_loudness(samples) == pytest.approx(-23, abs=0.01)


@pytest.mark.parametrize("change", [perturb.reverberation, perturb.telephone])
def test_a_perturbation_has_no_seams(monkeypatch, change):
    whole = change(VOICE / 4)
    monkeypatch.setattr(stretches, "STRETCH", 3 * RATE)
    monkeypatch.setattr(perturb, "in_stretches", partial(stretches.in_stretches, step=RATE))
    np.testing.assert_allclose(change(VOICE / 4), whole, atol=0.002)


@pytest.mark.parametrize("length", [3 * 20_480, 3 * 20_480 + 1, len(VOICE)])
def test_mfccs_are_librosas_of_the_whole(monkeypatch, length):
    def short(length, margin):
        return stretches.stretches(length, margin, 20_480)

    monkeypatch.setattr(mfcc, "stretches", short)
    samples = np.where(np.arange(len(VOICE)) // 20_000 == 1, 0, VOICE)[:length]
    expected = librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=40).mean(axis=1)
    np.testing.assert_allclose(mfcc.load()(samples)["all"], expected, atol=1e-3)


def test_a_window_with_no_voice_does_not_lower_egemaps_pitch(monkeypatch):
    samples, extract = np.append(VOICE, 0 * VOICE), egemaps.load()
    whole = dict(zip(egemaps.column_names(), extract(samples)["all"], strict=True))
    monkeypatch.setattr(egemaps, "WHOLE", len(VOICE))
    monkeypatch.setattr(egemaps, "STRETCH", len(VOICE))
    pooled = dict(zip(whole, extract(samples)["all"], strict=True))
    for name in ("F0semitoneFrom27.5Hz_sma3nz_amean", "loudness_sma3_amean", egemaps.LEVEL):
        assert pooled[name] == pytest.approx(whole[name], rel=0.02)
