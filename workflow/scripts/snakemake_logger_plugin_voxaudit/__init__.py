"""`snakemake --logger voxaudit`: the display of `voxaudit run`, in place of Snakemake's output.

Snakemake imports this package at every start, so the display itself is in `voxaudit.terminal`.
"""

import logging
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from snakemake.logging import ColorizingTextHandler, logger
from snakemake_interface_logger_plugins.base import LogHandlerBase

if TYPE_CHECKING:
    from voxaudit.terminal.watcher import Watcher

NEEDLESS = re.compile("Assuming unrestricted shared filesystem|Config file .* is extended by")


class LogHandler(LogHandlerBase):
    """What the display does not take is shown as Snakemake would, as for `--summary`."""

    writes_to_stream, writes_to_file = True, False
    has_filter = has_formatter = False
    needs_rulegraph = True  # it names the rules of the targets, even those that are up to date

    def __post_init__(self) -> None:
        asked = self.common_settings
        self.stands_aside = asked.verbose or asked.debug_dag or asked.quiet is not None
        self.plain = ColorizingTextHandler(
            asked.nocolor, sys.stdout if asked.stdout else sys.stderr
        )
        self.start = Path.cwd()  # before `--directory` takes effect
        self.watcher: Watcher | None = None

    def emit(self, record: logging.LogRecord) -> None:
        try:
            if self.stands_aside or not self._is_taken(record):
                self.plain.setFormatter(self.formatter)
                self.plain.emit(record)
        except Exception:  # a fault in the display must not cost hours of work
            self.handleError(record)

    def close(self) -> None:
        watcher, self.watcher = self.watcher, None
        if watcher:
            watcher.conclude()
        super().close()

    def _is_taken(self, record: logging.LogRecord) -> bool:
        # Not earlier: the Snakefile decides which copy of the library is imported.
        if not self.watcher and (hasattr(record, "project") or hasattr(record, "exception")):
            from voxaudit.terminal.watcher import Watcher

            self.watcher = Watcher(logger, self.start, is_dry=self.common_settings.dryrun)
        needless = NEEDLESS.match(record.getMessage())
        return bool(needless or (self.watcher and self.watcher.take(record)))
