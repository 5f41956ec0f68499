"""Running a script in a fork of one process that has imported the large libraries already."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import threading
from multiprocessing.connection import wait

WORTH_IT_FROM = 8  # jobs in a run
# Third-party modules only, so that a job runs our code as it is on the disk.
LIBRARIES = [
    *("voxaudit.workflow.one_thread", "snakemake.cli", "pandas", "pyarrow.parquet"),
    *("pyarrow.dataset", "scipy.stats", "scipy.signal", "sklearn.ensemble", "sklearn.impute"),
    *("sklearn.neural_network", "sklearn.pipeline", "statsmodels.stats.multitest"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
]
TORCH = ["torch", "torch._dynamo"]  # making an optimiser imports the second
_lock = threading.Lock()  # starting a process reads every other one's exit code


def run_script(script: str, temporary: str, *, with_torch: bool) -> bool:
    """Run it on one thread. False means that it has not run, since jobs are not forked here."""
    if sys.platform != "linux" or os.environ.get("VOXAUDIT_NO_FORK"):
        return False
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(LIBRARIES + TORCH * with_torch)
    process = context.Process(target=_run, args=(script, str(temporary)))
    try:
        with _lock:
            process.start()
    except OSError:  # such as a temporary folder whose path is too long for a socket
        return False
    wait([process.sentinel])
    with _lock:
        process.join()
    if process.exitcode:
        raise subprocess.CalledProcessError(process.exitcode, script)
    return True


def _run(script: str, temporary: str) -> None:
    os.environ["TMPDIR"] = temporary
    runpy.run_path(script, run_name="__main__")
