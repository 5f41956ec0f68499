"""The frame around every rule's script: its log, its errors, and a long job's kept result.

For a rule's re-runs to be exact, and for it to run everywhere:

- Declare every file that the script reads, and start paths with `<results>` or `<logs>`.
- Give it the input `code=code("SCRIPT.py")`, which names its own script.
- Pass settings through `params`, never through `snakemake.config`. Put switches and numbers in a
  dict, since Snakemake compares params as a set of values, and would miss one switch that takes
  another's value.
- Give a user's text in a dict or through a function, or Snakemake takes its braces for wildcards.
- Mark no input as `ancient`. While the job behind it must run, Snakemake checks no later job for
  changes of its own.
- Import what the script calls, and load nothing by its name, since its digest follows imports.
- Declare `log`, `threads`, `conda`, and `resources` through `memory()` and `minutes()`. Put the
  script's work under `with job(snakemake):`.
- If it can take long, add `memo(snakemake)` to that line, and give it a stage in
  `terminal/costs.py`. If it has many jobs too, import the heavy modules inside that block, so that
  a job whose memo matches need not wait for them.
"""

import errno
import gc
import json
import logging
import os
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from voxaudit.digests import content_digest, digest
from voxaudit.errors import InputError
from voxaudit.gpu.cards import grants_a_gpu, hide_cards
from voxaudit.progress import log
from voxaudit.stats.errors import UnusableTable
from voxaudit.workflow import isolation, job_log

AFFECTS_NO_RESULT = True
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Kept(BaseException):
    """It ends a job whose earlier result still matches."""


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Log to the rule's log file, and end on an `InputError` with its message alone."""
    isolation.forget_hosts_packages()
    gc.freeze()  # what was imported stays; searching it for garbage costs up to 0.3 s a job
    to_file = logging.FileHandler(snakemake.log[0], mode="w", encoding="utf-8")
    to_file.setFormatter(job_log.Formatter())
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.WARNING)
    log.addHandler(to_file)
    log.addHandler(to_terminal)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").addHandler(to_file)
    name = f"{snakemake.rule} {dict(snakemake.wildcards.items())}"
    log.info("started %s", name)
    if not grants_a_gpu(snakemake.resources):  # a job that has one names its card
        hide_cards()  # or a user's function, or any library, could take another job's
        log.info("device: cpu")
    try:
        yield
    except _Kept:
        log.info(job_log.KEPT)
        print(f"Kept the result of {name}, which still matches.", file=sys.stderr)
    except (InputError, UnusableTable) as error:
        log.error("voxaudit: %s", error)
        sys.exit(1)
    except Exception as error:
        log.info("%s%s: %s", job_log.CRASHED, type(error).__name__, error, exc_info=True)
        if getattr(error, "errno", None) not in NO_ROOM:
            raise
        log.error("voxaudit: the disk or your quota is full; make room and run the command again.")
        sys.exit(1)
    log.info(job_log.FINISHED)
    gc.freeze()  # and so does what the job itself imported, at the exit


@contextmanager
def memo(snakemake: Any, ignoring: Collection[str] = (), also: Any = None) -> Iterator[None]:
    """End the job at once if it has run before on the same inputs, params, code and packages.

    Snakemake deletes a job's outputs before it starts, so each is kept under a second name.
    `ignoring` names inputs and params that change no result, and `also` stands in for them.
    """
    outputs = [Path(path) for path in snakemake.output]
    inputs = {**snakemake.input, "code": snakemake.input.code[0]}  # less the seal
    contents = {
        name: [*map(content_digest, [files] if isinstance(files, str) else files)]
        for name, files in inputs.items()
        if name not in ignoring
    }
    params = {name: value for name, value in snakemake.params.items() if name not in ignoring}
    # As text, since the order of settings can matter.
    key = digest([contents, json.dumps(params), dict(snakemake.wildcards.items()), also])
    results = Path(json.loads(Path(snakemake.input.code[1]).read_bytes())["results"])  # the seal
    folder = memo_folder(results, outputs[0])
    copies = [folder / str(number) for number in range(len(outputs))]

    def made_by(files: list[Path]) -> str:
        return digest([key, *map(content_digest, files)])

    matches = False
    with suppress(FileNotFoundError):
        matches = (folder / "key").read_text("utf-8") == made_by(copies)
    if matches:
        _link(copies, outputs)
        raise _Kept
    yield
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    _link(outputs, copies)
    (folder / "key").write_text(made_by(outputs), "utf-8")


def memo_folder(results: Path, first_output: Path) -> Path:
    """In the study's folder. The audio's lies beside it, so that deleting that frees the room."""
    study, *rest = first_output.relative_to(results).parts
    name = "/".join(rest).replace(".", "_")
    if "work/audio/" in name:
        return first_output.parent / ".kept" / first_output.stem
    return results / study / ".kept" / name


def _link(sources: list[Path], targets: list[Path]) -> None:
    for source, target in zip(sources, targets, strict=True):
        try:
            os.link(source, target)
        except OSError:  # a file system without hard links
            shutil.copyfile(source, target)
