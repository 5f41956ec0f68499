"""Audio for the benchmarks: a real corpus's, cut to the lengths that they need, or synthetic."""

import argparse
from collections.abc import Iterator
from itertools import count, cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

from voxaudit.audio.prepare import prepare
from voxaudit.audio.source import SAMPLE_RATE, Source
from voxaudit.corpora.files import manifest_audio
from voxaudit.demo.voice import Voice, speak
from voxaudit.tables.users import read_user_table

# The first paper's Table I: (ill, gender) → people.
PITT_CELLS = {(1, "female"): 97, (1, "male"): 42, (0, "female"): 51, (0, "male"): 39}
PITT_SIZE = sum(PITT_CELLS.values())


def corpus_argument(description: str | None) -> Path | None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--corpus", type=Path, help="a manifest; without one, synthetic audio")
    corpus = parser.parse_args().corpus
    print(f"Audio: {corpus or 'SYNTHETIC; give a corpus for real speech'}")
    return corpus


def clips(corpus: Path | None, seconds: float) -> Iterator[np.ndarray]:
    """Without end. Each starts in another recording, and runs on into the next if it must."""
    recordings, length = _real(corpus) if corpus else _synthetic(), round(seconds * SAMPLE_RATE)
    for number in count():
        clip = next(recordings)
        while len(clip) < length:
            clip = np.append(clip, next(recordings))
        start = number * 7919 % (len(clip) - length + 1)
        yield clip[start : start + length]


def write_manifest(folder: Path, corpus: Path | None, size: int, seconds: float) -> dict[str, str]:
    """Clips with invented labels in Pitt's proportions, as the `corpus` of a config."""
    cells = [cell for cell, people in PITT_CELLS.items() for _ in range(people)]
    rng, rows = np.random.default_rng(0), []
    order = cycle(rng.permutation(PITT_SIZE))
    folder.mkdir(parents=True)
    for number, clip in enumerate(islice(clips(corpus, seconds), size)):
        soundfile.write(folder / f"{number}.wav", clip, SAMPLE_RATE)
        rows.append([f"{number}.wav", *cells[next(order)], rng.integers(50, 85)])
    table = pd.DataFrame(rows, columns=["path", "ill", "gender", "age"])
    table.to_csv(folder / "manifest.csv", index=False)
    return {"format": "manifest", "path": str(folder / "manifest.csv"), "label": "ill"}


def _real(manifest: Path) -> Iterator[np.ndarray]:
    for cell in cycle(read_user_table(manifest, required=["path"])["path"]):
        yield prepare(Source(str(manifest_audio(manifest, cell))), {})[0]


def _synthetic() -> Iterator[np.ndarray]:
    rng = np.random.default_rng(0)
    while True:
        resonances = rng.uniform([450, 1200, 2400], [800, 1800, 3200])
        voice = Voice(rng.uniform(100, 240), resonances, rng.uniform(0.3, 1.3))
        yield (0.5 * speak(voice, 2, rng)).astype(np.float32)
