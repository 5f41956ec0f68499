"""Showing Snakemake, as input files, the changes that it cannot see by itself.

It compares a job's params with its notes, and its inputs' times with its outputs'. So the digests
of a script's code, or of a corpus's files, are each kept in a file that is rewritten when they
change. Neither notes nor times survive a copy, an edit, `--touch` or a kill, which the seal shows.

Under a container or conda, the environment's name stands for the packages' versions. The packages
that a user's own model imports are not watched. In Snakemake 9.26 and 9.27, `--list-changes params`
lists a result of every job, in any workflow, so only a dry run shows changed settings.
"""

import json
import os
import re
import uuid
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from voxaudit.digests import digest, files_digest, stamp
from voxaudit.workflow.fingerprint import read_code, versions
from voxaudit.workflow.sources import LIBRARY

BROKEN = (
    "the results are not as the last run left them, as after a copy, an edit or a failure. Every "
    "step runs, and the long ones keep what still matches."
)
NOTES = Path(".snakemake/metadata")
SEALED = ("audit", "nusd", "report.html", "report", "answers.txt", "publication.zip")
# No later result is out of date for the lack of these.
MAY_GO = re.compile(r"/(work/audio|work/checkpoints|figures)/")


def state_file(name: str) -> Path:
    """Absolute, so that a module's `prefix` leaves it alone. It has a folder to itself, since
    Snakemake lists a folder once, and would miss a file that is written there later."""
    return Path(".snakemake", "voxaudit", name, "state").absolute()


def watch(name: str, state: Any) -> str:
    """A file that is newer than any result once the `state` has changed."""
    path = state_file(name)
    if _read(path) != state:
        _write(path, state)
    return str(path)


def code_state(script: Path, environment: str | None) -> dict[str, Any]:
    """The name of an `environment` that the job runs in stands for its packages' versions."""
    sources, cached = _sources(script.parent), state_file(f"code/{script.stem}").with_name("cache")
    if (known := _read(cached)) is None or known[0] != sources:
        _write(cached, known := [sources, *read_code(script)])
    return {"code": known[1], "packages": environment or versions(known[2])}


@cache
def _sources(scripts: Path) -> str:
    return files_digest(sorted([*scripts.glob("*.py"), *LIBRARY.rglob("*.py")]))


class Seal:
    """The state in which the last run left a results folder.

    If the folder is no longer so, the `token`, which is an input of every rule, is renewed. Every
    job then runs, and the long ones keep any result that still matches.
    """

    def __init__(self, results: Path) -> None:
        self.results = results
        self.token = state_file(f"seal/{digest(str(results))}")
        # Absolute, since Snakemake has left its `--directory` by the time that the seal is closed.
        self._folder, self._notes = results.absolute(), NOTES.absolute()
        self._stamps = self.token.with_name("stamps")

    def is_broken(self) -> bool:
        if (sealed := _read(self._stamps)) is None or not self.token.exists():
            return True
        files = self._files()
        gone = sealed.keys() - files.keys() - self._noted().keys()
        changed = any(sealed.get(name) != value for name, value in files.items())
        return changed or not all(map(MAY_GO.search, gone))

    def is_empty(self) -> bool:
        return not self._files()

    def renew(self) -> None:
        _write(self.token, {"results": str(self.results), "renewed": uuid.uuid4().hex})
        _write(self._stamps, self._files() | self._noted())

    def close(self, watched: Mapping[Path, list[int]]) -> None:
        """`watched` has the stamp of each state's file, as this run left it.

        A file that has gone stays listed. Snakemake takes a failed job's later ones for done.
        """
        with suppress(OSError):  # the seal is then broken, which is safe
            # Otherwise a dry run saw new code meanwhile, and a job on the old code may look newer.
            if all(stamp(path) == left for path, left in watched.items()):
                _write(self._stamps, (_read(self._stamps) or {}) | self._files() | self._noted())

    def _files(self) -> dict[str, list[int]]:
        paths = [self._folder / name for name in SEALED]
        for top in tuple(paths):
            for parent, folders, files in os.walk(top, followlinks=True):
                folders[:] = [name for name in folders if not name.startswith(".")]
                paths += [Path(parent, name) for name in files if not name.startswith(".")]
        found = {str(p.relative_to(self._folder)): p.stat() for p in paths if p.is_file()}
        # Not `stamp`, which would change when a memo's link to the file is deleted.
        return {name: [it.st_size, it.st_mtime_ns, it.st_ino] for name, it in found.items()}

    def _noted(self) -> dict[str, list[int]]:
        """Snakemake keeps a note for each result, and compares no params without it."""
        notes = (path for path in self._notes.rglob("*") if path.is_file())
        return {str(NOTES / path.relative_to(self._notes)): [] for path in notes}


def _read(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _write(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_text(json.dumps(value), encoding="utf-8")
    partial.replace(path)
