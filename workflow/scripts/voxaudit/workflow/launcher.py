"""`voxaudit init` and `voxaudit run`: using the workflow from a folder that is no checkout."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from voxaudit.errors import InputError
from voxaudit.workflow.config import load_schema
from voxaudit.workflow.sources import CONFIG, SLURM_PROFILE, project_root
from voxaudit.workflow.starter_config import starter_config


def init() -> Iterator[str]:
    """Write a config and the SLURM profile in the working directory, and say what was done."""
    root = project_root()
    files = {
        CONFIG: starter_config(load_schema(root / "workflow" / "schemas")),
        SLURM_PROFILE: (root / SLURM_PROFILE).read_text(encoding="utf-8"),
    }
    for name, text in files.items():
        path = Path(name)
        if path.exists() or path.is_symlink():
            yield f"Kept {name}, which exists."
            continue
        try:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"{name} cannot be written ({error.filename}: {error.strerror}); "
                "run this in another folder."
            ) from error
        yield f"Wrote {name}."
    yield f"Name your corpus in {CONFIG}, then try `voxaudit run check`."


def run(arguments: Sequence[str]) -> int:
    """Run Snakemake on our workflow, with every core unless an option or a profile sets a limit."""
    from snakemake import cli

    snakefile = project_root() / "workflow" / "Snakefile"
    try:
        parser, options = cli.parse_args(["--snakefile", str(snakefile), *_profiled(arguments)])
        options.config = options.config and [*map(_nested, options.config)]
        if options.cores is None and options.jobs is None:
            options.cores = cli.parse_cores("all")
        if Path(options.snakefile) != snakefile:
            raise InputError("`run` has its own Snakefile; for another one, call snakemake itself.")
        return 0 if cli.args_to_api(options, parser) else 1
    except InputError:
        raise
    except Exception as error:  # as Snakemake's own entry point does
        cli.print_exception(error)
        return 1


def _nested(entry: str) -> str:
    """`audit.seeds=[1]` as `audit={seeds: [1]}`, since Snakemake refuses a dotted key."""
    key, _, value = entry.partition("=")
    first, *inner = key.split(".")
    if inner and not value.startswith(("[", "{", "'", '"')):
        value = json.dumps(value)
    for name in reversed(inner):
        value = f"{{{json.dumps(name)}: {value}}}"
    return f"{first}={value}" if inner else entry


def _profiled(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments, with our SLURM profile for `--profile slurm` if the user has none so named."""
    from snakemake.cli import get_profile_dir

    profile = "slurm" if get_profile_dir("slurm") else (project_root() / SLURM_PROFILE).parent
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        if argument == "--profile=slurm":
            yield f"--profile={profile}"
        else:
            yield str(profile) if (previous, argument) == ("--profile", "slurm") else argument
