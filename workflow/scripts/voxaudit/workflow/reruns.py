"""Showing Snakemake, as input files, the changes that it cannot see by itself.

It compares a job's params with its notes, and its inputs' times with its outputs'. So the digests
of a script's code, or of a corpus's files, are each kept in a file that is rewritten when they
change. Neither notes nor times survive a copy, an edit, `--touch` or a kill, which the seal shows.
"""

import json
import os
import re
import uuid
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
SEALED = ("audit", "nusd", "report.html", "answers.txt", "publication.zip")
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
        self._stamps = self.token.with_name("stamps")

    def is_broken(self) -> bool:
        if (sealed := _read(self._stamps)) is None or not self.token.exists():
            return True
        now = self._now()
        gone = [name for name in sealed.keys() - now.keys() if not MAY_GO.search(name)]
        now.pop(str(NOTES), None)
        return bool(gone) or any(sealed.get(name) != value for name, value in now.items())

    def renew(self) -> None:
        _write(self.token, {"results": str(self.results), "renewed": uuid.uuid4().hex})
        _write(self._stamps, self._now())

    def close(self) -> None:
        """A file that has gone stays listed. Snakemake takes a failed job's later ones for done."""
        with suppress(OSError):  # the seal is then broken, which is safe
            _write(self._stamps, (_read(self._stamps) or {}) | self._now())

    def _now(self) -> dict[str, list[int]]:
        paths = [self.results / name for name in SEALED]
        for top in tuple(paths):
            for parent, folders, files in os.walk(top, followlinks=True):
                folders[:] = [name for name in folders if not name.startswith(".")]
                paths += [Path(parent, name) for name in files if not name.startswith(".")]
        notes: dict[str, list[int]] = {str(NOTES): []} if NOTES.exists() else {}
        return notes | {str(path): stamp(path) for path in paths if path.is_file()}

    def is_empty(self) -> bool:
        return not self._now().keys() - {str(NOTES)}


def _read(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _write(path: Path, value: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    partial.write_text(json.dumps(value), encoding="utf-8")
    partial.replace(path)
