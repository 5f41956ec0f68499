"""The container's name, and what it must see of the host.

The name holds a digest of the pins. The file is looked for in the working directory, and then in
the project's root. Corpora, feature tables, models, the workflow, results and logs are mounted at
their own paths, with the targets of any links in them. So are the model cache and a proxy's
certificates.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from voxaudit import __version__
from voxaudit.workflow.isolation import job_variables

# Each mount slows every container's start, and some corpora have a folder for every file.
MAX_MOUNTS = 40
OWN_FOLDER = Path(".snakemake")
CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")


def image_name(envs: Path) -> str:
    """The .sif's name. It changes with the pins, since Snakemake knows an image by name alone."""
    pins = hashlib.sha256((envs / "requirements.txt").read_bytes()).hexdigest()
    return f"voxaudit-{__version__}-{pins[:8]}.sif"


def output_paths(results: Path, *others: Path) -> list[Path]:
    """The folders that jobs write to, and every link in them, such as one to scratch space."""
    _try_to_make(results)
    paths, seen = [results, *others, OWN_FOLDER], set()
    for top in tuple(paths):
        for parent, folders, files in os.walk(top, followlinks=True):
            paths += [path for name in folders + files if (path := Path(parent, name)).is_symlink()]
            # Snakemake's notes and environments are many files, which no container opens.
            if Path(parent) == OWN_FOLDER:
                folders[:] = [name for name in folders if name == "cache"]
            if (real := os.path.realpath(parent)) in seen:
                folders.clear()
            seen.add(real)
    return paths


def _try_to_make(folder: Path) -> None:
    """Only what exists can be mounted. If it cannot be made, the step that needs it says so."""
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)


def folders_to_mount(paths: Iterable[Path], visible: Iterable[Path] = ()) -> list[Path]:
    """Few folders through which all the paths can be opened, besides those already `visible`."""
    folders = {
        Path(os.path.normpath(spelling if spelling.is_dir() else spelling.parent))
        for path in paths
        if path.exists()
        for spelling in _spellings(path.absolute())
    }
    shown = set(visible)
    folders = {f for f in folders if f.is_dir() and f.name and shown.isdisjoint([f, *f.parents])}
    while True:
        folders = {folder for folder in folders if folders.isdisjoint(folder.parents)}
        depth = max((len(folder.parts) for folder in folders), default=0)
        if len(folders) <= MAX_MOUNTS or depth <= 2:
            return sorted(folders)
        folders = {folder.parent if len(folder.parts) == depth else folder for folder in folders}


def _spellings(path: Path) -> Iterator[Path]:
    """The path, and what it becomes as each of its links is followed."""
    yield path
    for part in reversed([path, *path.parents]):
        if part.is_symlink():
            yield from _spellings(part.parent / part.readlink() / path.relative_to(part))
            return


def container_variables(paths: Iterable[Path], scripts: Path, prefix: str) -> dict[str, str]:
    """The variables that make Apptainer (or, by `prefix`, Singularity) show a job what it needs.

    Snakemake mounts the working directory alone, and makes it the container's home.
    """
    from huggingface_hub.constants import HF_HOME, HF_HUB_CACHE

    _try_to_make(Path(HF_HUB_CACHE))
    folders = folders_to_mount([*paths, scripts, Path(HF_HOME), Path(HF_HUB_CACHE)], [Path.cwd()])
    # A site's own certificates, without which no model can be fetched through its proxy.
    certificates = {Path(os.environ.get(name, "")).absolute() for name in CERTIFICATE_VARIABLES}
    mounts = [*folders, *sorted(path for path in certificates if path.is_file())]
    users_own = os.environ.get(f"{prefix}_MOUNT", "").splitlines()

    cache = (OWN_FOLDER / "cache").absolute()
    inside = {
        **job_variables(scripts),
        "HF_HOME": HF_HOME,
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "XDG_CACHE_HOME": cache,
        "NUMBA_CACHE_DIR": cache / "numba",
        "MPLCONFIGDIR": cache / "matplotlib",
    }
    return {
        f"{prefix}_MOUNT": "\n".join([*users_own, *map(_mount, mounts)]),
        **{f"{prefix}ENV_{name}": str(value) for name, value in inside.items()},
    }


def _mount(path: Path) -> str:
    """A line of CSV for `--mount`, which unlike `--bind` allows commas and colons in a path."""
    quoted = str(path).replace('"', '""')
    return f'type=bind,"source={quoted}","destination={quoted}"'


def has_nvidia_driver() -> bool:
    """Whether `--nv` has anything to pass on."""
    return any(Path(device).exists() for device in ("/dev/nvidiactl", "/dev/dxg"))  # dxg: WSL
