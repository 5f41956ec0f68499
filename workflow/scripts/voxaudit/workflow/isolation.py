"""Keeping the host's Python and libraries out of a conda environment or a container.

Snakemake lets a script fall back on the host's packages. That ends when the job's work starts, so a
model's own environment must hold all that it imports. Three gaps remain. If pip installed voxaudit,
the packages beside it stay as a last resort. Under `--sdm conda` the whole run drops `PYTHONHOME`,
so Snakemake's Python must start without it. In a workflow that uses ours as a module, conda jobs
get only Snakemake's own shielding.
"""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from voxaudit.workflow.sources import LIBRARY

AFFECTS_NO_RESULT = True
ISOLATED = "VOXAUDIT_ISOLATED"
# A site's module sets these for its own Python, and no other starts under them, not even conda's.
# Python takes an empty variable for an unset one.
NO_HOST_PYTHON = dict.fromkeys(("PYTHONHOME", "PYTHONPLATLIBDIR", "PYTHONEXECUTABLE"), "")
# pip would skip a pin that it finds on the host, or install it there.
WHILE_BUILDING = {"PYTHONNOUSERSITE": "1", "PYTHONPATH": "", "PIP_USER": "0"}


def job_variables(scripts: Path) -> dict[str, str]:
    return {**NO_HOST_PYTHON, "PYTHONNOUSERSITE": "1", "PYTHONPATH": str(scripts), ISOLATED: "1"}


def conda_prefix(scripts: Path, host: Mapping[str, str]) -> str:
    """Shell code to run before each job, when Snakemake has activated any environment that it has.

    A module's libraries would beat our environment's, which needs only the GPU's driver of the
    host. A user's own environment may count on them.
    """
    given = shlex.join(f"{name}={value}" for name, value in job_variables(scripts).items())
    folders = filter(None, host.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    drivers = [folder for folder in folders if os.access(Path(folder, "libcuda.so.1"), os.R_OK)]
    hosts_own, libraries = map(shlex.quote, (host.get("CONDA_PREFIX", ""), ":".join(drivers)))
    return (
        f'[ "$CONDA_PREFIX" = {hosts_own} ] || export {given}; '
        f'[ -z "$VOXAUDIT_ENVIRONMENT" ] || export LD_LIBRARY_PATH={libraries}; '
        "set -euo pipefail;"  # Snakemake's own, which any other prefix replaces
    )


def forget_hosts_packages() -> None:
    """Snakemake puts them at the end of a script's search path, to load itself from there.

    The library's folder stays for a job's child processes, and so does all that pip put beside it.
    """
    if os.environ.get(ISOLATED):
        ask = "import json, sys; print(json.dumps(sys.path[1:]))"
        own = subprocess.check_output([sys.executable, "-c", ask]).splitlines()[-1]
        sys.path[1:] = dict.fromkeys([*json.loads(own), str(LIBRARY.parent)])
