"""A site's limits on a job, and a watch on the jobs that SLURM's plugin would wait on for ever.

Job groups and `--slurm-array-jobs` are no way to submit fewer jobs. With version 2.8 of the plugin,
a group runs its members one at a time, and every task of an array checks the first task's output.
"""

import os
import re
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from voxaudit.errors import InputError

CAPS = {"max_runtime": "minutes", "max_mem_mb": "MB"}
PER_CPU, LEAST_MB = "mem_mb_per_cpu", 1000
# In seconds: how long an ordinary wait goes unmentioned, and how often any is mentioned again.
PATIENCE, REMINDER = 300, 3600

TOO_LONG = (
    "The time asked for is over a limit. Stop the run, set `max_runtime{minutes}` in the profile"
)
# Reasons that do not pass by themselves, by the names that `man squeue` gives them.
REMEDIES = {
    r"PartitionTimeLimit|\w+MaxWallDurationPerJob\w*": f"{TOO_LONG}, and start it again.",
    r"MaxMemPerLimit|\w+MaxMem(ory)?Per(Job|Node)\w*": (
        "The memory asked for is over a limit. Stop the run, set `max_mem_mb` in the profile, "
        "and start it again."
    ),
    r"\w+MaxCpuPer(Job|Node)\w*": (
        "The CPUs asked for are over a limit. Start the run again with fewer `--cores`."
    ),
    r"PartitionConfig|PartitionNodeLimit|BadConstraints|\w+(Min[A-Z]|MaxGRESPer(Job|Node))\w*": (
        "The partition cannot give what is asked for. Stop the run, and check `slurm_partition`, "
        "`constraint`, the GPUs and `max_mem_mb` in the profile."
    ),
    r"Invalid(Account|QOS)|(Account|QOS)NotAllowed|Job's (account|QOS) not permitted.*": (
        "Stop the run, and check `slurm_account` and `qos` in the profile."
    ),
    r"Partition(Down|Inactive)": (
        "The partition is closed. Wait for it, or choose another `slurm_partition` in the profile."
    ),
    r"JobHeld\w+|.*requeued.held.*": "Release with `scontrol release`, or ask your administrator.",
}
ORDINARY = {
    r"Priority|Resources": "The cluster is busy, and there is nothing to mend.",
    r"ReqNodeNotAvail.*|Nodes required .*": (
        "Nodes are down or reserved. Before maintenance, a lower `max_runtime` may still fit."
    ),
    r"(Assoc|QOS)\w+": "You or your group have reached a limit on use.",
    r".*": "`man squeue` explains SLURM's reasons.",
}


def check_limits(given: Mapping[str, Any]) -> None:
    """Of a profile's resources for one rule. Snakemake reads `4h` as a time only in `runtime`."""
    for cap, unit in CAPS.items():
        if not isinstance(value := given.get(cap, 1), int) or value < 1:
            raise InputError(
                f"the profile's `{cap}` is {value}; give a whole number of {unit}, with no unit."
            )
    if isinstance(value := given.get(PER_CPU), int) and 0 < value < LEAST_MB:
        raise InputError(
            f"the profile's `{PER_CPU}` is {value}, and SLURM would give each CPU just that many "
            f"MB; write `{PER_CPU}: attempt * 4000`, which grows with each retry."
        )
    if value and "max_mem_mb" in given:
        raise InputError(
            f"the profile's `max_mem_mb` cannot limit a job that has `{PER_CPU}`; remove it, and "
            f"give the limit for each CPU, as in `{PER_CPU}: min(attempt * 4000, 8000)`."
        )


def shortfalls(
    rule: str, cap: str, expected: int, threads: int, given: Mapping[str, Any]
) -> Iterator[str]:
    """A sentence if the profile allows less than the rule expects to need."""
    if expected > given.get(cap, expected):
        yield (
            f"{rule} may need more than the {given[cap]} {CAPS[cap]} that the profile's `{cap}` "
            "allows. If it runs out, give it a partition with a higher limit."
        )
    each = given.get(PER_CPU)
    if cap == "max_mem_mb" and isinstance(each, int) and 0 < each * threads < expected:
        yield (
            f"{rule} may need more than the {each} MB for each CPU that the profile's `{PER_CPU}` "
            "gives. If it runs out, give it a higher one under `set-resources`."
        )


