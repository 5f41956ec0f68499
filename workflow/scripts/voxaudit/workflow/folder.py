"""Protecting what a results folder already holds, from another corpus or an older format."""

import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from voxaudit.digests import content_digest, member_digest
from voxaudit.errors import InputError
from voxaudit.workflow.config import DEMO_FOLDER

AFFECTS_NO_RESULT = True
# It marks a study's folder of format 3. Those of formats 1 and 2 have no memos.
MARK = ".format-3"
# A config may no longer ask for some of what is in these, which would then pass for new.
MAY_LINGER = ("tables", "figures", "predictions", "mitigated", "headline_mitigated")


def note_owner(folder: Path, audio: Mapping[str, Any]) -> None:
    """Remember whose audio a study's results are from. No rule's output could: a failed run on
    the wrong corpus would delete it."""
    owner = {entry["source"]["path"]: entry["digest"] for entry in audio.values()}
    (folder / "work" / "owner.json").write_text(json.dumps(owner), encoding="utf-8")
    (folder / MARK).touch()


def require_same_corpus(folder: Path, files: Iterable[Path] | None, audio: bool = True) -> None:
    """Refuse a corpus that shares no audio with the stored one. The demo has no `files`."""
    owner = _owner(folder)
    if all(f"{DEMO_FOLDER}/" in path for path in owner):
        return
    if files is None:
        raise InputError(
            f"{folder} is from your own corpus, and the demo would replace it; name your "
            "config with --configfile, or give the demo a folder with `--config results=FOLDER`."
        )
    # A file at a known path is the likeliest match, and one match is enough.
    found = sorted(filter(Path.is_file, files), key=lambda path: str(path) not in owner)
    known = set(owner.values())
    part = "audio" if audio else "table"
    if not audio and found and str(found[0]) in owner:  # a table may be edited
        return
    if len(found) > audio and not any(value in known for path in found for value in _digests(path)):
        raise InputError(
            f"{folder} holds the results of a corpus that shares no {part} with this one; give "
            "this config a folder of its own with `results: FOLDER`, or set `replace: true`."
        )


def is_older(folder: Path) -> bool:
    """Whether a study's results are of an earlier format, which a run computes again."""
    made = ("recordings.tsv", "features", "predictions", "runs", "tables")
    return any((folder / name).exists() for name in made) and not (folder / MARK).exists()


def place_to_keep(folder: Path) -> Path:
    names = (f"previous{f'-{number}' * (number > 1)}" for number in count(1))
    places = (folder.parent / name / folder.name for name in names)
    return next(place for place in places if not place.exists())


def keep_results(folder: Path) -> None:
    """Copy all but the intermediates aside, with the report and the archive."""
    place = place_to_keep(folder)
    partial = place.with_suffix(".partial")
    shutil.copytree(
        folder, partial, ignore=lambda at, _: ["work"] * (Path(at) == folder), dirs_exist_ok=True
    )
    for name in ("report.html", "answers.txt", "publication.zip"):
        if (folder.parent / name).exists() and not (place.parent / name).exists():
            shutil.copy2(folder.parent / name, place.parent)
    partial.rename(place)
    for name in MAY_LINGER:
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "cross_validation.tsv").unlink(missing_ok=True)
    with suppress(OSError, ValueError):
        note_owner(folder, json.loads((folder / "work" / "corpus.json").read_bytes())["audio"])
    (folder / MARK).touch()


def _owner(folder: Path) -> dict[str, str]:
    with suppress(OSError, ValueError):
        return json.loads((folder / "work" / "owner.json").read_bytes())
    with suppress(OSError, ValueError):  # format 1 kept no owner
        audio = json.loads((folder / "work" / "corpus.json").read_bytes())["audio"]
        return {entry["source"]["path"]: entry["digest"] for entry in audio.values()}
    return {}


def _digests(path: Path) -> Iterator[str]:
    with suppress(OSError, zipfile.BadZipFile):  # reading the corpus names those
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from map(member_digest, archive.infolist())
        else:
            yield content_digest(path)
