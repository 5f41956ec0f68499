"""The frame around every rule's script: its log, its progress and its errors."""

import errno
import gc
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from voxaudit.errors import InputError
from voxaudit.gpu.cards import grants_a_gpu, hide_cards
from voxaudit.progress import log, progress
from voxaudit.stats.errors import UnusableTable
from voxaudit.workflow import job_log

__all__ = ["job", "log", "progress"]
AFFECTS_NO_RESULT = True
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Log to the rule's log file, and end on an `InputError` with its message alone."""
    gc.freeze()  # what was imported stays; searching it for garbage costs up to 0.3 s a job
    to_file = logging.FileHandler(snakemake.log[0], mode="w", encoding="utf-8")
    to_file.setFormatter(job_log.Formatter())
    to_terminal = logging.StreamHandler()
    to_terminal.setLevel(logging.WARNING)
    log.handlers = [to_file, to_terminal]
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").handlers = [to_file]
    log.info("started %s %s", snakemake.rule, dict(snakemake.wildcards.items()))
    if not grants_a_gpu(snakemake.resources):  # a job that has one names its card
        hide_cards()  # or a user's function, or any library, could take another job's
        log.info("device: cpu")
    try:
        yield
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
