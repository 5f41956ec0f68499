"""The files that `voxaudit score` is given, and an ID for each."""

import glob
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from voxaudit.corpora.files import AUDIO_SUFFIXES
from voxaudit.errors import InputError
from voxaudit.progress import log

# Other files of sound. Each is tried, so it gets a score or the reason why it has none.
OTHER_SOUND = (
    *(".aif", ".aiff", ".aifc", ".au", ".snd", ".caf", ".sph", ".nist", ".nsp", ".wma", ".wv"),
    *(".ape", ".ac3", ".mp2", ".oga", ".spx", ".gsm", ".dss", ".ds2", ".w64", ".rf64", ".bwf"),
    *(".wave", ".m4b", ".mka", ".3gp", ".3ga", ".mp4", ".mov", ".mkv", ".avi", ".wmv"),
)
MOST_NAMED = 5


def audio_files(paths: Sequence[Path]) -> dict[Path, str]:
    """Each file once, with its ID."""
    files: dict[str, Path] = {}
    for path in paths:
        for file in _in_folder(path) if path.is_dir() else [path]:
            files.setdefault(_whole(file), file)
    by_stem = defaultdict(list)
    for file in files.values():
        by_stem[file.stem].append(file)
    names = {file: file.stem for file in files.values()}
    if shared := [file for alike in by_stem.values() if alike[1:] for file in alike]:
        above = os.path.commonpath([Path(_whole(file)).parent for file in shared])
        taken = {stem for stem, alike in by_stem.items() if not alike[1:]}
        for file in shared:
            name = Path(_whole(file)).relative_to(above).as_posix()
            names[file] = f"./{name}" if name in taken else name  # as the stem of a.wav.mp3 is
    return names


def _whole(file: Path) -> str:
    """A link keeps its own name, which is the ID that its maker chose."""
    return str(Path(os.path.realpath(file.parent), file.name))


def _in_folder(folder: Path) -> list[Path]:
    # Unlike `Path.glob`, this follows links and leaves out hidden names.
    names = glob.glob("**", root_dir=folder, recursive=True)  # noqa: PTH207
    files = sorted(file for name in names if not (file := folder / name).is_dir())
    sound = {file: file.suffix.lower() in (*AUDIO_SUFFIXES, *OTHER_SOUND) for file in files}
    if not any(sound.values()):
        raise InputError(f"{folder}: it holds no file that ends in {', '.join(AUDIO_SUFFIXES)}.")
    if others := [str(file.relative_to(folder)) for file in files if not sound[file]]:
        named = ", ".join(others[:MOST_NAMED]) + ", …" * (len(others) > MOST_NAMED)
        log.warning("%s: left out %d that are not named as audio: %s", folder, len(others), named)
    return [file for file in files if sound[file]]
