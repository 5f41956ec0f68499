"""What is kept of a file: all of a whole one, and nothing of a broken one without a word."""

import socket
import struct
import zipfile
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import soundfile

from audio.encoding import (
    encoded,
    restamped,
    speech,
    with_wav_size,
    without_end_flag,
    without_xing,
    written,
)
from corpus_fixtures import RATE, tone
from voxaudit.audio.decode import decode
from voxaudit.audio.prepare import prepare
from voxaudit.audio.source import BadAudio, Source
from voxaudit.audio.stream import read_stream
from voxaudit.corpora import inspection
from voxaudit.corpora.inspection import inspect
from voxaudit.features import egemaps
from voxaudit.shortcuts.measures import side_measures

VOICE = speech(4)
WAV = written(VOICE, "WAV")
FRAGMENTS = {"movflags": "frag_keyframe+empty_moov", "frag_duration": "500000"}
# Each file's writer, and how the warning about it starts.
WHOLE = {
    "wav": (lambda: WAV, None),
    "wav with tags after it": (lambda: WAV + b"LIST\4\0\0\0INFO" + b"TAG" + bytes(125), None),
    "wav with an ID3 tag after it": (lambda: WAV + b"TAG" + bytes(125), None),
    "wav of size zero": (lambda: with_wav_size(WAV, 0), "no size"),
    "wav of size 1 GB": (lambda: with_wav_size(WAV, 1 << 30), "no size"),
    "wav from a pipe": (lambda: encoded(VOICE, "wav", "pcm_s16le", piped=True), "no size"),
    "rf64": (lambda: written(VOICE, "RF64"), None),
    "g722": (lambda: encoded(VOICE, "wav", "g722"), None),
    "mu-law": (lambda: encoded(VOICE, "wav", "pcm_mulaw", rate=8000), None),
    "gsm": (lambda: written(VOICE, "WAV", "GSM610"), None),
    "g726": (lambda: encoded(VOICE, "wav", "g726", rate=8000), None),
    "flac": (lambda: written(VOICE, "FLAC"), None),
    "flac from a pipe": (lambda: encoded(VOICE, "flac", "flac", piped=True), None),
    "mp3": (lambda: written(VOICE, "MP3", bitrate_mode="VARIABLE"), None),
    "mp3 at 44.1 kHz": (lambda: encoded(VOICE, "mp3", "mp3", rate=44_100), None),
    "mp3 at 8 kHz": (lambda: encoded(VOICE, "mp3", "mp3", rate=8000), None),
    "mp3 with no Xing tag": (lambda: without_xing(content("mp3")), None),
    "ogg": (lambda: written(VOICE, "OGG"), None),
    "opus": (lambda: encoded(VOICE, "ogg", "libopus", rate=48_000), None),
    "opus with no end flag": (lambda: without_end_flag(content("opus")), "no end mark"),
    "m4a": (lambda: encoded(VOICE, "ipod", "aac"), None),
    "m4a in fragments": (lambda: encoded(VOICE, "mp4", "aac", piped=True, options=FRAGMENTS), None),
    "m4a with two tracks": (lambda: encoded(VOICE, "ipod", "aac", tracks=2), "several audio"),
    "aac": (lambda: encoded(VOICE, "adts", "aac"), None),
    "webm": (lambda: encoded(VOICE, "webm", "libopus", rate=48_000), None),
    "webm from a pipe": (lambda: encoded(VOICE, "webm", "libopus", rate=48_000, piped=True), None),
}
# These state no length anywhere.
CUTS_CANNOT_SHOW = {
    "wav of size zero",
    "wav of size 1 GB",
    "wav from a pipe",
    "mp3 with no Xing tag",
}


@cache
def content(name):
    return WHOLE[name][0]()


@pytest.fixture
def source(tmp_path):
    def write(data, intervals=None):
        (path := tmp_path / "named_as.wav").write_bytes(data)
        return Source(str(path), intervals=intervals)

    return write


