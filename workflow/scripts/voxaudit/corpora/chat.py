"""CHAT transcripts: who speaks when, and what the header says of the participant.

Other speakers' utterances are cut out with any overlap. An interviewer's remark that has no times
stays in the audio, and `check` counts those.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from pylangacq import CHAT

from voxaudit.audio.source import Interval, Source, merge, subtract

PARTICIPANT = "PAR"
BULLET = re.compile(r"\x15(\d+)_(\d+)\x15")


class BadTranscript(Exception):
    """A transcript that cannot be read. The message is the cause, without the file's name."""


@dataclass
class Transcript:
    age: int | None = None
    sex: str | None = None
    group: str | None = None
    education: str | None = None
    participant: list[Interval] = field(default_factory=list)
    others: list[Interval] = field(default_factory=list)
    reversed_bullets: int = 0
    # Untimed utterances of other speakers amid the participant's: they stay in the audio.
    untimed_interruptions: int = 0

    def doubts(self) -> list[str]:
        counts = {
            "reversed times are ignored": self.reversed_bullets,
            "utterances of other speakers have no times, and may stay in the audio": (
                self.untimed_interruptions
            ),
        }
        return [f"{count} {what}" for what, count in counts.items() if count]

    def source(self, audio: Path, *, keep_pauses: bool) -> Source:
        """The participant's speech, or all from its start to its end, less anyone else's."""
        speech = merge(self.participant)
        span = [(speech[0][0], speech[-1][1])]
        return Source(
            str(audio),
            intervals=subtract(span if keep_pauses else speech, self.others),
            interviewer=subtract(self.others, speech),
        )


def read_transcript(path: Path) -> Transcript:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadTranscript("not UTF-8 text: download the transcript again") from error
    except OSError as error:
        raise BadTranscript(f"unreadable: {error.strerror}") from error
    # Strict mode rejects much that Pitt holds, such as `&uh` and old media names.
    chat = CHAT.from_strs([text], strict=False, mor_tier=None, gra_tier=None)
    people = [person for person in chat.participants() if person.code == PARTICIPANT]
    if "@Begin" not in text or not people:
        raise BadTranscript("not a CHAT transcript with a PAR speaker: download it again")
    # pylangacq loses an age that is written without a semicolon.
    age = re.search(rf"^@ID:[^|\n]*\|[^|\n]*\|{PARTICIPANT}\|\s*(\d+)", text, re.MULTILINE)
    person = people[0]
    transcript = Transcript(
        int(age[1]) if age else None, person.sex, person.group, person.education
    )
    _add_times(transcript, chat)
    return transcript


def _add_times(transcript: Transcript, chat: CHAT) -> None:
    untimed = 0
    for utterance in chat.utterances():
        speaker = utterance.participant
        if not (speaker and utterance.tiers):  # a header in mid-file
            continue
        # `time_marks` holds only the first bullet of an utterance; the raw tier has them all.
        bullets = [(int(a), int(b)) for a, b in BULLET.findall(utterance.tiers[speaker])]
        timed = [(start / 1000, stop / 1000) for start, stop in bullets if stop > start]
        transcript.reversed_bullets += sum(stop < start for start, stop in bullets)
        if speaker != PARTICIPANT:
            transcript.others += timed
            untimed += bool(transcript.participant and not timed)
        elif timed:
            transcript.participant += timed
            transcript.untimed_interruptions = untimed
