"""Where the workflow's own files are, and which of them go into a wheel or an archive.

The wheel's build runs this file by itself, so it imports nothing of ours.
"""

import re
from pathlib import Path

LIBRARY = Path(__file__).parents[1]
SCRIPTS = "workflow/scripts"
LIBRARY_PATTERNS = ("*.py", "*.jinja", "*.css")
# Snakemake finds a plugin only as a package of its own, so it lies beside the library.
PLUGIN = "snakemake_logger_plugin_voxaudit/__init__.py"
# In a wheel, this folder of the library holds the rest of the project, laid out as in a checkout.
BUNDLE = "bundle"

PROJECT_PATTERNS = (
    *("CITATION.cff", "LICENSE", "Makefile", "hatch_build.py", "pyproject.toml"),
    "config/README.md",
    "workflow/Snakefile",
    "workflow/envs/*.sh",
    "workflow/envs/*.yaml",
    "workflow/envs/Dockerfile",
    "workflow/envs/install.py",
    "workflow/envs/requirements*.txt",
    "workflow/profiles/default/config.yaml",
    "workflow/report/*.rst",
    "workflow/rules/*.smk",
    "workflow/schemas/*.schema.yaml",
)
# Users write their paths and accounts into these, so an archive never copies them.
CONFIG = "config/config.yaml"
SLURM_PROFILE = "slurm/config.yaml"
# Not `results`, where Snakemake would take the authors' files for a reader's finished work.
PUBLISHED = "published"
EDITED_BY_USERS = (CONFIG, "config/papers.yaml", SLURM_PROFILE)


def project_root() -> Path:
    """The folder that holds `workflow/`: in a wheel, a checkout or an unpacked archive."""
    return LIBRARY / BUNDLE if (LIBRARY / BUNDLE).is_dir() else LIBRARY.parents[2]


def project_files(root: Path) -> dict[str, Path]:
    """All but the library, by name in a checkout. A script counts only if a rule names it."""
    paths = [path for pattern in PROJECT_PATTERNS for path in root.glob(pattern)]
    files = _by_name(paths, root)
    rules = "".join(p.read_text(encoding="utf-8") for p in files.values() if p.suffix == ".smk")
    scripts = [root / SCRIPTS / name for name in re.findall(r"\w+\.py\b", rules)]
    return {**files, **_by_name(scripts, root)}


def library_files() -> dict[str, Path]:
    paths = [path for pattern in LIBRARY_PATTERNS for path in LIBRARY.rglob(pattern)]
    paths = [path for path in paths if not path.is_relative_to(LIBRARY / BUNDLE)]
    files = _by_name([*paths, LIBRARY.parent / PLUGIN], LIBRARY.parent)
    return {f"{SCRIPTS}/{name}": path for name, path in files.items()}


def archived_files(root: Path) -> dict[str, Path]:
    """What an archive is made from. It keeps only some keys of the SLURM profile."""
    return {**project_files(root), **library_files(), **_by_name([root / SLURM_PROFILE], root)}


def _by_name(paths: list[Path], root: Path) -> dict[str, Path]:
    """Files by their name under `root`, less hidden ones such as macOS's `._x.py`."""
    files = {path.relative_to(root).as_posix(): path for path in paths if path.is_file()}
    return {name: files[name] for name in sorted(files) if "/." not in f"/{name}"}
