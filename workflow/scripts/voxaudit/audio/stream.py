"""A file's samples, decoded by FFmpeg to the end of its stream.

It goes by the file's content and not its name, and opens nothing but that file. A few rare kinds of
WAV that FFmpeg misreads go through libsndfile. Joined MP3, Ogg or AAC files are kept whole, unless
the sample rate or channels change midway. Joined WAV files get a warning. Joined M4A files are an
error, and so is damage in FLAC.
"""

import math
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import av
import numpy as np
import soundfile

from voxaudit.audio import containers
from voxaudit.audio.gaps import with_gaps
from voxaudit.audio.source import BadAudio, Source

# By FFmpeg's name. It reads many more, among them playlists, which would open other files.
CONTAINERS = {
    **{"wav": "WAV", "flac": "FLAC", "mp3": "MP3", "ogg": "OGG"},
    **{"mov": "MP4", "matroska": "WEBM", "aac": "AAC", "amr": "AMR"},
}
READABLE = "WAV, FLAC, MP3, Ogg, M4A, WebM, AAC or AMR"
ONLY_THIS_FILE = {"format_whitelist": ",".join(CONTAINERS), "protocol_whitelist": "none"}
CODEC_NAMES = {
    **{"pcm_s16le": "PCM_16", "pcm_s24le": "PCM_24", "pcm_s32le": "PCM_32", "pcm_f32le": "FLOAT"},
    **{"pcm_f64le": "DOUBLE", "pcm_mulaw": "ULAW", "pcm_alaw": "ALAW", "mp3": "MPEG_LAYER_III"},
    "pcm_s64le": "PCM_64",
}
MAX_HOURS = 4
MAX_SAMPLES = MAX_HOURS * 3600 * 48_000 * 2  # over all channels
MAX_UNPACKED_BYTES = 4_000_000_000  # of a zip's member; a WAV file can hold little more
BLOCK = 1 << 16
PADDING_BYTES = 1024  # an encoder or tagger may leave this much at the end

Blocks = Iterator[tuple[int, np.ndarray]]  # the sample rate, and float32 frames × channels


@dataclass(frozen=True)
class Header:
    rate: int
    frames: int
    channels: int
    codec: str
    warnings: tuple[str, ...] = ()


def read_stream(
    source: Source, keep_seconds: float = math.inf, keep_samples: float = math.inf
) -> tuple[np.ndarray | None, Header]:
    """Float32 frames × channels, or None for a recording that is past either limit.

    Such a recording is still decoded to count its frames, unless its header counts them exactly.
    """

    def fits(header: Header) -> bool:
        return header.frames <= min(keep_seconds * header.rate, keep_samples / header.channels)

    with closing(_decoded(source)) as parts:
        if (header := next(parts)[0]).frames and not fits(header):
            return None, header
        samples = bytearray()  # it grows in place, so the audio is never held twice
        for header, block in parts:
            if fits(header):
                samples += block.tobytes()
    if not fits(header):
        return None, header
    return np.frombuffer(samples, np.float32).reshape(-1, header.channels), header


def read_blocks(source: Source) -> Iterator[np.ndarray]:
    """Float32 frames × channels, a few seconds at a time."""
    return (block for _, block in _decoded(source) if len(block))


def _decoded(source: Source) -> Generator[tuple[Header, np.ndarray], None, None]:
    """Each block, with the header so far. The first is what the file states, and the last has every
    warning. Those two have no samples."""
    nothing = np.empty(0, np.float32)
    with _open(source) as (stream, size):
        kind = _kind(stream)
        declared = containers.declared(stream, size, kind)
        warnings = [*declared.warnings]
        # Seeking in a zip unpacks it, and FFmpeg needs none for a WAV.
        seekable = not (source.member and kind == "WAV")
        with (
            _libsndfile(stream)
            if declared.misread_by_ffmpeg
            else _ffmpeg(stream, kind, declared.to_the_end, seekable, warnings)
        ) as (header, blocks):
            _require_within_limits(header)
            stated, count = header.frames, 0
            yield replace(header, warnings=tuple(warnings)), nothing
            for rate, block in blocks:
                count += len(block)
                header = Header(rate, count, block.shape[1], header.codec)
                _require_within_limits(header)
                yield header, block

    promised = max(stated, declared.seconds * header.rate)
    if count < promised:
        raise BadAudio(
            f"truncated: {count / header.rate:.1f} s of {promised / header.rate:.1f} s decode"
        )
    if count == 0:
        raise BadAudio("empty: the file holds no samples")
    yield replace(header, warnings=tuple(dict.fromkeys(warnings))), nothing


