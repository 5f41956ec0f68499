"""What a clinic does to a recording. Each change keeps the length, and is the same in every run.

Noise is set against the recording's mean power. The telephone is a Butterworth band in G.711 µ-law.
The room measures 5 × 4 × 2.8 m, and its microphone is 1.5 m away.
"""

import io
import zlib
from collections.abc import Callable, Mapping
from functools import cache, partial

import av
import numpy as np
import soundfile
import soxr
from scipy.signal import butter, fftconvolve, sosfilt

from voxaudit.audio.source import SAMPLE_RATE
from voxaudit.audio.stretches import in_stretches, peak, spread

TELEPHONE_RATE, TELEPHONE_BAND = 8000, (300, 3400)
OPUS_BIT_RATE = 16_000
ROOM_METRES, REVERBERATION_SECONDS = (5.0, 4.0, 2.8), 0.5
SPEAKER, MICROPHONE = (1.6, 1.7, 1.2), (3.1, 1.9, 1.0)
LEVEL_DB = -20


def noise(samples: np.ndarray, snr: float) -> np.ndarray:
    """White noise, `snr` dB under the recording's mean power."""
    rng = np.random.default_rng(zlib.crc32(np.ascontiguousarray(samples).data))
    usual = spread(samples)

    def add(part: np.ndarray) -> np.ndarray:
        white = rng.standard_normal(len(part))
        unit = white.std() or 1  # a long recording's last stretch can be one sample
        white *= usual
        white /= unit
        white *= 10 ** (-snr / 20)
        white += part
        return white

    return within_range(in_stretches(add, samples))


def telephone(samples: np.ndarray) -> np.ndarray:
    """A landline: its band, at 8 kHz, in G.711's µ-law."""
    band = butter(4, TELEPHONE_BAND, "bandpass", fs=SAMPLE_RATE, output="sos")
    return in_stretches(partial(over_line, band=band, coding="ULAW"), samples, SAMPLE_RATE)


def over_line(samples: np.ndarray, band: np.ndarray, coding: str) -> np.ndarray:
    narrow = soxr.resample(sosfilt(band, samples), SAMPLE_RATE, TELEPHONE_RATE)
    soundfile.write(
        line := io.BytesIO(), within_range(narrow), TELEPHONE_RATE, coding, format="WAV"
    )
    return _like(samples, *soundfile.read(io.BytesIO(line.getvalue())))


def codec(samples: np.ndarray) -> np.ndarray:
    """Opus, as in a voice message or a video call."""
    opus = partial(through_codec, form="ogg", encoder="libopus", bit_rate=OPUS_BIT_RATE)
    return in_stretches(opus, samples, SAMPLE_RATE)


def through_codec(samples: np.ndarray, form: str, encoder: str, bit_rate: int) -> np.ndarray:
    sent = within_range(samples.copy())
    frame = av.AudioFrame.from_ndarray(sent[None], format="flt", layout="mono")
    frame.rate = SAMPLE_RATE
    if encoder == "aac":  # with no time of its start, it would come late
        frame.pts = 0
    with av.open(message := io.BytesIO(), "w", format=form) as container:
        stream = container.add_stream(encoder, rate=SAMPLE_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate = bit_rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    # libsndfile refuses the streams of some lengths under a second.
    with av.open(io.BytesIO(message.getvalue()), "r") as heard:
        frames = list(heard.decode(audio=0))
    return _like(samples, np.concatenate([each.to_ndarray()[0] for each in frames]), frames[0].rate)


def reverberation(samples: np.ndarray) -> np.ndarray:
    """A bare consulting room, with the microphone across the desk."""
    return in_room(samples, room_response())


def in_room(samples: np.ndarray, response: np.ndarray) -> np.ndarray:
    """The level stays."""
    usual, delay = spread(samples), np.abs(response).argmax()
    heard = in_stretches(
        lambda part: fftconvolve(part, response)[delay:][: len(part)], samples, len(response)
    )
    own = spread(heard)
    heard *= usual
    heard /= own
    return within_range(heard)


def level(samples: np.ndarray) -> np.ndarray:
    return samples * np.float32(10 ** (LEVEL_DB / 20))


@cache
def room_response() -> np.ndarray:
    import pyroomacoustics as acoustics

    absorption, order = acoustics.inverse_sabine(REVERBERATION_SECONDS, ROOM_METRES)
    walls = acoustics.Material(absorption)
    acoustics.constants.set("num_threads", 1)  # or the rounding would depend on the machine
    room = acoustics.ShoeBox(ROOM_METRES, SAMPLE_RATE, materials=walls, max_order=order)
    room.add_source(SPEAKER).add_microphone(MICROPHONE).compute_rir()
    return room.rir[0][0]


def perturbation(kind: str, arguments: Mapping[str, float]) -> Callable[[np.ndarray], np.ndarray]:
    changes: dict[str, Callable[..., np.ndarray]] = {
        "noise": noise,
        "telephone": telephone,
        "codec": codec,
        "reverberation": reverberation,
        "level": level,
    }
    return partial(changes[kind], **arguments)


def _like(original: np.ndarray, changed: np.ndarray, rate: int) -> np.ndarray:
    changed = soxr.resample(changed, rate, SAMPLE_RATE)[: len(original)]
    return within_range(np.pad(changed, (0, len(original) - len(changed))))


def within_range(samples: np.ndarray) -> np.ndarray:
    """Turned down as a whole and in place if need be, since clipping would be a second change."""
    samples /= max(1.0, peak(samples))
    return samples.astype(np.float32, copy=False)
