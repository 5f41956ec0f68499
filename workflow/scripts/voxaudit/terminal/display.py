"""A run while it lasts: its stage, its progress, and what its steps have to say.

Work is counted in seconds of one core. Each step starts from an estimate, which is corrected by
how long this run's steps of the same rule really take.
"""

import os
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from voxaudit.terminal.costs import stage_of
from voxaudit.workflow.job_log import JobLog

BAR, ERASE_LINE = 20, "\r\x1b[K"
# Where no line can be rewritten, one is added for each new stage, and after this much.
EVERY_PERCENT, EVERY_SECONDS = 25, 600
# A rule's own pace outweighs the others' once it has done this much work.
TRUSTED_FROM = 5.0
# A GPU or a queue changes some rules' pace a hundredfold, which says little about the others.
PACE_LIMITS = (0.5, 4.0)


@dataclass(eq=False)
class Step:
    rule: str
    wildcards: tuple[str, ...]
    work: float
    log: JobLog
    threads: int = 1

    def __str__(self) -> str:
        return f"{self.rule} ({', '.join(self.wildcards)})" if self.wildcards else self.rule


class Forecast:
    """Times are seconds on any one clock."""

    def __init__(self, counts: Mapping[str, int], typical: Callable[[str], float]) -> None:
        self.waiting = Counter(counts)
        self.running: dict[Step, float] = {}  # and since when
        self._unstarted = {rule: count * typical(rule) for rule, count in counts.items()}
        self._spent: dict[str, float] = defaultdict(float)
        self._expected: dict[str, float] = defaultdict(float)
        self._began: float | None = None
        self._percent = 0

    def start(self, step: Step, now: float) -> None:
        self.running[step] = now
        self.waiting -= Counter([step.rule])
        self._unstarted[step.rule] = max(0, self._unstarted.get(step.rule, 0) - step.work)
        self._began = now if self._began is None else self._began

    def end(self, step: Step, now: float, *, failed: bool = False) -> None:
        since = self.running.pop(step, now)
        if not (failed or step.log.kept):  # those say nothing about the pace
            self._spent[step.rule] += (now - since) * step.threads
            self._expected[step.rule] += step.work

    def outlook(self, now: float) -> tuple[int, float]:
        """The percentage that is done, and the seconds left."""
        so_far = {step: (now - since) * step.threads for step, since in self.running.items()}
        paces = self._paces(so_far)

        def work_left(step: Step) -> float:
            whole, spent = step.work * paces[step.rule], so_far[step]
            if step.log.share_done:
                return whole * (1 - step.log.share_done)
            return max(whole - spent, spent / 4)  # one that overruns is not about to end

        done = sum(self._spent.values()) + sum(so_far.values())
        rest = sum(map(work_left, so_far)) + sum(
            self._unstarted[r] * paces[r] for r in self.waiting
        )
        self._percent = max(self._percent, min(99, int(100 * done / (done + rest or 1))))
        elapsed = now - (now if self._began is None else self._began)
        cores = max(1, done / (elapsed or 1), sum(step.threads for step in so_far))
        return self._percent, max([rest / cores, *(work_left(s) / s.threads for s in so_far)])

    def _paces(self, so_far: Mapping[Step, float]) -> Mapping[str, float]:
        """By rule, the seconds that an expected second takes."""
        spent, expected = defaultdict(float, self._spent), defaultdict(float, self._expected)
        for step in so_far:
            if step.log.share_done:
                spent[step.rule] += so_far[step]
                expected[step.rule] += step.log.share_done * step.work
        usual = median([1.0, *(spent[rule] / expected[rule] for rule in spent)])
        usual = min(max(usual, PACE_LIMITS[0]), PACE_LIMITS[1])
        own = {r: (spent[r] + TRUSTED_FROM * usual) / (expected[r] + TRUSTED_FROM) for r in spent}
        return defaultdict(lambda: usual, own)


def duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def roughly(seconds: float) -> str:
    """No finer than an estimate deserves."""
    if seconds < 50:
        return "under a minute"
    unit = 60 if seconds < 20 * 60 else 5 * 60 if seconds < 2 * 3600 else 30 * 60
    return f"about {duration(unit * round(seconds / unit)).removesuffix(' 0 min')}"


