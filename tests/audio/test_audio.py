import numpy as np
import pyloudnorm
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus_fixtures import RATE, tone, write_audio
from voxaudit.audio.clean import denoise, normalise
from voxaudit.audio.prepare import prepare, write_store
from voxaudit.audio.source import Source, subtract
from voxaudit.audio.store import AudioStore, Pieces
from voxaudit.tables import write_table

INTERVALS = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


@settings(derandomize=True, database=None, deadline=None)
@given(INTERVALS, INTERVALS)
def test_subtracting_intervals_is_subtracting_sets(kept, removed):
    def ticks(intervals):
        return [tick for start, stop in intervals for tick in range(start, stop)]

    assert ticks(subtract(kept, removed)) == sorted(set(ticks(kept)) - set(ticks(removed)))


@pytest.mark.parametrize(
    ("suffix", "rate"), [("wav", 8000), ("flac", 48000), ("mp3", 44100), ("ogg", 22050)]
)
def test_any_format_becomes_16_khz_mono_without_the_interviewer(tmp_path, suffix, rate):
    left = np.concatenate([tone(1, 1000, rate, 0.8), tone(2, 220, rate), tone(1, 1000, rate, 0.8)])
    path = write_audio(tmp_path / f"a.{suffix}", np.stack([0 * left, left], axis=1), rate)
    samples, conditions = prepare(Source(str(path), intervals=[(1.1, 2.9)]), {})
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(1.8 * RATE, abs=1)
    assert pitch(samples) == pytest.approx(220, abs=1)
    assert np.abs(samples).max() == pytest.approx(0.15, abs=0.02)
    assert (conditions["sample_rate"], conditions["channels"]) == (rate, 2)


@pytest.mark.parametrize("level", [1e-4, 0.9, 30])
def test_normalisation_is_one_gain_to_the_target(level):
    samples = tone(0.5, level=level)
    result = normalise(samples)
    assert pyloudnorm.Meter(RATE).integrated_loudness(result) == pytest.approx(-23, abs=0.01)
    np.testing.assert_allclose(result, samples * result.max() / samples.max(), atol=1e-6)


def test_normalisation_never_clips():
    samples = tone(2, level=0.001)
    samples[100] = 0.5
    assert np.abs(normalise(samples)).max() == pytest.approx(0.99)


def test_denoising_lowers_the_noise_against_the_speech():
    time = np.arange(4 * RATE) / RATE
    speaking = time % 1 < 0.2
    noisy = (tone(4) * speaking + np.random.default_rng(0).normal(0, 0.02, len(time))).astype("f4")

    def contrast(samples):
        return samples[speaking].std() / samples[time % 1 > 0.4].std()

    assert contrast(denoise(noisy, 0.9)) > 1.5 * contrast(noisy)


def test_denoising_keeps_a_held_vowel_and_survives_digital_silence():
    held = slice(RATE // 2, -RATE // 2)  # the gate opens at the onset and the end
    np.testing.assert_allclose(denoise(tone(3), 0.9)[held], 0.1 * tone(3)[held], atol=1e-3)
    assert np.isfinite(denoise(np.concatenate([tone(1), np.zeros(80 * RATE, "f4")]), 0.9)).all()


def test_the_store_gives_back_each_recording_and_no_faulty_one(tmp_path):
    sounds = {"007": tone(1), "bad": np.zeros(RATE), "7": tone(0.6, 300)}
    paths = {n: write_audio(tmp_path / f"{n}.wav", s, subtype="FLOAT") for n, s in sounds.items()}
    index = write_store({n: Source(str(p)) for n, p in paths.items()}, {}, tmp_path / "0.f32")
    write_table(index, tmp_path / "0.tsv")
    store = AudioStore([tmp_path / "0.f32"])
    assert list(store) == ["007", "7"]
    assert index["fault"][1].startswith("silent")
    for name, samples in store.items():
        np.testing.assert_array_equal(samples, sounds[name])


@pytest.mark.parametrize(("seconds", "count"), [(0.9, 0), (2, 2), (3.7, 3), (20, 4)])
def test_pieces_share_no_sample(seconds, count):
    pieces = Pieces({"a:b": np.arange(int(seconds * RATE), dtype=float)}, 4, 1.0)
    assert len({sample for piece in pieces.values() for sample in piece}) == count * RATE
    assert len(pieces) == count
