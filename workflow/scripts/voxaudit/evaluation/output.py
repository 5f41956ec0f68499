"""Writing a command's results into a folder that may hold the user's own files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from voxaudit.digests import content_digest
from voxaudit.errors import InputError
from voxaudit.tables import read_json, write_json

# Each lists the files that its command wrote into the folder, with their digests.
RECORDS = {
    "evaluate": ".voxaudit.json",
    "gaps": ".voxaudit-gaps.json",
    "compare": ".voxaudit-compare.json",
}


@contextmanager
def writing_into(out: Path, sources: Sequence[Path], command: str) -> Iterator[Path]:
    """A folder whose files are then moved into `out`, so that a failure leaves no partial file.

    They take the place of what the same `command` wrote there before, and of nothing else.
    """
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out, prefix=".writing-") as folder:
            yield Path(folder)
            files = (path for path in Path(folder).rglob("*") if path.is_file())
            written = {path.relative_to(folder).as_posix(): path for path in sorted(files)}
            inputs = {source.resolve() for source in sources}
            ours = [path for path in _untouched(out, command) if path.resolve() not in inputs]
            for name in written:
                _require_free(out / name, ours)
            record = Path(folder, RECORDS[command])
            write_json({name: content_digest(path) for name, path in written.items()}, record)
            # An earlier run's figure would otherwise pass for this one's.
            for path in ours:
                path.unlink()
            for name, path in {record.name: record, **written}.items():
                (out / name).parent.mkdir(exist_ok=True)
                path.replace(out / name)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror or error}; choose another --out.") from error


def _require_free(path: Path, ours: Sequence[Path]) -> None:
    taken = path.parent if not path.parent.is_dir() else path
    if os.path.lexists(taken) and taken not in ours:
        raise InputError(f"{taken}: a result would overwrite it; choose another --out.")


def _untouched(out: Path, command: str) -> list[Path]:
    """What the command wrote earlier, less what the user has changed since."""
    with suppress(OSError, ValueError, TypeError):
        record = read_json(out / RECORDS[command])
        # Version 0.1.0 listed only the names.
        digests = record if isinstance(record, dict) else dict.fromkeys(record)
        files = {out / name: digest for name, digest in digests.items()}
        return [
            path
            for path, digest in files.items()
            if path.is_relative_to(out) and ".." not in path.relative_to(out).parts
            if path.is_file() and digest in (None, content_digest(path))
        ]
    return []
