"""The record of what made each result: the content of its inputs, its settings and its code.

A job is up to date when its record matches, whatever the files' times or Snakemake's notes say.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from voxaudit.digests import content_digest, digest, files_digest, stamp
from voxaudit.workflow.fingerprint import OUR_NAME, code_digest, module_file
from voxaudit.workflow.sources import LIBRARY

RECORDS = "records"
FORMAT = 2  # of the results folder. The first had no records.

Record = dict[str, Any]


class Records:
    """Those of one results folder. Paths in them start at that folder, so it can be moved."""

    def __init__(self, results: str, scripts: Path, cache: Path) -> None:
        """`cache` remembers digests of unchanged files and code, which only saves time."""
        self.results, self.scripts, self.cache = results, scripts, cache
        self.digests: dict[str, Any] = _read(cache) or {}
        self.sources = files_digest(sorted([*scripts.glob("*.py"), *LIBRARY.rglob("*.py")]))

    def describe(
        self,
        script: str,
        params: Mapping[str, Any],
        made_by: Mapping[str, str | None],
        software: str,
    ) -> Record:
        """Any of our code that a param names counts as code.

        `made_by` has each input, with the first output of the job that makes it. That job's record
        stands in for an input that was deleted to save room.
        """
        named: list[str] = []

        def plain(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {str(key): plain(item) for key, item in value.items()}
            if isinstance(value, list | tuple):
                return [*map(plain, value)]
            if not isinstance(value, str):
                return value
            if OUR_NAME.fullmatch(value) and module_file(value.partition(":")[0]):
                named.append(value)
                return value.partition(":")[2]
            return self.name(value)

        settings = json.loads(json.dumps(plain(params), default=str))
        names = [script, *dict.fromkeys(named)]
        code = self._remembered(
            digest(names), self.sources, lambda: code_digest(self.scripts / script, *names[1:])
        )
        inputs = {
            self.name(path): self._recorded(path, first)
            if first and not Path(path).exists()
            else self.content(path)
            for path, first in made_by.items()
        }
        parts = {"settings": settings, "code": code, "software": software, "inputs": inputs}
        return {"format": FORMAT, **parts}

    def name(self, path: str) -> str:
        return path.removeprefix(f"{self.results}/")

    def read(self, output: str) -> Record | None:
        """The record of the job whose first output this is."""
        return _read(self._place(output))

    def write(self, outputs: list[str], record: Record) -> None:
        made = {self.name(path): self.content(path) for path in outputs}
        _write(self._place(outputs[0]), record | {"outputs": made})

    def differences(self, outputs: list[str], now: Record) -> set[str]:
        """The parts of a job's record, and its inputs, that no longer match.

        A missing output is no reason to redo a job, unless another one needs it.
        """
        stored = self.read(outputs[0])
        if stored is None or stored.get("format") != FORMAT:
            return {"record"}
        changed = {key for key in now if stored[key] != now[key]}
        changed.update(n for n, value in now["inputs"].items() if stored["inputs"].get(n) != value)
        if not all(self._intact(path, stored["outputs"].get(self.name(path))) for path in outputs):
            changed.add("outputs")
        return changed

    def content(self, path: str | Path) -> str | dict[str, Any] | None:
        """A file's digest, or a folder's digests. A file is read again only if its stamp moves."""
        path = Path(path)
        if path.is_dir():
            files = sorted(file for file in path.rglob("[!.]*") if file.is_file())
            return {str(file.relative_to(path)): self.content(file) for file in files}
        if not path.exists():
            return None
        return self._remembered(str(path), stamp(path), lambda: content_digest(path)[:32])

    def save_digests(self) -> None:
        with suppress(OSError):
            if self.cache.parent.is_dir():
                _write(self.cache, self.digests)

    def _remembered(self, key: str, state: Any, compute: Callable[[], str]) -> str:
        if self.digests.get(key, [None])[0] != state:
            self.digests[key] = [state, compute()]
        return self.digests[key][1]

    def _recorded(self, path: str, first: str) -> Any:
        return (self.read(first) or {}).get("outputs", {}).get(self.name(path))

    def _intact(self, path: str, made: Any) -> bool:
        if isinstance(made, dict) and Path(path).exists():  # a user's own files may lie beside ours
            return all(self.content(Path(path, name)) == value for name, value in made.items())
        return made is not None and self.content(path) in (made, None)

    def _place(self, output: str) -> Path:
        if self.name(output) == output or self.name(output).startswith("demo/"):
            return Path(output).with_name(f".{Path(output).name}.json")  # several folders share it
        return Path(self.results, RECORDS, f"{self.name(output)}.json")


def _read(path: Path) -> Any:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


def _write(path: Path, value: Iterable) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")  # half a file reads as none
