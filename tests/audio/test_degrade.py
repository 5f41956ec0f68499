"""The degraded copies, and how far they stay from the changes that a model is tested with."""

import av
import numpy as np
import pytest
import soundfile
from pyroomacoustics.experimental import measure_rt60
from scipy.signal import correlate, sosfreqz, welch

from voxaudit.audio import degrade, perturb
from voxaudit.audio.source import SAMPLE_RATE

KINDS = ["noise", "telephone", "codec", "reverberation", "level"]
WHITE = np.random.default_rng(0).normal(0, 0.02, 2 * SAMPLE_RATE).astype(np.float32)


def copies(kind, count=40, samples=WHITE):
    return [degrade.degraded(samples, [kind], seed, 0) for seed in range(count)]


def decibels(samples):
    return 20 * np.log10(samples.std() / WHITE.std())


def test_a_copy_follows_from_its_seed_its_number_and_its_recording():
    def added(samples=WHITE, seed=0, copy=0, kinds=("noise",)):
        return degrade.degraded(samples, kinds, seed, copy) - samples

    assert np.array_equal(added(kinds=KINDS), added(WHITE.copy(), kinds=KINDS[::-1]))
    for other in (added(seed=1), added(copy=1), added(WHITE[::-1])):
        assert abs(np.corrcoef(added(), other)[0, 1]) < 0.2


def test_a_copy_has_only_the_kinds_asked_for_and_a_few_copies_have_them_all():
    for recording in range(30):
        mixes = [degrade.mix(KINDS[:3], 0, recording, copy) for copy in range(3)]
        assert all(mixes) and {kind for mix in mixes for kind in mix} == set(KINDS[:3])
    sizes = [len(degrade.mix(KINDS, 0, recording, 0)) for recording in range(300)]
    assert np.mean(sizes) == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_is_as_long_within_range_and_leaves_the_recording_alone(kind):
    loud = (WHITE / np.abs(WHITE).max())[: SAMPLE_RATE // 2 + 1]
    loud.flags.writeable = False
    for copy in copies(kind, 8, loud):
        assert (copy.shape, copy.dtype) == (loud.shape, np.float32)
        assert 0 < np.abs(copy).max() <= 1
        assert kind == "level" or not np.allclose(copy, loud, atol=1e-4)


def test_no_noise_is_white_as_the_tests_is():
    def tilt(noise):
        hertz = np.geomspace(62.5, 7900, 200)
        power = np.interp(hertz, *welch(noise, SAMPLE_RATE, nperseg=2048))
        return np.polyfit(np.log2(hertz), 10 * np.log10(power), 1)[0]

    noises = [copy - WHITE for copy in copies("noise")]
    tilts, snrs = np.array([*map(tilt, noises)]), [-decibels(noise) for noise in noises]
    assert abs(tilt(perturb.noise(WHITE, 10) - WHITE)) < 0.2
    assert np.abs(tilts).min() > 1.3 and tilts.min() < -4 and tilts.max() > 3
    assert 0 <= min(snrs) < 5 and 25 < max(snrs) <= 30


def test_no_room_dies_away_as_the_tests_does():
    def seconds(response):
        return measure_rt60(response, SAMPLE_RATE, decay_db=30)

    ours = np.array([seconds(degrade.room_response(np.random.default_rng(n))) for n in range(80)])
    assert np.abs(ours - perturb.REVERBERATION_SECONDS).min() > 0.07
    assert np.abs(ours - seconds(perturb.room_response())).min() > 0.03
    assert ours.min() < 0.25 and ours.max() > 0.9


def test_no_pass_band_has_an_edge_of_the_tests():
    for seed in range(60):
        band = degrade.pass_band(np.random.default_rng(seed))
        hertz, gain = sosfreqz(band, SAMPLE_RATE // 2, fs=SAMPLE_RATE)
        gain = np.abs(gain)
        # A Chebyshev band ends where the gain last is that of its ripple's troughs.
        troughs = gain[1:-1][
            (gain[1:-1] < gain[:-2]) & (gain[1:-1] < gain[2:]) & (gain[1:-1] > 0.5)
        ]
        edges = hertz[gain >= troughs.min()][[0, -1]]
        assert (np.abs(edges - perturb.TELEPHONE_BAND) >= [48, 248]).all()


def test_a_line_passes_nothing_above_4_khz():
    for copy in copies("telephone", 6):
        hertz, power = welch(copy, SAMPLE_RATE)
        assert power[hertz > 4200].sum() < 1e-4 * power.sum()


def test_no_copy_is_coded_as_the_tests_are(monkeypatch):
    """By what the coded files themselves say."""
    heard, read, opened = set(), soundfile.read, av.open

    def reading(file):
        heard.add(soundfile.SoundFile(type(file)(file.getvalue())).subtype)
        return read(file)

    def opening(file, mode, **options):
        container = opened(file, mode, **options)
        heard.update(stream.codec_context.codec.canonical_name for stream in container.streams)
        return container

    monkeypatch.setattr(soundfile, "read", reading)
    monkeypatch.setattr(av, "open", opening)
    perturb.codec(perturb.telephone(WHITE))
    assert heard == {"ULAW", "opus"}
    heard.clear()
    copies("telephone", 12), copies("codec", 12)
    assert heard == {"PCM_16", "G721_32", "GSM610", "mp3", "aac"}


def test_a_codec_delays_nothing():
    assert {correlate(copy, WHITE).argmax() for copy in copies("codec", 8)} == {len(WHITE) - 1}


def test_no_level_is_the_tests_and_a_faint_recording_stays_audible():
    gains = np.array([*map(decibels, copies("level", 80))])
    assert np.abs(gains - decibels(perturb.level(WHITE))).min() >= 4
    assert gains.min() < -24 and gains.max() > 0
    assert all(np.abs(copy).max() > 1 / 32768 for copy in copies("level", samples=WHITE / 1000))