def likeness(samples):
    """The correlation with `VOICE`, at the codec's own delay."""
    size = 2 * len(samples)
    products = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(VOICE, size).conj())
    return products.max() / np.linalg.norm(samples) / np.linalg.norm(VOICE)


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_file_is_kept_whole(source, name, monkeypatch):
    file, warning = source(content(name)), WHOLE[name][1]
    found, samples = inspect(file), prepare(file, {})[0]
    assert found.error == ""
    assert [text[: len(warning or "")] for text in found.warnings] == [warning] * bool(warning)
    assert 3.98 <= found.seconds <= 4.15
    assert len(samples) / RATE == pytest.approx(found.seconds, abs=1e-3)
    assert likeness(samples) > 0.9
    monkeypatch.setattr(inspection, "DECODE_UP_TO_SECONDS", 1)
    assert inspect(file) == replace(found, sound=found.digest)  # it is not decoded now


@pytest.mark.parametrize("name", ["mp3", "mp3 at 44.1 kHz", "ogg", "opus", "aac"])
def test_joined_files_are_both_kept(source, name):
    second = encoded(VOICE, "ogg", "libopus", rate=48_000) if name == "opus" else content(name)
    second = written(VOICE, "OGG") if name == "ogg" else second  # with its own serial number
    found = inspect(source(content(name) + second))
    assert (found.error, found.warnings) == ("", [])
    assert found.seconds == pytest.approx(8, abs=0.25)


def test_a_phones_amr_is_read(source):
    data = b"#!AMR\n" + b"".join(b"\x3c" + bytes([n]) * 31 for n in range(100))  # 20 ms each
    header = read_stream(source(data), 0)[1]
    assert (header.rate, header.frames) == (8000, 16_000)


def test_joined_files_of_two_rates_are_refused(source):
    assert inspect(source(content("mp3") + content("mp3 at 44.1 kHz"))).error.startswith("mixed")


@pytest.mark.parametrize("name", sorted(set(WHOLE) - CUTS_CANNOT_SHOW))
@pytest.mark.parametrize("share", [0.31, 0.62, 0.83])
def test_a_cut_off_file_is_named(source, name, share):
    found = inspect(source(content(name)[: int(share * len(content(name)))]))
    assert found.error.startswith("truncated")


def test_a_large_wav_that_is_nearly_there_is_truncated(source):
    file = source(with_wav_size(WAV, 1_200_000_000))
    with open(file.path, "r+b") as stream:  # noqa: PTH123
        stream.truncate(1_100_000_000)
    assert inspect(file).error.startswith("truncated")


@pytest.mark.parametrize("name", ["flac", "flac from a pipe", "mp3", "ogg", "opus", "webm", "m4a"])
@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes], ids=["zeros", "noise"])
def test_damage_in_the_middle_never_shortens_a_recording_in_silence(source, name, filler):
    data = content(name)
    start, stop = len(data) * 4 // 10, len(data) * 6 // 10
    found = inspect(source(data[:start] + filler(stop - start) + data[stop:]))
    assert found.error or found.warnings or found.seconds >= 3.95


@pytest.mark.parametrize("name", ["mp3 with no Xing tag", "m4a"])
def test_an_end_that_is_all_zeros_is_named(source, name):
    data = content(name)
    start, stop = len(data) // 2, data.rindex(b"moov") - 4 if name == "m4a" else len(data)
    found = inspect(source(data[:start] + bytes(stop - start) + data[stop:]))
    assert found.warnings[0].startswith("damaged")


@cache
def call():
    """Twenty seconds, in packets of 20 ms."""
    return encoded(np.tile(VOICE, 5), "webm", "libopus", options={"cluster_time_limit": "500"})


@pytest.mark.parametrize(("every", "lost"), [(10, 1), (30, 3), (500, 50)])
def test_lost_packets_become_silence_and_the_rest_keeps_its_time(source, every, lost):
    whole = prepare(source(call()), {})[0]
    file = source(restamped(call(), "webm", lambda n, t: None if 5 <= n % every < 5 + lost else t))
    found, samples = inspect(file), prepare(file, {})[0]
    assert found.seconds == pytest.approx(20, abs=0.02)
    assert float(found.warnings[0].removeprefix("gaps: ")[:4]) == pytest.approx(2, abs=0.05)
    late = slice(16 * RATE, 19 * RATE)
    assert np.corrcoef(samples[late], whole[late])[0, 1] > 0.7


