"""The peak memory of each step that hears one long synthetic recording, in a process of its own.

A step makes the library call of its job. Each imports only what that job does, so the imports
stand inside the steps.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from timing import gigabytes, report_limit
from voxaudit.audio.source import SAMPLE_RATE, Source
from voxaudit.audio.store import AudioStore
from voxaudit.demo.voice import Voice, speak
from voxaudit.tables import write_table

LIMIT_GIGABYTES = 1.5
AUDIO, STORE = "long.wav", "plain.f32"


def write_recording(folder: Path, minutes: int, rate: int, channels: int) -> None:
    """A minute of voice and pauses, again and again, with a little noise and a DC offset."""
    rng = np.random.default_rng(0)
    voice = 0.3 * speak(Voice(140, np.array([600, 1400, 2600]), 0.5), 60, rng)
    voice = voice * (np.arange(len(voice)) // SAMPLE_RATE % 4 > 0)
    minute = soxr.resample(voice, SAMPLE_RATE, rate)[:, None]
    minute = minute + rng.normal(0.01, 0.001, (len(minute), channels))
    with soundfile.SoundFile(folder / AUDIO, "w", rate, channels) as file:
        for _ in range(minutes):
            file.write(minute)


def sources(folder: Path) -> dict[str, Source]:
    return {"long": Source(str(folder / AUDIO))}


def check(folder: Path) -> None:
    from voxaudit.corpora.inspection import inspect

    assert not inspect(sources(folder)["long"]).error


def prepare(
    folder: Path, store: str = "other.f32", denoise: bool = False, change: Any = None
) -> None:
    from voxaudit.audio.prepare import write_store

    cleaning = {"denoise": denoise, "denoise_strength": 0.9, "normalise": True}
    index = write_store(sources(folder), cleaning, folder / store, change)
    assert index["fault"].isna().all()
    write_table(index, (folder / store).with_suffix(".tsv"))


def perturb(folder: Path, name: str) -> None:
    from voxaudit.audio import perturb

    changes = {
        "noise": partial(perturb.noise, snr=10),
        "telephone": perturb.telephone,
        "codec": perturb.codec,
        "reverberation": perturb.reverberation,
        "level": perturb.level,
    }
    prepare(folder, change=changes[name])


def pauses(folder: Path) -> None:
    from voxaudit.shortcuts.measures import measure_each

    measure_each(sources(folder), AudioStore([folder / STORE]))


def extract(folder: Path, name: str) -> None:
    from voxaudit.features.loading import load_baseline
    from voxaudit.features.shards import write_shard

    extractor, _ = load_baseline(name)
    write_shard(extractor, AudioStore([folder / STORE]), folder / f"{name}.npz", title=name)


def encode(folder: Path) -> None:
    from encoder_baseline import MODEL
    from voxaudit.features import wav2vec2
    from voxaudit.features.fetch import fetch_model
    from voxaudit.features.shards import write_shard

    extractor = wav2vec2.load(fetch_model(MODEL)["folder"], "fp32")
    write_shard(extractor, AudioStore([folder / STORE]), folder / "encoded.npz", title=MODEL)


STEPS: dict[str, Callable[[Path], None]] = {
    "prepare": partial(prepare, store=STORE),  # the others read what it stores
    "check": check,
    "pauses": pauses,
    **{name: partial(extract, name=name) for name in ("mfcc", "egemaps")},
    "denoise": partial(prepare, denoise=True),
    "noise": partial(perturb, name="noise"),
    **{n: partial(perturb, name=n) for n in ("telephone", "codec", "reverberation", "level")},
    "wav2vec2": encode,
}


def peak(step: str, folder: Path) -> float:
    STEPS[step](folder)
    return gigabytes(resource.getrusage(resource.RUSAGE_SELF))


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=120)
    parser.add_argument("--rate", type=int, default=44_100)
    parser.add_argument("--channels", type=int, default=2)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    given = parser.parse_args()

    print(f"{given.minutes} minutes of SYNTHETIC audio, {given.rate} Hz, {given.channels} channels")
    met = []
    with (
        tempfile.TemporaryDirectory() as name,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        folder = Path(name)
        pool.submit(write_recording, folder, given.minutes, given.rate, given.channels).result()
        for step in dict.fromkeys(["prepare", *given.steps]):
            found = pool.submit(peak, step, folder).result()
            met.append(report_limit(step, found, LIMIT_GIGABYTES, " GB"))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