@contextmanager
def _ffmpeg(
    stream: IO[bytes], kind: str, to_the_end: bool, seekable: bool, warnings: list[str]
) -> Iterator[tuple[Header, Blocks]]:
    options = {"max_size": "262144", "ignore_length": str(int(to_the_end))}
    with _demuxer(stream, options if kind == "WAV" else {}, seekable) as container:
        tracks = container.streams.audio
        if not tracks:
            raise BadAudio(f"not audio: this {kind} file has no sound track")
        if len(tracks) > 1:
            warnings.append("several audio tracks: only the first is read")
        blocks = _joined(_frames(container, kind, warnings), kind, warnings)
        yield _stated_header(tracks[0], kind, to_the_end), blocks


@contextmanager
def _libsndfile(stream: IO[bytes]) -> Iterator[tuple[Header, Blocks]]:
    """For the few rare kinds of WAV that FFmpeg misreads."""
    stream.seek(0)
    with soundfile.SoundFile(stream) as sound:
        rate, codec = sound.samplerate, f"WAV {sound.subtype}"
        blocks = sound.blocks(BLOCK, frames=sound.frames, dtype="float32", always_2d=True)
        yield Header(rate, sound.frames, sound.channels, codec), ((rate, part) for part in blocks)


def _stated_header(stream: Any, kind: str, to_the_end: bool) -> Header:
    """It counts no frames where the file gives only an estimate."""
    codec = stream.codec_context
    if codec is None or not codec.sample_rate:
        raise BadAudio(f"unsupported: the codec in this {kind} file cannot be decoded; export it")
    name = codec.codec.canonical_name
    exact = kind == "FLAC" or (kind == "WAV" and name.startswith("pcm") and not to_the_end)
    frames = round((stream.duration or 0) * stream.time_base * codec.sample_rate) if exact else 0
    if kind == "FLAC":
        name = "pcm_s16le" if codec.format.bits == 16 else "pcm_s24le"
    title = f"{kind} {CODEC_NAMES.get(name, name.upper())}"
    return Header(codec.sample_rate, frames, codec.layout.nb_channels, title)


def _require_within_limits(header: Header) -> None:
    if header.frames > MAX_HOURS * 3600 * header.rate:
        raise BadAudio(f"too long: the limit is {MAX_HOURS} hours")
    if header.frames * header.channels > MAX_SAMPLES:
        raise BadAudio(f"too large: the limit is {MAX_SAMPLES:,} samples; export it as 16 kHz mono")


def _frames(container: Any, kind: str, warnings: list[str]) -> Iterator[av.AudioFrame]:
    """A stream goes on after a bad packet, as a player would, unless it is lossless."""
    stream, failed, lost, tags = container.streams.audio[0], False, 0, 0
    stream.codec_context.options = {"err_detect": "crccheck+explode"} if kind == "FLAC" else {}
    for packet in container.demux(stream):
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError as error:
            if bytes(packet).startswith(containers.TAGS):  # at the end, or where files were joined
                tags += packet.duration or 0  # FFmpeg gives them a frame's time, which is no gap
                continue
            if kind == "FLAC":
                raise BadAudio("truncated or damaged: a part of it does not decode") from error
            frames, failed = [], True
        if frames and failed:
            warnings.append("damaged: a part of it does not decode")
        failed, lost = (False, 0) if frames else (failed, lost + packet.size)
        for frame in frames:
            if tags and frame.pts is not None:
                frame.pts -= tags
            yield frame
    if failed and kind in ("AAC", "AMR"):
        raise BadAudio("truncated: the stream breaks off inside a packet")
    if lost > PADDING_BYTES:
        warnings.append("damaged: its end does not decode, and is left out")