def test_a_recorders_unsteady_clock_makes_no_gaps(source):
    late = np.random.default_rng(0).uniform(0, 0.019, 1100)
    whole = decode(source(call()))[0]
    frames, header = decode(source(restamped(call(), "webm", lambda n, t: t * 1.0009 + late[n])))
    assert header.warnings == ()
    np.testing.assert_array_equal(frames[: len(whole)], whole)


@pytest.mark.parametrize("channels", [1, 2])
def test_a_wav_of_64_bit_integers(source, channels):
    expected = np.column_stack([VOICE, VOICE[::-1]][:channels])
    data = (expected.astype(float) * 2.0**63).astype("<i8").tobytes()
    form = struct.pack("<IHHIIHH", 16, 1, channels, RATE, RATE * 8 * channels, 8 * channels, 64)
    body = b"WAVEfmt " + form + b"data" + struct.pack("<I", len(data)) + data
    frames, header = decode(source(b"RIFF" + struct.pack("<I", len(body)) + body))
    np.testing.assert_array_equal(frames, expected)
    assert header.codec == "WAV PCM_64"


def test_files_that_cannot_be_joined_are_named(source):
    assert inspect(source(WAV + WAV)).warnings[0].startswith("unread bytes")
    for name in ("m4a", "m4a in fragments"):
        assert inspect(source(2 * content(name))).error.startswith("joined")


@pytest.mark.parametrize("name", ["wav", "gsm", "flac", "mp3", "aac", "m4a", "webm"])
def test_tags_before_and_after_change_nothing(source, name):
    cover = b"ID3\3\0\0\1\0\0\0" + np.random.default_rng(0).bytes(1 << 21)
    frames, header = decode(source(content(name)))
    tagged = decode(source(cover + content(name) + b"TAG" + b"a title".ljust(125)))
    np.testing.assert_array_equal(tagged[0], frames)
    assert tagged[1] == header


@pytest.mark.parametrize(("subtype", "valid"), [("PCM_32", 24), ("PCM_32", 16), ("PCM_24", 16)])
def test_samples_that_leave_part_of_their_slot_unused(source, subtype, valid):
    data = bytearray(written(VOICE, "WAVEX", subtype))
    data[data.index(b"fmt ") + 26] = valid
    np.testing.assert_array_equal(decode(source(data))[0][:, 0], VOICE)


def test_bytes_past_a_stale_header_are_named(source):
    found = inspect(source(with_wav_size(WAV, 24_000)))
    assert found.seconds == 0.75
    assert found.warnings[0].startswith("unread bytes: the header covers 24000 bytes")


