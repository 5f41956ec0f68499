"""Whether a file is whole, by the sizes that its container declares.

FFmpeg decodes a cut-off file as a shorter one, and does not say so.

A file that is shorter than its own header or index says is an error. A WAV with no size, or an Ogg
file with no end mark, is kept whole with a warning, because a cut would not show. Raw AMR, and an
MP3 with no Xing or Info tag, state no length at all.
"""

import re
from collections.abc import Callable
from typing import IO, Literal, NamedTuple

from voxaudit.audio.source import BadAudio

# A recorder that streams cannot know a WAV's size, and writes 0 or some huge number.
PLACEHOLDER_SIZE = 1_000_000_000
UNKNOWN_WAV_SIZE = 0xFFFFFFFF
# FFmpeg turns G.721 and big-endian WAVs into noise, rounds MS ADPCM and GSM in its own way, and
# lacks NMS ADPCM. These are the four codecs' format tags.
MISREAD_CODECS = (0x40, 0x02, 0x31, 0x38)
EXTENSIBLE = 0xFFFE
TAGS = (b"ID3", b"TAG", b"APETAGEX")
SEGMENT, CLUSTER = b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
LARGEST_OGG_PAGE = 27 + 255 + 255 * 255

Read = Callable[[int, int], bytes]  # from an offset and a count


class Declared(NamedTuple):
    warnings: tuple[str, ...] = ()
    seconds: float = 0  # the least that must decode
    to_the_end: bool = False  # the declared size is a placeholder
    misread_by_ffmpeg: bool = False


def declared(stream: IO[bytes], size: int, container: str) -> Declared:
    """What a file of `size` bytes says of itself. One that is shorter than it says is refused."""

    def read(offset: int, count: int) -> bytes:
        stream.seek(offset)
        return stream.read(count)

    checks = {"WAV": _wav, "OGG": _ogg, "MP3": _mp3, "MP4": _mp4, "WEBM": _matroska}
    return checks[container](read, size) if container in checks else Declared()


def leading_tags(stream: IO[bytes]) -> int:
    """How many bytes of ID3 tags come first. Taggers put them before any format, with cover art."""
    start = 0
    while (tag := stream.read(10)).startswith(b"ID3"):  # its size has seven bits a byte
        start += 10 + sum(byte << 7 * i for i, byte in enumerate(reversed(tag[6:])))
        stream.seek(start)
    return start


def _require_bytes(there: int, needed: int) -> None:
    if there < needed:
        raise BadAudio(f"truncated: {there} of {needed} bytes are there")


def _wav(read: Read, size: int) -> Declared:
    order: Literal["big", "little"] = "big" if read(0, 4) == b"RIFX" else "little"

    def chunk(at: int) -> tuple[bytes, int]:
        return read(at, 4), int.from_bytes(read(at + 4, 4), order)

    def is_metadata(at: int) -> bool:
        name, length = chunk(at)
        named = re.fullmatch(rb"\w[\w -]{3}", name) and at + 8 + length <= size + 1
        return (bool(named) and name not in (b"RIFF", b"RF64", b"data")) or read(at, 8).startswith(
            TAGS
        )

    at, wide_length, misread = 12, None, order == "big"
    while (found := chunk(at))[0] != b"data":
        _require_bytes(size, at + 8 + found[1])
        if found[0] == b"ds64":  # RF64's sizes
            wide_length = int.from_bytes(read(at + 16, 8), order)
        if found[0] == b"fmt ":
            misread |= _misread(read(at + 8, 20)[: found[1]])
        at += 8 + found[1] + found[1] % 2
    start, length = at + 8, found[1] if wide_length is None else wide_length
    there = size - start
    huge = length == UNKNOWN_WAV_SIZE or length >= max(PLACEHOLDER_SIZE, 2 * there)
    if there and (huge or (length == 0 and not is_metadata(start))):
        cause = "no size in the header: the file is read to its end, and a cut would not show"
        return Declared((cause,), to_the_end=True, misread_by_ffmpeg=misread)
    _require_bytes(there, length)
    # Not every writer pads a chunk to an even length.
    if there - length > 8 and not any(is_metadata(start + length + n) for n in {0, length % 2}):
        cause = (
            f"unread bytes: the header covers {length} bytes of audio, and {there - length} more "
            "follow; export the file again, with `ffmpeg -ignore_length 1` if its recorder crashed"
        )
        return Declared((cause,), misread_by_ffmpeg=misread)
    return Declared(misread_by_ffmpeg=misread)


