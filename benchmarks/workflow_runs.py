"""Running the real workflow from a benchmark, on two cores."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml

from timing import gigabytes

ROOT = Path(__file__).parents[1]
LAYERS = ["latent", *map(str, range(13))]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gigabytes: float  # of the largest process
    output: str


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="voxaudit-bench-") as folder:
        yield Path(folder)


def run_workflow(
    folder: Path, config: Mapping[str, Any], *arguments: str, root: Path = ROOT
) -> Usage:
    """`arguments` are targets, then options."""
    configfile, terminal = folder / "config.yaml", folder / "terminal.txt"
    configfile.write_text(yaml.safe_dump(config), encoding="utf-8")
    command = [Path(sys.executable).with_name("snakemake"), *arguments, "--cores", "2"]
    command += ["-s", root / "workflow" / "Snakefile", "-d", folder, "--configfile", configfile]
    start = time.perf_counter()
    with terminal.open("w") as stream:
        process = subprocess.Popen(list(map(str, command)), stdout=stream, stderr=stream)
        _, status, used = os.wait4(process.pid, 0)
    seconds, output = time.perf_counter() - start, terminal.read_text(encoding="utf-8")
    if status:
        sys.exit(f"The workflow failed:\n{output[-4000:]}")
    return Usage(seconds, used.ru_utime + used.ru_stime, gigabytes(used), output)


def feature_file(feature: str, layer: str) -> str:
    return f"results/audit/features/{feature}/{layer}.parquet"
