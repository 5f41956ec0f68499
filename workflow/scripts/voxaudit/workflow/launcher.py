"""`voxaudit run`: using the workflow from a folder that is no checkout."""

import io
import json
import logging
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from contextlib import redirect_stderr
from itertools import takewhile
from pathlib import Path

from voxaudit.errors import InputError
from voxaudit.workflow.sources import SLURM_PROFILE, project_root

# It must fit a terminal of 80 by 24.
RUN_HELP = """\
usage: voxaudit run [TARGET ...] [OPTION ...]

Audit the corpus that config/config.yaml names, or else the demo's. The same
command again redoes only what has changed. With no target it writes the report.

targets (give them before the options):
  check                 read the corpus and list its problems
  audit, nusd           one study's tables and figures, with no report
  model                 save the model, for `voxaudit score`
  paper, publish        draft the paper; pack it, the report and the workflow
  FILE                  one result, such as results/audit/tables/gaps.tsv

options:
  -n, --dry-run         say what would be redone, why, and in about what time
  -c, --cores N         use N cores; the default is all of them
  --configfile FILE     use another config
  --config KEY=VALUE    change a setting, such as audit.denoise=false
  --profile slurm       send the steps to a SLURM cluster
  --sdm METHOD          run each step in `apptainer` or `conda`
  --unlock              remove the lock that a killed run left
  --verbose             show Snakemake's own output

Snakemake's other options work too; `voxaudit run --help --verbose` lists them."""
INTERRUPTED = 130  # the shell's exit status for Ctrl-C
# The options that ask for Snakemake's own output, need the terminal, or run no job to its end.
OWN_OUTPUT = (
    *("verbose", "logger", "debug", "debug_dag", "edit_notebook", "draft_notebook"),
    *("touch", "immediate_submit"),
)


def run(arguments: Sequence[str]) -> int:
    """Run Snakemake on our workflow, with every core unless an option or a profile sets a limit."""
    before_targets = set(takewhile(lambda argument: argument != "--", arguments))
    if before_targets & {"-h", "--help"} and "--verbose" not in before_targets:
        print(RUN_HELP)
        return 0

    from snakemake import cli

    snakefile = project_root() / "workflow" / "Snakefile"
    try:
        parser, options, said = _parsed(["--snakefile", str(snakefile), *_profiled(arguments)])
        options.config = options.config and [*map(_nested, options.config)]
        if options.cores is None and options.jobs is None:
            options.cores = cli.parse_cores("all")
        if Path(options.snakefile) != snakefile:
            raise InputError("`run` has its own Snakefile; for another one, call snakemake itself.")
        if options.quiet is None and not any(getattr(options, name) for name in OWN_OUTPUT):
            options.logger = ["voxaudit"]
        else:
            sys.stderr.write(said)
        return _exit_status(parser, options)
    except InputError:
        raise
    except Exception as error:  # as Snakemake's own entry point does
        cli.print_exception(error)
        return 1


def _parsed(arguments: list[str]) -> tuple[ArgumentParser, Namespace, str]:
    """Also what Snakemake said. For a mistyped option, that would be its whole usage."""
    from snakemake import cli

    said = io.StringIO()
    try:
        with redirect_stderr(said):
            parser, options = cli.parse_args(arguments)
    except SystemExit as end:
        if end.code:
            fault = said.getvalue().rpartition(": error: ")[2].strip()
            print(f"voxaudit: {fault}; see `voxaudit run --help`.", file=sys.stderr)
        raise
    return parser, options, said.getvalue()


def _exit_status(parser: ArgumentParser, options: Namespace) -> int:
    """Snakemake ends on Ctrl-C as it does on a failure. Only its log tells the two apart."""
    from snakemake import cli
    from snakemake.logging import logger

    from voxaudit.terminal.watcher import STOPPING

    failure = 1

    def note_a_stop(record: logging.LogRecord) -> bool:
        nonlocal failure
        failure = INTERRUPTED if str(record.msg).startswith(STOPPING) else failure
        return True

    logger.addFilter(note_a_stop)
    try:
        return 0 if cli.args_to_api(options, parser) else failure
    finally:
        logger.removeFilter(note_a_stop)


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
