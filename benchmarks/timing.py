"""What the benchmarks share: timing rivals in one run, and reporting a ratio against its target."""

import os
import resource
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from statistics import median
from typing import Any


@dataclass(frozen=True)
class Timed:
    seconds: list[float]
    answer: Any


def race(
    rivals: Mapping[str, Callable[[], Any]], rounds: int, until: float = float("inf")
) -> dict[str, Timed]:
    """Time each rival once a round, so that a slow spell of the machine falls on all alike.

    Warm them up first, unless start-up is what is being measured. No round but the first begins
    if it would end after `until`, on `perf_counter`'s clock.
    """
    seconds: dict[str, list[float]] = {name: [] for name in rivals}
    answers = {}
    for _ in range(rounds):
        for name, run in rivals.items():
            start = time.perf_counter()
            answers[name] = run()
            seconds[name].append(time.perf_counter() - start)
        if time.perf_counter() + sum(times[-1] for times in seconds.values()) > until:
            break
    return {name: Timed(seconds[name], answers[name]) for name in rivals}


def report(
    work: str, baseline: Timed, tuned: Timed, *, target: float | None, agrees: bool, agreement: str
) -> bool:
    """Print one row, and return whether the answers agree and the median ratio meets any target."""
    ratios = [slow / fast for slow, fast in zip(baseline.seconds, tuned.seconds, strict=True)]
    fast_enough = target is None or median(ratios) >= target
    goal = "no target" if target is None else f"target {target}x {_verdict(fast_enough)}"
    print(
        f"{work}: {median(baseline.seconds):.3g} s -> {median(tuned.seconds):.3g} s, "
        f"{median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f}), {goal}; "
        f"{agreement} {_verdict(agrees)}"
    )
    return fast_enough and agrees


def machine() -> str:
    """A line that says how far to trust the timings beside it."""
    return f"{os.cpu_count()} CPUs, load average {os.getloadavg()[0]:.2f} over the last minute"


def report_limit(work: str, value: float, limit: float, unit: str) -> bool:
    print(f"{work}: {value:.3g}{unit}, limit {limit:g}{unit} {_verdict(value < limit)}")
    return value < limit


def gigabytes(usage: resource.struct_rusage) -> float:
    """The most memory that a process has held."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"
