"""A job's log file: how the job writes it, and how `voxaudit run` follows it from outside.

The file is the one channel that reaches us from this machine, a container and a compute node alike.
"""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

AFFECTS_NO_RESULT = True
FINISHED, CRASHED, KEPT = "finished", "failed with ", "its earlier result still matches"
_LINE = re.compile(r"^\d{4}-\d\d-\d\d [\d:,]+ (?:(WARNING|ERROR) )?(.*)$", re.MULTILINE)
_COUNT = re.compile(r".*: (\d+) of (\d+)")
_EPOCH = re.compile(r"epoch (\d+),.*")


class Formatter(logging.Formatter):
    """Marks each line of what we say to the user. Other packages' warnings get no mark."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        if record.levelno < logging.WARNING or not record.name.startswith("voxaudit"):
            return super().format(record)
        mark = f"{self.formatTime(record)} {record.levelname}"
        return "\n".join(f"{mark} {line}" for line in record.getMessage().splitlines())


@dataclass
class JobLog:
    """What a job has said so far."""

    path: Path | None
    since: float = 0.0  # when the job was started
    epochs: int = 0  # of a job that trains a network
    share_done: float = 0.0
    errors: list[str] = field(default_factory=list)  # the lines of our own sentence
    crash: str = ""  # an exception that we did not foresee
    kept: bool = False
    finished: bool = False
    _bytes_read: int = 0
    _stale: float | None = None

    def __post_init__(self) -> None:
        """An earlier job's log stays until this one begins, which on a cluster can be hours."""
        with suppress(OSError):
            if self.path and (written := self.path.stat().st_mtime) < self.since:
                self._stale = written

    @property
    def began(self) -> bool:
        return self._bytes_read > 0

    def read_on(self) -> list[str]:
        """Take in the lines that are new, and return the warnings among them."""
        new = b""
        with suppress(OSError):
            if self.path and self.path.stat().st_mtime != self._stale:
                with self.path.open("rb") as file:
                    file.seek(self._bytes_read)
                    new = file.read()
        whole_lines = new[: new.rfind(b"\n") + 1]
        self._bytes_read += len(whole_lines)
        warnings = []
        for level, text in _LINE.findall(whole_lines.decode(errors="replace")):
            if level == "WARNING":
                warnings.append(text)
            elif level == "ERROR":
                self.errors.append(text)
            elif text.startswith(CRASHED):
                self.crash = text.removeprefix(CRASHED)
            elif count := _COUNT.fullmatch(text):
                self.share_done = int(count[1]) / max(1, int(count[2]))
            elif self.epochs and (epoch := _EPOCH.fullmatch(text)):
                self.share_done = int(epoch[1]) / self.epochs
            self.kept |= text == KEPT
            self.finished = text == FINISHED
        return warnings