@pytest.mark.parametrize(
    ("form", "subtype", "options"),
    [
        *(("WAV", kind, {}) for kind in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT")),
        *(("WAV", kind, {}) for kind in ("DOUBLE", "ULAW", "ALAW", "IMA_ADPCM", "MS_ADPCM")),
        *(("WAV", kind, {"endian": "BIG"}) for kind in ("PCM_16", "PCM_24", "FLOAT")),
        *(("WAV", kind, {}) for kind in ("GSM610", "G721_32", "NMS_ADPCM_16")),
        *((form, "PCM_24", {}) for form in ("WAVEX", "RF64")),
        *(("FLAC", kind, {}) for kind in ("PCM_S8", "PCM_16", "PCM_24")),
    ],
)
@pytest.mark.parametrize("channels", [1, 2, 9])
def test_wav_and_flac_samples_are_libsndfiles_to_the_bit(source, form, subtype, options, channels):
    channels = min(channels, 8 if form == "FLAC" else 2 if "ADPCM" in subtype else 9)
    channels = 1 if subtype.startswith(("GSM", "G721", "NMS")) else channels
    noise = np.random.default_rng(0).uniform(-1, 1, (70_001, channels))
    file = source(written(noise, form, subtype, **options))
    expected, _ = soundfile.read(file.path, 99_999, dtype="float32", always_2d=True)
    frames, header = decode(file)
    np.testing.assert_array_equal(frames, expected)
    assert header == read_stream(file, 0)[1]


def test_a_zips_member_is_read_in_place(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {"whole": WAV, "cut": WAV[:-100], "m4a": content("m4a")}.items():
            archive.writestr(name, data)
    np.testing.assert_array_equal(decode(Source(str(tmp_path / "a.zip"), "whole"))[0][:, 0], VOICE)
    assert inspect(Source(str(tmp_path / "a.zip"), "m4a")).seconds >= 4
    with pytest.raises(BadAudio, match="truncated"):
        decode(Source(str(tmp_path / "a.zip"), "cut"))


def test_a_playlist_opens_neither_a_file_nor_a_connection(tmp_path):
    (tmp_path / "real.wav").write_bytes(WAV)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.aac"
        lists = {
            "a.ffconcat": f"ffconcat version 1.0\nfile '{tmp_path / 'real.wav'}'\n",
            "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{address}\n#EXT-X-ENDLIST\n",
        }
        for name, text in lists.items():
            (tmp_path / name).write_text(text)
            assert inspect(Source(str(tmp_path / name))).error.startswith(("not audio", "unsup"))
        assert inspect(Source(address)).error.startswith("missing")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_file_of_unknown_length_stops_at_the_limit(source):
    hours = with_wav_size(written(np.zeros(150_000), "WAV", rate=10), 0)
    assert inspect(source(hours)).error == "too long: the limit is 4 hours"


@pytest.mark.parametrize("padding", [0, RATE])
def test_a_dc_offset_changes_no_measure(source, padding):
    def measures(offset):
        samples = np.append(VOICE / 8 + offset, np.zeros(padding))
        file = source(written(samples, "WAV", "FLOAT"))
        samples, conditions = prepare(file, {"denoise": True, "denoise_strength": 0.9})
        pauses = side_measures(file, samples)
        return [conditions["level_db"], *egemaps.load()(samples)["all"], *pauses.values()]

    np.testing.assert_allclose(measures(1640 / 32768), measures(0), rtol=1e-3, atol=1e-3)


def test_a_recording_with_no_offset_keeps_every_bit(source):
    np.testing.assert_array_equal(prepare(source(WAV), {})[0], VOICE)


@pytest.mark.parametrize(("gain", "cancels"), [(-1, True), (-0.7, True), (0, False), (1, False)])
def test_channels_that_cancel_give_the_voice_and_a_warning(source, gain, cancels):
    hiss = np.random.default_rng(0).normal(0, 1e-3, (len(VOICE), 2))
    file = source(written(np.column_stack([gain * VOICE, VOICE]) + hiss + 0.1, "WAV"))
    samples = prepare(file, {})[0]
    assert abs(np.corrcoef(samples, VOICE)[0, 1]) > 0.99
    assert samples.std() / VOICE.std() == pytest.approx(1 if cancels else (1 + gain) / 2, abs=0.01)
    assert [text[:15] for text in inspect(file).warnings] == ["channels cancel"] * cancels


@pytest.mark.parametrize("rate", [8000, 44_100])
@pytest.mark.parametrize("sound", ["hiss", "rumble", "hum", "clicks"])
def test_a_recording_with_no_voice_is_warned_of(source, sound, rate):
    hiss = np.random.default_rng(0).normal(0, 0.01, 3 * rate)
    samples = {
        "hiss": hiss,
        "rumble": np.convolve(hiss, 0.995 ** np.arange(2000), "same"),
        "hum": tone(3, 50, rate) + hiss,
        "clicks": np.where(np.arange(3 * rate) % rate == 99, 0.9, hiss / 10),
    }[sound]
    found = inspect(source(written(samples, "WAV", rate=rate)))
    assert (found.error, [text[:8] for text in found.warnings]) == ("", ["no voice"])


def test_a_voice_counts_only_where_it_is_kept(source):
    hiss = np.random.default_rng(0).normal(0, 0.01, 30 * RATE)
    data = written(np.append(hiss, VOICE + hiss[: len(VOICE)]), "WAV")
    assert inspect(source(data)).warnings == []
    assert inspect(source(data, [(0, 29)])).warnings[0].startswith("no voice")
