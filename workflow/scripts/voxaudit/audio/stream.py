"""A file's samples, decoded by FFmpeg to the end of its stream."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import av
import numpy as np
import soundfile

from voxaudit.audio import containers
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
}
MAX_HOURS = 4
MAX_SAMPLES = MAX_HOURS * 3600 * 48_000 * 2  # over all channels
MAX_UNPACKED_BYTES = 4_000_000_000  # of a zip's member; a WAV file can hold little more
BLOCK = 1 << 16
GAP_SECONDS = 0.1
PADDING_BYTES = 1024  # an encoder or tagger may leave this much at the end

Blocks = Iterator[tuple[int, np.ndarray]]  # the sample rate, and float32 frames × channels


@dataclass(frozen=True)
class Header:
    rate: int
    frames: int
    channels: int
    codec: str
    warnings: tuple[str, ...] = ()


def read_stream(source: Source, keep_seconds: float) -> tuple[np.ndarray | None, Header]:
    """Float32 frames × channels, or None for a recording of over `keep_seconds`.

    Such a recording is still decoded to count its frames, unless its header counts them exactly.
    """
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
            if (stated := header.frames) > keep_seconds * header.rate:
                return None, replace(header, warnings=tuple(warnings))
            samples, count = bytearray(), 0  # it grows in place, so the audio is never held twice
            for rate, block in blocks:
                count += len(block)
                header = Header(rate, count, block.shape[1], header.codec)
                _require_within_limits(header)
                if count <= keep_seconds * rate:
                    samples += block.tobytes()

    promised = max(stated, declared.seconds * header.rate)
    if count < promised:
        raise BadAudio(
            f"truncated: {count / header.rate:.1f} s of {promised / header.rate:.1f} s decode"
        )
    if count == 0:
        raise BadAudio("empty: the file holds no samples")
    header = replace(header, warnings=tuple(dict.fromkeys(warnings)))
    if count > keep_seconds * header.rate:
        return None, header
    return np.frombuffer(samples, np.float32).reshape(-1, header.channels), header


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
        blocks = _joined(_frames(container, kind, warnings), warnings)
        header = _stated_header(tracks[0], kind, to_the_end)
        yield header, ((block.sample_rate, _floats(block)) for block in blocks)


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
    stream, failed, lost = container.streams.audio[0], False, 0
    stream.codec_context.options = {"err_detect": "crccheck+explode"} if kind == "FLAC" else {}
    for packet in container.demux(stream):
        try:
            frames = stream.codec_context.decode(packet)
        except av.FFmpegError as error:
            if bytes(packet).startswith(containers.TAGS):  # at the end, or where files were joined
                continue
            if kind == "FLAC":
                raise BadAudio("truncated or damaged: a part of it does not decode") from error
            frames, failed = [], True
        if frames and failed:
            warnings.append("damaged: a part of it does not decode, and is left out")
        failed, lost = (False, 0) if frames else (failed, lost + packet.size)
        yield from frames
    if failed and kind in ("AAC", "AMR"):
        raise BadAudio("truncated: the stream breaks off inside a packet")
    if lost > PADDING_BYTES:
        warnings.append("damaged: its end does not decode, and is left out")


def _joined(frames: Iterator[av.AudioFrame], warnings: list[str]) -> Iterator[av.AudioFrame]:
    """Frames joined, since converting one costs more than decoding it."""
    queue, due = av.AudioFifo(), None
    for frame in frames:
        time, frame.pts = frame.time, None
        # FFmpeg passes over a damaged page or cluster, which shows only in the times.
        if time is not None:
            if due is not None and time > due + GAP_SECONDS:
                warnings.append("gaps: stretches of it are missing or damaged, and are left out")
            due = time + frame.samples / frame.sample_rate
        try:
            queue.write(frame)
        except ValueError as error:
            raise BadAudio("mixed: its sample rate or channels change midway; export it") from error
        if block := queue.read(BLOCK):
            yield block
    if block := queue.read():
        yield block


def _floats(frame: av.AudioFrame) -> np.ndarray:
    """Frames × channels, with full scale at ±1."""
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