def _misread(form: bytes) -> bool:
    """From a `fmt ` chunk. FFmpeg also misreads samples that leave bytes of their slot unused."""
    tag, channels, slots, bits, valid = (
        int.from_bytes(form[at : at + 2], "little") for at in (0, 2, 12, 14, 18)
    )
    used = (valid or bits) if tag == EXTENSIBLE else bits
    return tag in MISREAD_CODECS or (tag in (1, EXTENSIBLE) and -(-used // 8) * channels != slots)


def _ogg(read: Read, size: int) -> Declared:
    tail = read(max(size - 2 * LARGEST_OGG_PAGE, 0), 2 * LARGEST_OGG_PAGE)
    page = tail[max(tail.rfind(b"OggS\0"), 0) :]
    segments = page[26] if len(page) > 26 else 0
    spare = len(page) - 27 - segments - sum(page[27 : 27 + segments])
    _require_bytes(size, size - spare)
    if page[5] & 4:  # the flag for a stream's end
        return Declared()
    if spare:
        raise BadAudio("truncated: the Ogg stream breaks off inside a page")
    return Declared(("no end mark: some recorders write none, so a cut would not show",))


def _mp3(read: Read, size: int) -> Declared:
    """Only a Xing or Info tag gives an MP3's length. It counts the frames."""
    pattern = rb"\xff([\xe0-\xff])(.).{1,3}\0{9,32}(?:Xing|Info)\0{3}(.)(.{4})"
    found = re.search(pattern, read(0, 4096), re.DOTALL)
    if not found or not found[3][0] & 1 or (index := found[2][0] >> 2 & 3) == 3:
        return Declared()
    # MPEG 2 halves both the rate and a frame's samples, and MPEG 2.5 halves the rate again.
    frame_seconds = 1152 / (44_100, 48_000, 32_000)[index] * (1 if found[1][0] & 16 else 2)
    # The count takes in the encoder's padding, which does not decode.
    return Declared(seconds=(int.from_bytes(found[4]) - 5) * frame_seconds)


def _mp4(read: Read, size: int) -> Declared:
    at, names = 0, []
    while re.fullmatch(rb"[\w ]{4}", name := read(at + 4, 4)) and not read(at, 8).startswith(TAGS):
        length = int.from_bytes(read(at, 4))
        if length == 1:
            length = int.from_bytes(read(at + 8, 8))
        names.append(name)
        at = at + length if length else size  # 0 stands for the rest of the file
        _require_bytes(size, at)
    if b"moov" not in names or names[-1] == b"moof":
        raise BadAudio("truncated: the MP4 file ends before its index or its last fragment")
    if names.count(b"moov") > 1:
        raise BadAudio("joined: MP4 files cannot be read end to end; export them as one")
    return Declared()


def _matroska(read: Read, size: int) -> Declared:
    """An element is an ID and a size. Browsers leave the sizes of the outer two unknown."""
    at = 0
    while (head := read(at, 12)) and not head.startswith(TAGS):
        if head[0] < 0x10:
            return Declared(("damaged: a part of it is no WebM data, and is left out",))
        id_width = 9 - head[0].bit_length()
        width = 9 - int.from_bytes(head[id_width : id_width + 1]).bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(head[id_width : id_width + width]) & unknown
        at += id_width + width
        outer = head.startswith((SEGMENT, CLUSTER))
        _require_bytes(size, at if outer and length == unknown else at + length)
        at += 0 if outer else length
    return Declared()
