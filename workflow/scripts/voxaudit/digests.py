"""Short digests of values and of files."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZipInfo


def digest(value: Any) -> str:
    """A short digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def content_digest(path: str | Path) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def member_digest(member: ZipInfo) -> str:
    return f"{member.CRC:08x}-{member.file_size}"


def stamp(path: Path) -> list[int]:
    """It changes whenever a file may have. `mv` and `cp -p` keep only the first two of these."""
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]


def files_digest(paths: Iterable[Path]) -> str:
    """It changes when a file is added, removed, replaced or merely copied, and reads none."""
    return digest({str(path): stamp(path) for path in paths if path.is_file()})
