"""Audio files as recorders, phones and browsers write them."""

import io
from types import SimpleNamespace

import av
import numpy as np
import soundfile

from corpus_fixtures import RATE
from voxaudit.demo.voice import Voice, speak


def speech(seconds=2.0, seed=0):
    """A synthetic voice after a pause, so that a variable bitrate varies."""
    rng = np.random.default_rng(seed)
    voice = 0.3 * speak(Voice(140, np.array([600, 1400, 2600]), 0.5), seconds, rng)
    voice[-len(voice) // 4 :] *= 0.01
    return np.round((voice - voice.mean()) * 32768).astype(np.float32) / 32768


def encoded(samples, container, codec, *, rate=RATE, piped=False, options=None, tracks=1):
    """Through a pipe, a writer cannot go back to put the length in its header."""
    buffer = io.BytesIO()
    target = SimpleNamespace(write=buffer.write) if piped else buffer
    with av.open(target, "w", format=container, options=options or {}) as file:
        streams = [file.add_stream(codec, rate=rate, layout="mono") for _ in range(tracks)]
        for stream in streams:
            frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
            frame.sample_rate, frame.pts = RATE, 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def restamped(content, container, change):
    """`change` gives each packet's new time from its number and its time, or None to drop it."""
    with av.open(io.BytesIO(content)) as old, av.open(out := io.BytesIO(), "w", container) as new:
        stream = new.add_stream_from_template(old.streams.audio[0])
        for number, packet in enumerate(p for p in old.demux() if p.size):
            if (time := change(number, packet.pts * packet.time_base)) is not None:
                packet.pts = packet.dts = round(time / packet.time_base)
                packet.stream = stream
                new.mux(packet)
    return out.getvalue()


def written(samples, form, subtype=None, rate=RATE, **options):
    buffer = io.BytesIO()
    soundfile.write(buffer, samples, rate, subtype, format=form, **options)
    return buffer.getvalue()


def with_wav_size(content, size):
    """The data chunk's size replaced, and the file's to match."""
    at = content.index(b"data") + 4
    outer = min(size + at - 4, 0xFFFFFFFF).to_bytes(4, "little")
    return content[:4] + outer + content[8:at] + size.to_bytes(4, "little") + content[at + 4 :]


def without_xing(mp3):
    """From its second frame on."""
    return mp3[mp3.index(mp3[:2], mp3.index(b"LAME")) :]


def without_end_flag(ogg):
    start = ogg.rindex(b"OggS")
    page = bytearray(ogg[start:])
    page[5] &= ~4
    page[22:26], checksum = bytes(4), 0
    for byte in page:
        checksum ^= byte << 24
        for _ in range(8):
            checksum = checksum << 1 ^ (0x104C11DB7 if checksum >> 31 else 0)
    page[22:26] = checksum.to_bytes(4, "little")
    return ogg[:start] + page