class Display:
    """Lines that stay, and below them, in a terminal, one line that is rewritten.

    Snakemake's logging thread and our clock's both call it, so each holds `lock` meanwhile.
    """

    def __init__(self) -> None:
        self.lock, self.began = threading.RLock(), time.monotonic()
        self.forecast = Forecast({}, lambda rule: 0)
        self.held: list[str] = []
        self.stopping = False
        self.seconds_between_reads = 1
        self._screen, self._status = os.dup(2), ""
        self._is_live = os.isatty(2) and os.environ.get("TERM") != "dumb"
        self._followed: list[Step] = []  # the steps that may have more to say
        self._stage = "Planning"
        self._said: set[str] = set()
        self._last_line = (0, self.began)

    @contextmanager
    def shown(self, run_log: Path) -> Iterator[None]:
        """Meanwhile, all else that this process and its jobs print goes to the run's log."""
        over = threading.Event()
        clock = threading.Thread(target=self._tick, args=[over], daemon=True)
        sys.stdout.flush()
        originals = {1: os.dup(1), 2: self._screen}
        with run_log.open("ab") as file:
            for number in originals:
                os.dup2(file.fileno(), number)
        clock.start()
        try:
            yield
        finally:
            over.set()
            clock.join()
            self._read_logs()
            self._show("")
            with suppress(OSError):  # the log's disk may be full
                sys.stdout.flush()
            for number, original in originals.items():
                os.dup2(original, number)
                os.close(original)

    def start(self, step: Step) -> None:
        self.forecast.start(step, time.monotonic())
        # An earlier attempt's log is about to be overwritten.
        self._followed = [*(s for s in self._followed if s.log.path != step.log.path), step]
        self._refresh()

    def end(self, step: Step, *, failed: bool = False) -> None:
        self._read_logs([step])
        self.forecast.end(step, time.monotonic(), failed=failed)

    def say(self, text: str) -> None:
        self._write(f"{ERASE_LINE * bool(self._status)}{text}\n{self._status}")

    def say_once(self, text: str) -> None:
        """Each shard, or each attempt, may say the same."""
        if text and text not in self._said:
            self._said.add(text)
            self.say(text)

    def _tick(self, over: threading.Event) -> None:
        ticks = 0
        while not over.wait(1):
            with self.lock:
                if (ticks := ticks + 1) % self.seconds_between_reads == 0:
                    self._read_logs()
                self._refresh()

    def _read_logs(self, steps: list[Step] | None = None) -> None:
        for step in steps or self._followed:
            warnings = step.log.read_on()
            if step.rule == "read_corpus":  # a refusal, or `check`, is about to repeat them
                self.held += warnings
            else:
                self.say_once("\n".join(warnings))
        # A shared disk can show a log's end after the job's, so it is followed until then.
        self._followed = [step for step in self._followed if not step.log.finished]

    def _refresh(self) -> None:
        now, running = time.monotonic(), self.forecast.running
        if running:
            self._stage = stage_of(max(running, key=lambda step: step.work).rule)
        stage = "Stopping" if self.stopping else self._stage
        has_outlook = stage not in ("Planning", "Stopping")
        percent, seconds = self.forecast.outlook(now)
        so_far, left = f"{duration(now - self.began)} so far", f"{roughly(seconds)} left"
        last_percent, last_time = self._last_line
        is_news = stage not in self._said or percent >= last_percent + EVERY_PERCENT
        if self._is_live:
            bar = f"[{'#' * (BAR * percent // 100):-<{BAR}}] {percent:2}% {left}"
            self._show(f"{stage}: {bar if has_outlook else so_far}")
        elif (has_outlook and is_news) or now - last_time >= EVERY_SECONDS:
            self._said.add(stage)
            self._last_line = (percent, now)
            self.say(f"{stage}: {f'{percent}% done, {so_far}, {left}' if has_outlook else so_far}")

    def _show(self, status: str) -> None:
        with suppress(OSError):
            columns = os.get_terminal_size(self._screen).columns or 80
            status = status[: columns - 1]  # a line that wraps could not be erased
            if status != self._status:
                self._status = status
                self._write(ERASE_LINE + status)

    def _write(self, text: str) -> None:
        with suppress(OSError):  # a run outlives a closed terminal, or `| head`
            os.write(self._screen, text.encode(sys.stderr.encoding, "replace"))