def _joined(frames: Iterator[av.AudioFrame], kind: str, warnings: list[str]) -> Blocks:
    """Frames joined, since converting one costs more than decoding it. A gap becomes silence."""
    queue, filled = av.AudioFifo(), 0.0
    # A WAV has no times but those that FFmpeg estimates.
    for missing, frame in ((0, each) for each in frames) if kind == "WAV" else with_gaps(frames):
        rate, frame.pts = frame.sample_rate, None
        if missing and kind == "FLAC":
            raise BadAudio("truncated or damaged: a part of it is missing")
        if missing and (block := queue.read()):
            yield rate, _floats(block)
        for start in range(0, missing, BLOCK):
            yield rate, np.zeros((min(BLOCK, missing - start), frame.layout.nb_channels), "f4")
        filled += missing / rate
        try:
            queue.write(frame)
        except ValueError as error:
            raise BadAudio("mixed: its sample rate or channels change midway; export it") from error
        if block := queue.read(BLOCK):
            yield rate, _floats(block)
    if block := queue.read():
        yield block.sample_rate, _floats(block)
    if filled:
        warnings.append(f"gaps: {filled:.2f} s of it are missing, and count as silence")


def _floats(frame: av.AudioFrame) -> np.ndarray:
    """Frames × channels, with full scale at ±1."""
    if frame.format.name == "s64":  # PyAV makes no array of these
        count = frame.samples * frame.layout.nb_channels
        values: np.ndarray = np.frombuffer(bytes(frame.planes[0]), np.int64, count)
    else:
        values = frame.to_ndarray()
    values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
    if values.dtype.kind == "f":
        return values.astype(np.float32, copy=False)
    scaled = values.astype(np.float32) / 2 ** (8 * values.itemsize - 1)
    return scaled - 1 if values.dtype.kind == "u" else scaled


@contextmanager
def _open(source: Source) -> Iterator[tuple[IO[bytes], int]]:
    """The file's bytes and their number. Whatever goes wrong while it is open is a `BadAudio`."""
    try:
        with ExitStack() as stack:
            stream: IO[bytes]
            if source.member is None:
                stream = stack.enter_context(Path(source.path).open("rb"))
                size = Path(source.path).stat().st_size
            else:
                archive = stack.enter_context(zipfile.ZipFile(source.path))
                if (size := archive.getinfo(source.member).file_size) > MAX_UNPACKED_BYTES:
                    limit = f"{MAX_UNPACKED_BYTES:,}"
                    raise BadAudio(f"too large: it may unpack to {limit} bytes at most")
                stream = stack.enter_context(archive.open(source.member))
            if not size:
                raise BadAudio("empty: the file has no bytes")
            start = containers.leading_tags(stream)
            if start >= size:
                raise BadAudio("truncated: it ends inside its tags")
            yield (_from(stream, start) if start else stream), size - start
    except av.FFmpegError as error:
        raise BadAudio(f"truncated or damaged: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        raise BadAudio(f"truncated or damaged: {error.error_string}") from error
    except FileNotFoundError as error:
        raise BadAudio("missing: the file does not exist") from error
    except (OSError, zipfile.BadZipFile, zlib.error, KeyError) as error:
        raise BadAudio(f"unreadable: {error}") from error


def _from(stream: IO[bytes], start: int) -> Any:
    """The stream as if it began at `start`."""
    return SimpleNamespace(
        read=stream.read,
        seek=lambda at, whence=0: stream.seek(at if whence else start + at, whence) - start,
        tell=lambda: stream.tell() - start,
    )


def _kind(stream: IO[bytes]) -> str:
    """By content. Most containers name themselves, and so are known even when cut short."""
    stream.seek(0)
    start = stream.read(12)
    marks = {"WAV": start[8:] == b"WAVE", "MP4": start[4:8] == b"ftyp"}
    marks |= {"FLAC": start[:4] == b"fLaC", "OGG": start[:4] == b"OggS"}
    if kind := next((kind for kind, found in marks.items() if found), None):
        return kind
    try:
        with _demuxer(stream, {}, seekable=True) as container:
            return CONTAINERS[container.format.name.partition(",")[0]]
    except av.error.ArgumentError as error:  # FFmpeg knows the format, and we don't list it
        raise BadAudio(f"unsupported: it is no {READABLE} file; convert it") from error
    except av.FFmpegError as error:
        raise BadAudio(f"not audio: it is no {READABLE} file") from error


def _demuxer(stream: IO[bytes], options: dict[str, str], seekable: bool) -> Any:
    """FFmpeg gets the bytes and no name, since it would guess a format from the suffix."""
    stream.seek(0)
    moves = {"seek": stream.seek, "tell": stream.tell} if seekable else {}
    nameless: Any = SimpleNamespace(read=stream.read, **moves)
    return av.open(
        nameless, "r", container_options=ONLY_THIS_FILE | options, metadata_errors="ignore"
    )
