"""Finding the files that a corpus consists of."""

import os
from collections.abc import Collection
from pathlib import Path

PATH_KEYS = ("path", "audio", "transcripts", "media", "metadata", "cohort_lists", "test_labels")
AUDIO_SUFFIXES = (".wav", ".mp3", ".flac", ".ogg", ".m4a", ".opus", ".webm", ".aac", ".amr")
VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")
CORPUS_SUFFIXES = (".cha", ".csv", ".mp3", ".txt", ".wav", ".zip")


def files_under(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Files with one of the suffixes, through links too. Hidden names, `._x` among them, aside."""
    found = []
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in found if path.suffix.lower() in suffixes)


def without_suffix(name: str) -> str:
    """Less the suffix of a file of sound or video. Any other stop is part of the name."""
    stem, stop, suffix = name.rpartition(".")
    return stem if stop and f".{suffix.lower()}" in (*AUDIO_SUFFIXES, *VIDEO_SUFFIXES) else name


def manifest_audio(manifest: Path, cell: str) -> Path:
    """A manifest's path, which starts at the manifest and may have Windows separators."""
    return manifest.parent / cell.replace("\\", "/")