def oversights(
    named: Collection[str], rules: Collection[str], planned: Collection[str]
) -> Iterator[str]:
    """Of the rules that are `named` under `set-resources`. Snakemake ignores an unknown one."""
    if unknown := ", ".join(name for name in named if name not in rules):
        yield f"the profile sets resources for no rule of ours: {unknown}. See `--list-rules`."
    if "encode" in named and "score_model" in planned and "score_model" not in named:
        yield "the profile sets resources for `encode`; add `score_model`, which takes a GPU too."


def run_name(logs: Iterable[Path]) -> str | None:
    """The name of all this run's jobs, which SLURM's plugin gives only in Snakemake's log."""
    text = "".join(log.read_text("utf-8", errors="replace") for log in logs)
    found = re.search(r"SLURM run ID: ([\w-]+)", text)
    return found[1] if found else None


class Watch:
    """Says why jobs wait, once for each cause, and requeues those that preemption has cancelled."""

    def __init__(self, run: str, warn: Callable[[str], None]) -> None:
        self.run, self.warn = run, warn
        self.since: dict[str, float] = {}
        self.told: dict[tuple[str, str], float] = {}
        self.lost: set[str] = set()

    def start(self, seconds: float) -> None:
        def keep_looking() -> None:
            while True:
                time.sleep(seconds)
                self.look(time.monotonic())

        threading.Thread(target=keep_looking, daemon=True).start()

    def look(self, now: float) -> None:
        everywhere = ["--all", "--states=all"]  # hidden partitions too
        rows = _ask("squeue", "-h", *everywhere, f"--name={self.run}", "--format=%i|%T|%P|%r|%k")
        causes = defaultdict(list)
        for number, state, partition, reason, comment, *_ in (r for r in rows or [] if r[4:]):
            rule = comment.removeprefix("rule_").partition("_wildcards_")[0]
            if state == "PENDING":
                waited = now - self.since.setdefault(number, now)
                if _match(REMEDIES, reason) or waited >= PATIENCE:
                    causes[partition, reason].append(f"{rule} {number}")
            else:
                self.since.pop(number, None)
            if state == "PREEMPTED" and number not in self.lost:
                self._requeue(number, f"SLURM preempted and cancelled job {number} ({rule})")
        for cause, jobs in causes.items():
            if cause not in self.told or now - self.told[cause] >= REMINDER:
                self.told[cause] = now
                self.warn(_explain(*cause, jobs))

    def _requeue(self, number: str, event: str) -> None:
        """It keeps its ID, under which the plugin still waits for it."""
        if _ask("scontrol", "requeue", number) is None:
            self.lost.add(number)
            self.warn(
                f"{event}, and did not requeue it, so this run cannot end. Stop it with Ctrl-C, "
                "set `slurm-requeue: true` in the profile, and start it again."
            )
        else:
            self.warn(
                f"{event}, so it is queued again. If that keeps happening, give it a "
                "`slurm_partition` or `qos` that is not preempted."
            )


def _explain(partition: str, reason: str, jobs: list[str]) -> str:
    count = "1 job waits" if len(jobs) == 1 else f"{len(jobs)} jobs wait"
    examples = ", ".join(jobs[:3] + ["..."] * (len(jobs) > 3))
    limit = _time_limit(partition) if reason == "PartitionTimeLimit" else None
    advice = _match(REMEDIES | ORDINARY, reason).format(minutes=f": {limit}" if limit else "")
    return f"{count} in partition {partition} ({examples}), for SLURM's reason {reason}. {advice}"


def _match(sentences: Mapping[str, str], reason: str) -> str:
    return next((text for names, text in sentences.items() if re.fullmatch(names, reason)), "")


def _time_limit(partition: str) -> int | None:
    """In minutes. sinfo writes it as [[days-]hours:]minutes:seconds."""
    rows = _ask("sinfo", "-h", f"--partition={partition}", "--format=%l")
    found = rows and re.fullmatch(r"(?:(?:(\d+)-)?(\d+):)?(\d+):\d+", rows[0][0])
    if not found:
        return None
    days, hours, minutes = map(int, found.groups("0"))
    return (days * 24 + hours) * 60 + minutes


def _ask(*command: str) -> list[list[str]] | None:
    """A busy controller may not answer, which is no reason to end a run."""
    # A user's defaults for squeue would hide jobs.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        text = subprocess.check_output(
            command, env=plain, stderr=subprocess.DEVNULL, text=True, timeout=60
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return [line.split("|") for line in text.splitlines()]
