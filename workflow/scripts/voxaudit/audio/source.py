"""Where a recording's audio lies, and which parts of it count."""

from dataclasses import dataclass

from voxaudit.audio.intervals import Interval

SAMPLE_RATE = 16_000
CLIPPED_SHARE = 0.001  # of the samples, above which a recording counts as clipped


class BadAudio(Exception):
    """Audio that cannot be used. The message is the cause, without the file's name."""


@dataclass(frozen=True)
class Source:
    path: str
    member: str | None = None  # the file's name inside `path`, when that is a zip
    intervals: list[Interval] | None = None  # the parts to keep, joined in order; None keeps all
    interviewer: list[Interval] | None = None  # where someone else speaks, if that is known

    @property
    def file(self) -> str:
        """The name to show in a message."""
        return f"{self.path}:{self.member}" if self.member else self.path
