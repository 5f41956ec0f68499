"""Reading a corpus of any format, looking at its audio for problems, and drawing its split."""

import hashlib
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field, replace
from itertools import cycle
from typing import Any

import pandas as pd

from voxaudit.audio import decode
from voxaudit.audio.decode import DECODE_UP_TO_SECONDS
from voxaudit.audio.source import BadAudio, Source, sample_ranges
from voxaudit.audio.stream import read_stream
from voxaudit.corpora import challenge, daic_woz, manifest, pitt
from voxaudit.corpora.feature_tables import row_problems
from voxaudit.corpora.formats import has_audio, is_scored
from voxaudit.corpora.model import Corpus, Problem
from voxaudit.corpora.table_rows import examine_rows, tables_of
from voxaudit.digests import content_digest, member_digest
from voxaudit.errors import InputError

PAST_THE_END_SECONDS = 0.1

# Each gets the keys of the study's config that a reader may use, `corpus` among them.
READERS = {
    "manifest": manifest.read,
    "pitt": pitt.read,
    "daic-woz": daic_woz.read,
    "adress": challenge.read_adress,
    "adresso": challenge.read_adresso,
}
# Dealt in this order, so that a class of two speakers reaches train and dev.
THREE_WAYS = ("train", "dev", "train", "test", "train")
TWO_WAYS = ("train", "dev", "train", "train")


@dataclass
class Findings:
    seconds: float = 0.0
    digest: str = ""
    sound: str = ""  # a digest of the samples, or of the file if it is too long to decode now
    error: str = ""
    warnings: list[str] = field(default_factory=list)


def read_corpus(settings: Mapping[str, Any], threads: int = 1) -> tuple[Corpus, dict[str, str]]:
    """The corpus with only its usable recordings, and a digest of each one's audio file.

    With no audio the digests are of the features, where those could tell two recordings apart.
    Bad input never raises: it ends up in the corpus's problems.
    """
    try:
        corpus = READERS[settings["corpus"]["format"]](settings)
    except InputError as error:
        empty = pd.DataFrame(columns=["recording", "speaker", "gender", "age"])
        corpus = Corpus(empty, {}, [Problem("error", "", "", str(error))])
    if not has_audio(settings["corpus"]):
        return _inspect_tables(corpus, settings)
    with ThreadPoolExecutor(threads) as pool:
        found = dict(zip(corpus.sources, pool.map(inspect, corpus.sources.values()), strict=True))

    problems = [
        Problem("warning", corpus.sources[recording].file, recording, warning)
        for recording, findings in found.items()
        for warning in findings.warnings
    ]
    problems += corpus.problems
    unusable = {p.recording for p in corpus.problems if p.severity in ("error", "excluded")}
    unusable.update(name for name, findings in found.items() if findings.error)
    usable = pd.Series({name: source.file for name, source in corpus.sources.items()}, dtype=str)
    usable = usable.drop(list(unusable), errors="ignore")
    problems += _row_problems(corpus, settings, usable)
    problems += [
        Problem("error", corpus.sources[recording].file, recording, findings.error)
        for recording, findings in found.items()
        if findings.error
    ]
    problems += _copies(corpus, {name: found[name] for name in usable.index})

    left_out = {p.recording for p in problems if p.severity in ("error", "excluded")}
    kept = corpus.recordings[~corpus.recordings["recording"].isin(left_out)].copy()
    kept.insert(2, "seconds", [round(found[name].seconds, 3) for name in kept["recording"]])
    sources = {name: corpus.sources[name] for name in kept["recording"]}
    digests = {name: found[name].digest for name in sources}
    return replace(corpus, recordings=kept, sources=sources, problems=problems), digests


def corpus_record(
    corpus: Corpus, digests: Mapping[str, str], described: Mapping[str, Any]
) -> dict[str, Any]:
    """What later jobs know of a corpus, as JSON. `described` is its section of the config."""
    table = corpus.recordings.astype(object).where(corpus.recordings.notna(), None)
    seconds = dict(zip(table["recording"], table.get("seconds", []), strict=True))
    record = {
        "recordings": table.to_dict("list"),
        "audio": {
            name: {"source": asdict(source), "digest": digests[name], "seconds": seconds[name]}
            for name, source in corpus.sources.items()
        },
        "cohort_lists": corpus.cohort_lists,
        "scored": is_scored(described),
        "tables": corpus.tables,
        "feature_tables": described.get("feature_tables", {}),
    }
    if has_audio(described):
        return record
    return record | {"manifest": described["path"], "names": corpus.names, "digests": digests}


