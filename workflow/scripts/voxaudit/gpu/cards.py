"""Sharing a workstation's cards among jobs. The Snakefile uses this, so it needs no torch."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import Any

AFFECTS_NO_RESULT = True


def count_cards() -> int:
    """How many NVIDIA cards this machine's jobs may use."""
    try:
        listed = subprocess.check_output(["nvidia-smi", "-L"], stderr=subprocess.DEVNULL, text=True)
    except (OSError, subprocess.CalledProcessError):
        return 0
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is None:
        return sum(line.startswith("GPU ") for line in listed.splitlines())

    def exists(name: str) -> bool:
        return (f"GPU {name}:" if name.isdigit() else f"UUID: {name or '?'}") in listed

    # CUDA stops at the first entry that names no card.
    return len(list(takewhile(exists, map(str.strip, chosen.split(",")))))


def grants_a_gpu(resources: Mapping[str, Any]) -> bool:
    """Whether a job's resources hold a GPU, under any of the names that SLURM's plugin takes."""
    counts = (int(resources.get(name) or 0) for name in ("gpu", "gpus", "nvidia_gpu"))
    return any(counts) or str(resources.get("gres", "")).startswith("gpu")


def hide_cards() -> None:
    """From this process and its children. CUDA reads the variable once, when it is first used."""
    os.environ["CUDA_VISIBLE_DEVICES"] = ""


@contextmanager
def least_busy(cards: Sequence[str]) -> Iterator[int]:
    """The index of the card with the fewest of this user's jobs, held until the block ends.

    Snakemake counts GPUs, and does not say which is free. The locks die with their process.
    """
    if len(cards) == 1:
        yield 0
        return
    from filelock import FileLock, Timeout

    for seat in count():
        for index, card in enumerate(cards):
            lock = FileLock(Path(tempfile.gettempdir(), f"voxaudit-{os.getuid()}-{card}-{seat}"))
            with suppress(Timeout):
                lock.acquire(blocking=False)
            if lock.is_locked:
                try:
                    yield index
                finally:
                    lock.release()
                return
