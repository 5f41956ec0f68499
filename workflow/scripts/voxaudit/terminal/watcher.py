"""Following Snakemake's log events through a run, and saying how it ended."""

import logging
import shutil
import sys
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from voxaudit.terminal.costs import TARGETS, Costs
from voxaudit.terminal.display import Display, Forecast, Step, duration
from voxaudit.terminal.dry_run import causes_of, plan_lines
from voxaudit.terminal.failures import Failure, failure_lines, shown, workflow_error
from voxaudit.workflow.job_log import JobLog

STOPPED = "voxaudit: stopped. The finished steps are kept, and the same command does the rest."
# Snakemake's words.
STOPPING = ("Terminating processes on user request", "Will exit after finishing currently")
LONG_WAITS = ("Creating conda environment", "Pulling singularity image")
A_JOB_FAILED = ("Exiting because a job execution failed", "WorkflowError:\nAt least one job did")


class Project(NamedTuple):
    """What workflow/rules/terminal.smk logs for the display."""

    results: Path
    studies: list[str]
    costs: Costs
    cores: int
    changes: list[str]  # to the config, since the last run


class Watcher:
    project: Project

    def __init__(self, logger: logging.Logger, start: Path, *, is_dry: bool) -> None:
        """`start` is the folder in which the user gave the command."""
        self.start, self.is_dry = start, is_dry
        files = [each for each in logger.handlers if isinstance(each, logging.FileHandler)]
        self._run_logs = [Path(each.baseFilename) for each in files]
        self._started = self._failed = self._on_cluster = False
        self._display: Display | None = None
        self._open = ExitStack()
        self._rules: set[str] = set()  # of the targets, whether or not they are up to date
        self._steps: dict[int, Step] = {}
        self._causes: dict[Step, list[str]] = {}
        self._failures: dict[int, Failure] = {}
        self._errors: list[tuple[int | None, str]] = []  # with the thread that met each

    def take(self, record: Any) -> bool:
        """False for a record that is left to Snakemake's own output."""
        event, text = getattr(record, "event", None), record.getMessage()
        if hasattr(record, "project"):
            self.project = record.project
        elif event == "error" or text.startswith(A_JOB_FAILED):
            self._failed = True
            self._errors += [(record.thread, text)] * (not text.startswith(A_JOB_FAILED))
        elif event == "workflow_started" and (self.is_dry or self._run_logs):
            self._started = True
            if not self.is_dry:
                self._display = Display()
                self._open.enter_context(self._display.shown(self._run_logs[0]))
        elif not self._started:  # as for `--summary`; and with no log, nothing may be hidden
            return event == "rulegraph"
        elif event == "rulegraph":
            self._rules = {node["rule"] for node in record.rulegraph["nodes"]}
        elif self._display:
            with self._display.lock:
                self._follow(record, event, text, self._display)
        elif event == "job_info" and record.rule_name not in TARGETS:
            self._causes[self._step(record)] = causes_of(record.reason)
        elif _is_for_the_user(record):
            print(_wrapped([text]), file=sys.stderr)
        return True

    def conclude(self) -> None:
        """Give the terminal back, and say how the run ended."""
        self._open.close()
        if sys.exception():  # Ctrl-C, or a refusal, is on its way out and speaks for itself
            return
        if self._failed:
            print("\n".join(self._failure()), file=sys.stderr)
        elif self._display:
            print(_wrapped(self._success(self._display)))
        elif self._causes:
            print(_wrapped(plan_lines(self._causes, self.project.changes, self.project.cores)))
        elif self._started:
            print("Everything is up to date; a run would do nothing.")

    def _step(self, record: Any) -> Step:
        rule, wildcards, costs = record.rule_name, record.wildcards or {}, self.project.costs
        path = Path(record.log[0]).absolute() if record.log else None
        log = JobLog(path, record.created, costs.nusd["epochs"] * (rule == "nusd_train"))
        values = tuple(filter(None, wildcards.values()))
        return Step(rule, values, costs.seconds(rule, wildcards), log, max(1, record.threads))

    def _follow(self, record: Any, event: str | None, text: str, display: Display) -> None:
        if event == "resources_info" and hasattr(record, "nodes"):
            self._on_cluster, display.seconds_between_reads = True, 15
        elif event == "run_info":
            counts = {
                rule: n for rule, n in record.stats.items() if rule not in (*TARGETS, "total")
            }
            display.forecast = Forecast(counts, self.project.costs.typical)
            log = shown(self._run_logs[0], self.start)
            display.say(f"Running{' on the cluster' * self._on_cluster}. The log is {log}")
        elif event == "job_info" and record.rule_name not in TARGETS:
            if earlier := self._steps.get(record.jobid):
                self._failures.pop(record.jobid, None)
                display.end(earlier, failed=True)
                display.say_once(f"A step of {earlier.rule} failed, and is tried again.")
            self._steps[record.jobid] = self._step(record)
            display.start(self._steps[record.jobid])
        elif event == "job_finished" and (step := self._steps.get(record.job_id)):
            self._failed = False  # a run that fails ends with an error
            display.end(step)
            to_do = {*display.forecast.waiting, *(each.rule for each in display.forecast.running)}
            if step.rule == "accept_corpus" and not to_do & {"accept_corpus", "check"}:
                display.say_once("\n".join(display.held))  # no later step will repeat it
                display.held.clear()
        elif event == "job_error" and (step := self._steps.get(record.jobid)):
            is_this_jobs = self._errors and self._errors[-1][0] == record.thread
            error = self._errors.pop()[1] if is_this_jobs else ""
            logs = [Path(name).absolute() for name in record.log]
            self._failures[record.jobid] = Failure(step, logs, record.rule_msg or "", error)
            display.end(step, failed=True)
            if display.forecast.running and not display.stopping:  # the end may be hours away
                display.say_once(
                    f"A step of {step.rule} failed. The cause follows when the run ends."
                )
        elif text.startswith(STOPPING):
            display.stopping = True
            display.say_once("Stopping, once the running steps have ended.")
        elif _is_for_the_user(record):
            display.say(text.strip())

    def _success(self, display: Display) -> list[str]:
        results, rules = self.project.results, self._rules
        lines = [] if "check" in rules else list(display.held)
        took = duration(time.monotonic() - display.began)
        lines.append(f"Finished in {took}." if self._steps else "Everything is up to date.")
        if "report" in rules and (results / "answers.txt").exists():
            lines += ["", (results / "answers.txt").read_text(encoding="utf-8")]
        places = [("The report", "report.html")] * ("report" in rules)
        places += [("The paper", "paper/paper.docx")] * ("paper" in rules)
        places += [("The archive", "publication.zip")] * ("publish" in rules)
        saved = [study for study in self.project.studies if f"save_{study}_model" in rules]
        places += [(f"The {study} model", f"{study}/model") for study in saved]
        if not places and "check" not in rules:
            places = [("The results' folder", "")]
        paths = [(name, results / place) for name, place in places]
        return lines + [f"{name} is {shown(p, self.start)}" for name, p in paths if p.exists()]

    def _failure(self) -> list[str]:
        stopped, held = (self._display.stopping, self._display.held) if self._display else (0, [])
        # Ctrl-C fails the running steps too, but leaves no cause in their logs.
        failures = [f for f in self._failures.values() if f.gave_a_cause() or not stopped]
        lines = failure_lines(failures, self._run_logs, self.start)
        lines += [STOPPED] if stopped else dict.fromkeys(workflow_error(e) for _, e in self._errors)
        logs = [f"The run's log is {shown(path, self.start)}" for path in self._run_logs]
        held = [line for line in held if line not in lines]
        return [*held, *(lines or ["voxaudit: the run failed."]), *logs]


def _is_for_the_user(record: logging.LogRecord) -> bool:
    is_warning = record.levelno >= logging.WARNING and not hasattr(record, "event")
    return is_warning or record.getMessage().startswith(("voxaudit: ", *LONG_WAITS))


def _wrapped(lines: list[str]) -> str:
    """Each line broken between words to the terminal's width, and never inside a path."""
    wrapper = textwrap.TextWrapper(break_long_words=False, break_on_hyphens=False)
    wrapper.width, filled = min(shutil.get_terminal_size((100, 24)).columns, 100), []
    for line in "\n".join(lines).splitlines():
        wrapper.subsequent_indent = " " * 4 * line.startswith(" ")
        filled.append(wrapper.fill(line))
    return "\n".join(filled)
