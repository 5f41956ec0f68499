"""Saying in our own words why a run failed."""

import re
import signal
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from voxaudit.terminal.display import Step

MAX_CAUSES = 5
MAX_LINES = 12  # of a message that is not ours
MORE = "raise its `{}` under `set-resources` in the profile"
BY_SLURM_STATUS = {
    "OUT_OF_MEMORY": f"ran out of memory on the cluster; {MORE.format('mem_mb')}.",
    "TIMEOUT": f"ran out of time on the cluster; {MORE.format('runtime')}.",
    "CANCELLED": "was cancelled on the cluster.",
}
KILLED = "was killed, most often for lack of memory; run fewer steps at once, with `--cores`."
LOCKED = (
    "another run is using this folder, or one was killed here. If none is running, repeat the "
    "command once with `--unlock`, and then without."
)


@dataclass
class Failure:
    step: Step
    logs: list[Path]  # its own, and the cluster's
    executor_says: str
    error: str  # Snakemake's words, for a step on this machine

    def gave_a_cause(self) -> bool:
        return bool(self.step.log.errors or self.step.log.crash)

    def what_happened(self, printed: Sequence[Path]) -> str:
        """For a step that gave no sentence. `printed` holds what local steps printed."""
        if self.step.log.crash:
            return f"failed with {self.step.log.crash}"
        for status, sentence in BY_SLURM_STATUS.items():
            if f"status is: '{status}" in self.executor_says:
                return sentence
        if re.search(r"died with <Signals.SIGKILL|exit status 137\b", self.error):
            return KILLED
        if died := re.search(r"died with <Signals.\w+: (\d+)>", self.error):
            return f"crashed ({signal.strsignal(int(died[1]))})."
        outputs = printed if self.error else self.logs[1:]
        if not self.step.log.began and (error := _last_exception(outputs)):
            return f"could not start: {error}"
        said = re.split(
            r"For further error details|\s*sbatch call:| Reasons?: ", self.executor_says
        )
        return f"failed. {said[0]}".strip()


def failure_lines(failures: Iterable[Failure], run_logs: Sequence[Path], start: Path) -> list[str]:
    """Each cause once, with the logs of the first step that it stopped."""
    by_cause: dict[tuple[str, str], list[Failure]] = defaultdict(list)
    for failure in failures:
        own = "\n".join(failure.step.log.errors)
        by_cause[own, "" if own else failure.what_happened(run_logs)].append(failure)
    lines = []
    for (own, happened), (first, *others) in list(by_cause.items())[:MAX_CAUSES]:
        lines += own.splitlines() or [f"voxaudit: the step {first.step} {happened}"]
        logs = [path for path in first.logs if path.exists()]
        notes = [f"It stopped {1 + len(others)} steps."] if others else []
        if logs:
            whose = "The first one's" if others else "That step's"
            notes.append(f"{whose} log is {' and '.join(shown(path, start) for path in logs)}")
        lines += [" ".join(notes)] if notes else []
    if len(by_cause) > MAX_CAUSES:
        lines.append(f"Other causes: {len(by_cause) - MAX_CAUSES}, which the run's log lists.")
    return lines


def workflow_error(text: str) -> str:
    """For an error of Snakemake's that is no step's."""
    if ours := re.search(r"\bInputError\b[^\n]*?:\s(.*?)(?:\nWildcards:|\n  File |\Z)", text, re.S):
        return f"voxaudit: {ours[1].strip()}"
    if text.startswith("LockException"):
        return f"voxaudit: {LOCKED}"
    if unknown := re.search(r"No rule to produce (.*?)(?: \(if you use|$)", text):
        return f"voxaudit: `{unknown[1]}` is no target or result; `voxaudit run --help` lists them."
    if of_a_file := re.search(r"Error: \[Errno \d+\] (.*): '(.*)'\s*\Z", text):
        return f"voxaudit: {of_a_file[2]}: {of_a_file[1]}."
    text = re.sub(r'^(Traceback.*|  File ".*(\n\s{4}.*)*)$', "", text, flags=re.MULTILINE)
    text = re.sub(r"(subprocess\.)?(CalledProcess|Workflow)Error( in file .*)?:", "", text)
    lines = [line for line in text.strip().splitlines() if line.strip()]
    return "voxaudit: " + "\n".join(lines[:MAX_LINES])


def shown(path: Path, start: Path) -> str:
    """As the user would type it, from where they started the command."""
    return str(path.relative_to(start) if path.is_relative_to(start) else path)


def _last_exception(logs: Iterable[Path]) -> str:
    """Such as an import that failed, before the step's own log was opened."""
    text = "".join(path.read_text("utf-8", errors="replace") for path in logs if path.is_file())
    found = re.findall(r"^(?![\w.]*(?:CalledProcess|Workflow))[\w.]+Error: .+", text, re.MULTILINE)
    return found[-1] if found else ""
