"""Whether anything in a recording has a voice's pitch.

A whisper or a very hoarse voice can have none, and a buzz or a beep has one.
"""

import numpy as np

FRAME_SECONDS = 0.06
MOST_FRAMES = 100
LOWEST_HERTZ, HIGHEST_HERTZ = 65, 1000
# Above this, a hoarse voice's noise would hide its pitch.
BAND_HERTZ = 2000
# 0 is a frame that repeats exactly, and noise gives about 1.
VOICED_BELOW = 0.5
VOICED_SHARE = 0.1


def has_voice(samples: np.ndarray, rate: int) -> bool:
    """Whether a tenth of the loud frames repeat at a voice's pitch. A buzz or a beep does too."""
    size = round(FRAME_SECONDS * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    power = np.einsum("ij,ij->i", frames, frames)
    order = np.argsort(-power)[: max(np.count_nonzero(power) // 2, 1)]
    # The loudest find a short answer in a long pause, and the spread a voice under a loud knock.
    choices = order[:MOST_FRAMES], order[:: -(-len(order) // MOST_FRAMES)]
    return any(
        np.mean(aperiodicity(frames[chosen], rate) < VOICED_BELOW) >= VOICED_SHARE
        for chosen in choices
    )


def aperiodicity(frames: np.ndarray, rate: int) -> np.ndarray:
    """Each frame's least normalised difference from a delayed copy of itself, as in YIN."""
    size, longest = frames.shape[1], rate // LOWEST_HERTZ
    spectra = np.fft.rfft(frames - frames.mean(axis=1, keepdims=True), 2 * size)
    power = np.abs(spectra) ** 2 * (np.fft.rfftfreq(2 * size, 1 / rate) < BAND_HERTZ)
    lags = np.arange(longest + 1)
    products = np.fft.irfft(power)[:, : longest + 1] / (size - lags)
    difference = (products[:, :1] - products)[:, 1:].clip(min=1e-30)
    normalised = difference * lags[1:] / difference.cumsum(axis=1)
    return normalised[:, rate // HIGHEST_HERTZ :].min(axis=1)
