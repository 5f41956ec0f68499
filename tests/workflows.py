"""Running the real workflow from a test."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


@dataclass
class Run:
    returncode: int
    output: str

    @property
    def jobs(self):
        """How many jobs of each rule finished, less those that were kept as they were."""
        finished = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", self.output))
        return finished - Counter(re.findall(r"Kept the result of (\w+)", self.output))

    @property
    def planned(self):
        """How many jobs of each rule a dry run lists."""
        return Counter(re.findall(r"^(?:local)?rule (\w+):", self.output, re.MULTILINE))


def copy_workflow(folder):
    shutil.copytree(ROOT / "workflow", folder / "workflow")  # with its times and compiled files
    return folder


def run_snakemake(folder, config, *arguments, root=ROOT, succeeds=True):
    """Run in `folder` with `config`; `arguments` are targets, then options."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    configfile = folder / "config.yaml"
    configfile.write_text(yaml.safe_dump(config), encoding="utf-8")
    command = [
        *(Path(sys.executable).with_name("snakemake"), *map(str, arguments)),
        *("-s", root / "workflow" / "Snakefile", "-d", folder),
        *("--cores", "2", "--configfile", configfile),
    ]
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1200,
        start_new_session=True,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return Run(done.returncode, done.stdout)
