"""Finding Pitt's Cookie Theft files, and reading the paper's lists of them.

The transcript `901-0.cha` goes with the audio `901-0` or `901-0c`, as WAV if there is one. The
edition `Pitt` is noise-reduced and `Pitt-orig` is not, and only their folders' names tell them
apart. The lists hold 229, 180 and 156 recordings, in which five people appear twice.
"""

import re
from collections.abc import Collection
from pathlib import Path

from voxaudit.corpora.files import files_under
from voxaudit.errors import InputError
from voxaudit.tables.users import parse_column, read_user_table

# Other tasks reuse the Cookie Theft's file names, and `0extra` holds noise only.
OTHER_FOLDERS = {"fluency", "recall", "sentence", "0extra"}
STEM = re.compile(r"(\d{3}-\d)c?", re.IGNORECASE)
LISTED = re.compile(r"(\d{3}-\d)c?(-en)?(\.\w+)?", re.IGNORECASE)
SHEETS = {
    "imbalanced": "Imbalanced",
    "balanced": "CI-balanced",
    "gender_balanced": "CI-gender balanced",
}


def cookie_files(folder: Path, suffixes: Collection[str]) -> dict[str, list[Path]]:
    """Recording → its files under `folder`, of the first of `suffixes` that it has."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder; check the config's path.")
    found: dict[str, list[Path]] = {}
    for path in files_under(folder, suffixes):
        stem = STEM.fullmatch(path.stem)
        if stem and OTHER_FOLDERS.isdisjoint(map(str.lower, path.relative_to(folder).parts)):
            found.setdefault(stem[1], []).append(path)
    if not found:
        kinds = " or ".join(suffixes)
        raise InputError(f"{folder}: no Cookie Theft {kinds} file is under it; check the path.")

    def preferred(paths: list[Path]) -> list[Path]:
        kinds = [[path for path in paths if path.suffix.lower() == s] for s in suffixes]
        return next(filter(None, kinds))

    return {recording: preferred(paths) for recording, paths in sorted(found.items())}


def edition(files: dict[str, list[Path]]) -> str:
    """`Pitt` is noise-reduced and `Pitt-orig` is not. Only folder names tell them apart."""
    first = next(iter(files.values()))[0]
    names = {"pitt": "Pitt", "pitt-orig": "Pitt-orig"}
    folders = (part.lower() for part in reversed(first.absolute().parts))
    return next((names[folder] for folder in folders if folder in names), "unknown")


def read_cohort_lists(path: Path) -> dict[str, list[str]]:
    """Each cohort's recordings, in the order of the paper's `dataset_filenames.xlsx`."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path}: `cohort_lists` takes the xlsx file, with its three sheets.")
    lists = {}
    for cohort, sheet in SHEETS.items():
        table = read_user_table(path, ["filenames"], sheet=sheet)
        names = parse_column(table, "filenames", _listed_recording, f"{path}, sheet {sheet}")
        if names.duplicated().any():
            twice = names[names.duplicated()].iloc[0]
            raise InputError(f"{path}, sheet {sheet}: {twice} is listed twice; keep one row.")
        lists[cohort] = list(names)
    return lists


def _listed_recording(text: str) -> str:
    if not (match := LISTED.fullmatch(text)):
        raise ValueError(f"{text!r} is not a name like 901-0c-en")
    return match[1]