def _inspect_tables(corpus: Corpus, settings: Mapping[str, Any]) -> tuple[Corpus, dict[str, str]]:
    def left_out(problems: Sequence[Problem]) -> set[str]:
        return {p.recording for p in problems if p.severity in ("error", "excluded")}

    usable = pd.Series(corpus.names, dtype=str).drop([*left_out(corpus.problems)], errors="ignore")
    digests, problems = dict[str, str](), corpus.problems
    if len(usable):
        digests, faults = examine_rows(corpus, tables_of(settings), usable)
        problems = [*problems, *_row_problems(corpus, settings, usable), *faults]
    kept = corpus.recordings[~corpus.recordings["recording"].isin(left_out(problems))]
    names = {name: corpus.names[name] for name in kept["recording"]}
    digests = {name: digest for name, digest in digests.items() if name in names}
    return replace(corpus, recordings=kept, problems=problems, names=names), digests


def _row_problems(corpus: Corpus, settings: Mapping[str, Any], usable: pd.Series) -> list[Problem]:
    """An external corpus is only warned of those, since the headline may not need the table."""
    return [
        problem
        for name, path in settings.get("feature_tables", {}).items()
        for problem in row_problems(name, path, usable, corpus.tables.get(name))
    ]


def _copies(corpus: Corpus, found: Mapping[str, Findings]) -> Iterator[Problem]:
    """Under another speaker's ID, a copy could be in training while its twin is tested."""
    speakers = dict(zip(corpus.recordings["recording"], corpus.recordings["speaker"], strict=True))
    first_with: dict[tuple[str, str], str] = {}
    for name, findings in found.items():
        source = corpus.sources[name]
        twin = first_with.setdefault((findings.sound, str(source.intervals)), name)
        cause = f"the file is a copy of recording {twin}'s"
        if speakers[twin] != speakers[name]:
            yield Problem("excluded", source.file, name, f"another speaker's audio: {cause}")
        elif twin != name:
            yield Problem("warning", source.file, name, f"duplicate audio: {cause}")


def inspect(source: Source) -> Findings:
    findings = Findings()
    try:
        frames, header = read_stream(source, DECODE_UP_TO_SECONDS)
        findings.warnings += header.warnings
        duration = header.frames / header.rate
        intervals = [(0.0, duration)] if source.intervals is None else source.intervals
        last = max((stop for _, stop in intervals), default=0)
        if last > duration + PAST_THE_END_SECONDS:
            findings.warnings.append(
                f"times past the end of the audio: the transcript runs to {last:.1f} s and the "
                f"audio to {duration:.1f} s; check that they belong together"
            )
        ranges = sample_ranges(intervals, header.rate, header.frames)
        findings.seconds = sum(stop - start for start, stop in ranges) / header.rate
        decode.require_length(findings.seconds)
        if frames is not None:
            findings.warnings += decode.checked_warnings(frames, header.rate, source.intervals)
            findings.sound = hashlib.sha256(frames.ravel().data).hexdigest()
        findings.digest = _content_digest(source)
        findings.sound = findings.sound or findings.digest
    except BadAudio as fault:
        findings.error = str(fault)
    return findings


def _content_digest(source: Source) -> str:
    if source.member:
        with zipfile.ZipFile(source.path) as archive:
            return member_digest(archive.getinfo(source.member))
    return content_digest(source.path)


def with_split(corpus: Corpus, label: str) -> Corpus:
    """The corpus with a `split` column that has dev speakers, on whom training picks its epoch."""
    recordings = corpus.recordings
    if recordings.empty or "dev" in set(recordings.get("split", ())):
        return corpus
    if "split" in recordings:
        train = recordings["split"] == "train"
        split = recordings["split"].mask(train, deal_speakers(recordings[train], label, TWO_WAYS))
        cause = "the split has no dev set: a quarter of the training speakers become one"
        problem = Problem("warning", "", "", cause)
    else:
        split = deal_speakers(recordings, label, THREE_WAYS)
        cause = "no split is given: speakers are dealt 60/20/20 to train, dev and test"
        problem = Problem("note", "", "", cause)
    return replace(
        corpus, recordings=recordings.assign(split=split), problems=[*corpus.problems, problem]
    )


def deal_speakers(recordings: pd.DataFrame, label: str, hands: Sequence[str]) -> pd.Series:
    """Each recording's split: speaker-disjoint, stratified by label and, within it, by gender.

    Speakers are shuffled by a hash of their ID, so the order of the rows makes no difference.
    """
    speakers = pd.DataFrame(
        {"label": recordings[label], "gender": recordings["gender"].astype(str).fillna("")}
    )
    speakers = speakers.groupby(recordings["speaker"]).max()
    speakers["hash"] = [hashlib.sha256(name.encode()).hexdigest() for name in speakers.index]
    split: dict[str, str] = {}
    for _, members in speakers.sort_values(["gender", "hash"]).groupby("label"):
        split.update(zip(members.index, cycle(hands)))
    return recordings["speaker"].map(split)
