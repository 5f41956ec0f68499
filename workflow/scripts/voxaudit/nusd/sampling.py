"""Which stretches of which recordings a network sees, and in what order.

A span is a row of (recording, start, stop): an index into the recordings and a range of steps,
which are samples or spectrogram frames. A span shorter than a segment is padded when it is cut.

Each training recording is cropped from a random start, and the crops are cut into segments. A run
draws as many of each class as the smaller has, once and not in every epoch.
"""

from collections.abc import Iterable, Sequence

import numpy as np

SAMPLE_RATE = 16_000
# DAIC-WOZ's shortest training recording lasts 67 s, so the paper's crop stands there.
ALWAYS_SETS_CROP_SECONDS = 60


def crop_length(lengths: np.ndarray, segment: int, steps_per_second: float) -> int:
    """The length that training recordings are cropped to: the shortest one's, outliers aside.

    A recording does not set the crop if it is shorter than a segment, or shorter than both a
    minute and half the median. It is used whole instead.
    """
    floor = max(segment, min(ALWAYS_SETS_CROP_SECONDS * steps_per_second, np.median(lengths) / 2))
    eligible = lengths[lengths >= floor]
    return int(eligible.min()) if len(eligible) else segment


def tile(recording: int, start: int, stop: int, segment: int) -> np.ndarray:
    """Spans that cover start to stop without overlap. The last may be short."""
    starts = np.arange(start, stop, segment)
    stops = np.minimum(starts + segment, stop)
    return np.column_stack([np.full(len(starts), recording), starts, stops])


def whole_spans(recordings: Iterable[int], lengths: np.ndarray, segment: int) -> np.ndarray:
    return np.concatenate([tile(index, 0, lengths[index], segment) for index in recordings])


def cropped_spans(
    recordings: Iterable[int],
    lengths: np.ndarray,
    crop: int,
    segment: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Each recording cropped at a random offset, then tiled."""
    spans = []
    for index in recordings:
        kept = min(crop, lengths[index])
        offset = int(rng.integers(lengths[index] - kept + 1))
        spans.append(tile(index, offset, offset + kept, segment))
    return np.concatenate(spans)


def balanced_subset(labels: np.ndarray, most: int | None, rng: np.random.Generator) -> np.ndarray:
    """Indices of shape (2, n), drawn without replacement: n is the smaller class, or `most`."""
    classes = [np.flatnonzero(labels == label) for label in (0, 1)]
    size = min(*map(len, classes), most or len(labels))
    return np.stack([rng.choice(members, size, replace=False) for members in classes])


def epoch_batches(per_class: int, half_batch: int, seed: int, epoch: int) -> np.ndarray:
    """An epoch's batches as indices into negatives followed by positives: (steps, 2 × half_batch).

    Each class is an endless run of shuffles. A short last batch is filled from the next shuffle,
    and the next epoch goes on from there. Epochs count from 1, and none depends on another having
    been drawn, so a resumed run needs no generator state.
    """
    drawn = -(-per_class // half_batch) * half_batch
    first, skip = divmod((epoch - 1) * drawn, per_class)
    shuffles = range(first, first + -(-(skip + drawn) // per_class))
    halves = []
    for label in (0, 1):
        orders = [
            np.random.default_rng([seed, 1 + label, n]).permutation(per_class) for n in shuffles
        ]
        stream = np.concatenate(orders)[skip : skip + drawn]
        halves.append(label * per_class + stream.reshape(-1, half_batch))
    return np.hstack(halves)


def probe_spans(
    speakers: Sequence[str], lengths: np.ndarray, segment: int, per_speaker: int
) -> np.ndarray:
    """Up to `per_speaker` disjoint spans, spread evenly over each speaker's recordings.

    A recording's short last span is left out unless it is the only one: its padding is no speech.
    """
    by_speaker: dict[str, list[np.ndarray]] = {}
    for index, speaker in enumerate(speakers):
        stop = lengths[index] // segment * segment or lengths[index]
        by_speaker.setdefault(speaker, []).append(tile(index, 0, stop, segment))
    chosen = []
    for tiles in by_speaker.values():
        spans = np.concatenate(tiles)
        picks = np.linspace(0, len(spans) - 1, min(per_speaker, len(spans))).round().astype(int)
        chosen.append(spans[picks])
    return np.concatenate(chosen)
