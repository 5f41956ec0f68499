"""Synthetic noise and music, each drawn afresh from a generator: what no voice model can judge."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, sosfilt

from voxaudit.audio.source import SAMPLE_RATE as RATE

SCALE = np.array([0, 2, 4, 5, 7, 9, 11, 12])
CHORDS = ((0, 4, 7), (0, 3, 7), (0, 4, 7, 10), (0, 5, 7), (0, 3, 7, 10), (0, 7, 16))


def coloured(count: int, rng: Generator, slope: float) -> np.ndarray:
    """Its power falls as the frequency to the power of `slope`."""
    hertz = np.fft.rfftfreq(count, 1 / RATE).clip(min=20)
    sound = np.fft.irfft(np.fft.rfft(rng.normal(size=count)) * hertz ** (-slope / 2), count)
    return sound / sound.std()


def band(count: int, rng: Generator) -> np.ndarray:
    low = rng.uniform(80, 1500)
    edges = low, min(low * rng.uniform(2, 8), 7500)
    return sosfilt(butter(2, edges, "bandpass", fs=RATE, output="sos"), rng.normal(size=count))


def gusts(count: int, rng: Generator) -> np.ndarray:
    """Wind or traffic, which swells and fades."""
    knots = rng.normal(0, 0.7, 2 + int(count / RATE * rng.uniform(1, 6)))
    swell = np.exp(np.interp(np.linspace(0, len(knots) - 1, count), range(len(knots)), knots))
    return swell * coloured(count, rng, rng.uniform(0.5, 2))


def hum(count: int, rng: Generator) -> np.ndarray:
    """The mains and its harmonics, over a fan."""
    orders = np.arange(1, rng.integers(4, 30))
    phases = 2 * np.pi * rng.choice([50, 60, 100, 120]) * np.outer(np.arange(count) / RATE, orders)
    sound = np.sin(phases + rng.uniform(0, 7, len(orders))) @ (rng.random(len(orders)) / orders)
    return sound / sound.std() + 10 ** rng.uniform(-1.5, 0) * coloured(count, rng, 1)


def clicks(count: int, rng: Generator) -> np.ndarray:
    """Typing or handling."""
    knocks = np.zeros(count)
    knocks[rng.integers(0, count, 2 + int(count / RATE * rng.uniform(2, 15)))] = 1
    ring = band(1600, rng) * np.exp(-np.arange(1600) / rng.uniform(30, 300))
    return fftconvolve(knocks, ring)[:count]


def instrument(rng: Generator, held: bool = False) -> Callable[[float, int], np.ndarray]:
    """It plays a MIDI note for a number of samples: struck, or blown with or without vibrato."""
    orders = np.arange(1, rng.integers(3, 25))
    gains = orders ** -rng.uniform(0.5, 2) * np.exp(rng.normal(0, 0.6, len(orders)))
    gains[1::2] *= rng.choice([1, 1, 0.1])  # a clarinet lacks the even harmonics
    decay = rng.uniform(1, 5) * (rng.random() < (0.25 if held else 0.6))
    cents, speed = rng.uniform(5, 30) * (not decay and rng.random() < 0.5), rng.uniform(4.5, 7)

    def play(note: float, count: int) -> np.ndarray:
        time, hertz = np.arange(count) / RATE, 440 * 2 ** ((note - 69) / 12)
        bent = hertz * 2 ** (cents / 1200 * np.sin(2 * np.pi * speed * time + rng.uniform(0, 7)))
        heard = orders[orders * hertz < 0.48 * RATE]
        waves = np.sin(np.outer(2 * np.pi * np.cumsum(bent) / RATE, heard).astype("f4"))
        sound = waves * np.exp(-decay * np.outer(time, heard**0.5).astype("f4")) @ gains[heard - 1]
        return sound * np.minimum(1, np.minimum(time / 0.01, time[::-1] / 0.02))

    return play


def held_tone(count: int, rng: Generator) -> np.ndarray:
    return instrument(rng, held=True)(int(rng.integers(43, 77)), count)


def melody(count: int, rng: Generator) -> np.ndarray:
    play, key, beat = instrument(rng), rng.integers(45, 70), int(rng.uniform(0.15, 0.4) * RATE)
    lengths = beat * rng.integers(1, 3, count // beat + 1)
    lengths = lengths[: np.searchsorted(lengths.cumsum(), count) + 1]
    return np.concatenate([play(key + rng.choice(SCALE), length) for length in lengths])[:count]


def chords(count: int, rng: Generator) -> np.ndarray:
    play, key, bar = instrument(rng), rng.integers(43, 62), int(rng.uniform(0.5, 2) * RATE)
    bars = [
        np.sum([play(root + step, bar) for step in CHORDS[rng.integers(len(CHORDS))]], axis=0)
        for root in key + rng.choice(SCALE, count // bar + 1)
    ]
    return np.concatenate(bars)[:count]


def drums(count: int, rng: Generator) -> np.ndarray:
    time, beat = np.arange(RATE // 2) / RATE, int(rng.uniform(0.12, 0.35) * RATE)

    def skin(hertz: float, decay: float) -> np.ndarray:
        falling = hertz * (1 + np.exp(-30 * time))
        return np.sin(2 * np.pi * np.cumsum(falling) / RATE) * np.exp(-decay * time)

    hiss = rng.normal(size=len(time))
    kick, tom = skin(rng.uniform(45, 70), 12), skin(rng.uniform(90, 200), 10)
    snare = 0.5 * (skin(180, 25) + hiss * np.exp(-rng.uniform(15, 30) * time))
    kit = kick, tom, snare, 0.15 * np.diff(hiss, prepend=0) * np.exp(-50 * time)
    sound = np.zeros(count + len(time))
    for start in range(0, count, beat):
        for drum in rng.choice(len(kit), rng.integers(1, 3), replace=False):
            sound[start : start + len(time)] += kit[drum]
    return sound[:count]


NOISES: dict[str, Callable[[int, Generator], np.ndarray]] = {
    "white noise": lambda count, rng: coloured(count, rng, 0),
    "pink to brown noise": lambda count, rng: coloured(count, rng, rng.uniform(1, 2)),
    "band of noise": band,
    "gusts": gusts,
    "hum": hum,
    "clicks": clicks,
}
MUSIC = {"chords": chords, "melody": melody, "held tone": held_tone, "drums": drums}


def other_sound(kind: str, seconds: float, rng: Generator) -> np.ndarray:
    """As a microphone would hear it, with a little noise of its own."""
    sound = (NOISES | MUSIC)[kind](int(seconds * RATE), rng)
    sound = sound / sound.std() + 10 ** rng.uniform(-3, -1.5) * coloured(len(sound), rng, 1)
    return (rng.uniform(0.1, 0.8) * sound / np.abs(sound).max()).astype("f4")
