"""`voxaudit init`: a config and the SLURM profile, for a folder that need be no checkout."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from voxaudit.errors import InputError
from voxaudit.workflow.config import load_schema
from voxaudit.workflow.sources import CONFIG, SLURM_PROFILE, project_root
from voxaudit.workflow.starter_config import starter_config


def init(source: Path | None = None) -> Iterator[str]:
    """Write them in the working directory, and say what was done. `source` is the user's data."""
    schema = load_schema(project_root() / "workflow" / "schemas")
    profile = (project_root() / SLURM_PROFILE).read_text(encoding="utf-8")
    if source is None:
        yield _write(Path(CONFIG), starter_config(schema))
        yield _write(Path(SLURM_PROFILE), profile)
        yield f"Name your corpus in {CONFIG}, then try `voxaudit run check`."
        return
    from voxaudit.corpora.survey import survey  # pandas is slow to import
    from voxaudit.workflow.corpus_section import corpus_section, summary, to_do

    found, config, command = survey(source), Path(CONFIG), "voxaudit run"
    if _is_taken(config):
        config = _free_name(config.parent, source)
        command += f" --configfile {shlex.quote(str(config))}"
    yield f"{found.path} has {summary(found)}."
    yield _write(config, starter_config(schema, corpus_section(found)))
    yield _write(Path(SLURM_PROFILE), profile)
    yield from (f"In {config}, {step}." for step in to_do(found))
    yield f"Read its `corpus` section, then run `{command}`."


def _is_taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _free_name(folder: Path, source: Path) -> Path:
    stem = re.sub(r"[^\w-]+", "_", source.resolve().stem).lower()
    path, number = folder / f"{stem}.yaml", 1
    while _is_taken(path):
        number += 1
        path = folder / f"{stem}_{number}.yaml"
    return path


def _write(path: Path, text: str) -> str:
    if _is_taken(path):
        return f"Kept {path}, which exists."
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.filename}: {error.strerror}); "
            "run this in another folder."
        ) from error
    return f"Wrote {path}."
