"""`voxaudit run` as a user sees it, in a terminal and in a log."""

import html
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest
import yaml

from corpus_fixtures import small_audit, write_manifest
from voxaudit.terminal.costs import RULES, SHARDED, TARGETS
from workflows import ROOT

COMMAND = [sys.executable, "-m", "voxaudit.cli", "run"]
SNAKEMAKE = [Path(sys.executable).with_name("snakemake"), "-s", ROOT / "workflow/Snakefile"]
SCORES = "results/audit/work/scored/mine/0.tsv"
MODEL = """
import logging, os, signal, sys, time

def score(samples):
    print("a library's chatter", file=sys.stderr)
    if os.environ["MODEL_DOES"] == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    logging.getLogger("voxaudit").warning("I am waiting.")
    time.sleep(300)
"""


def in_a_log(folder, *arguments, status=0, command=COMMAND, **variables):
    done = subprocess.run(
        [*command, *arguments],
        cwd=folder,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=1200,
    )
    output = done.stdout.decode()
    assert done.returncode == status, output
    assert not re.search("[\r\x1b]|Traceback", output)
    return output


def in_a_terminal(folder, *arguments, status=0, interrupt_at=None, **variables):
    """All that was written, and the lines that stay on the screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        cwd=folder,
        env=os.environ | {"TERM": "xterm"} | variables,
        start_new_session=True,
        # A suite that was started in the background would hand on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
    )
    os.close(theirs)
    written = b""
    with suppress(OSError):  # how Linux says that the other end is closed
        while chunk := os.read(ours, 4096):
            written += chunk
            if interrupt_at and interrupt_at.encode() in written:
                os.killpg(process.pid, signal.SIGINT)
                interrupt_at = None
    os.close(ours)
    text = written.decode()
    assert process.wait() == status, text
    assert "Traceback" not in text
    return text, [line.rpartition("\r\x1b[K")[2] for line in text.split("\r\n")[:-1]]


def write_project(folder, count, results="results", **changes):
    config = small_audit(write_manifest(folder / "corpus", count), **changes)
    (folder / "config").mkdir()
    (folder / "config/config.yaml").write_text(yaml.safe_dump(config | {"results": results}))
    return folder


def run_log(folder, output):
    return (folder / re.search(r"log is (\S+\.snakemake\.log)", output)[1]).read_text()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    quick = {"replication": False, "cross_validation": {"repeats": 1, "folds": 3}}
    folder = write_project(tmp_path_factory.mktemp("project"), 24, "out/a", **quick)
    return folder, *in_a_terminal(folder, "--cores", "2")


@pytest.mark.workflow
def test_a_run_shows_its_progress_and_leaves_the_reports_answers(finished):
    folder, written, lines = finished
    shown = re.findall(r"\x1b\[K([A-Z][a-z ]+): \[[#-]+\] +(\d+)% [^\r]* left", written)
    assert {"Extracting features", "Fitting classifiers"} <= {stage for stage, _ in shown}
    percents = [int(percent) for _, percent in shown]
    assert percents == sorted(percents) and percents[0] < 50 < percents[-1]

    assert len(lines) <= 40 and not any("% " in line and " left" in line for line in lines)
    assert lines[-1] == "The report is out/a/report.html"
    assert "audit: 24 usable recordings" in lines[1]
    page = html.unescape((folder / "out/a/report.html").read_text())
    answers = re.findall(r'<h2>(.*)</h2>\s*<p class="verdict">(.*)</p>\s*<p>(.*)</p>', page)
    assert len(answers) == 4
    assert " ".join(map(" ".join, answers)) in " ".join(" ".join(lines).split())
    assert "Finished jobid" in run_log(folder, written) and "jobid" not in written


@pytest.mark.workflow
def test_a_run_with_nothing_to_do_still_answers_from_any_folder(finished, tmp_path):
    output = in_a_log(tmp_path, "--directory", finished[0])
    assert output.startswith("Everything is up to date.\n") and "Does it work?" in output
    assert output.endswith(f"The report is {finished[0]}/out/a/report.html\n")


@pytest.mark.workflow
def test_other_targets_end_with_their_own_result_and_no_old_answers(finished):
    output = in_a_log(finished[0], "check", "model")
    assert "warning: 4 cases: small subgroup. For example:\n    small subgroup: gender" in output
    assert "Does it work?" not in output
    assert re.search(r"^Fitting classifiers: \d+% done, .* so far, .* left$", output, re.M)
    assert output.endswith("The audit model is out/a/audit/model\n")


@pytest.mark.workflow
def test_a_dry_run_names_each_cause(finished):
    output = in_a_log(finished[0], "-n", "--config", "audit.denoise=true", "audit.prevalence=0.1")
    assert "  prepare_audio: its settings have changed\n" in output
    assert "  `audit.denoise` was false and is now true\n" in output
    assert "  `audit.prevalence` was unset and is now 0.1\n" in output
    assert output.count(" and is now ") == 2
    assert re.search(r"features: (\d) steps\n  \1 steps: after an earlier step\n", output)
    assert "Reading the corpus" not in output
    assert re.search(r"\nIt would take .* on \d+ cores?. That is an upper figure", output)


@pytest.mark.workflow
def test_a_dry_run_says_that_edited_results_are_checked(finished, tmp_path):
    edited = shutil.copytree(finished[0], tmp_path / "copy")
    (edited / "out/a/audit/tables/flow.tsv").write_text("mine")
    output = in_a_log(edited, "-n")
    assert output.startswith("voxaudit: the results are not as the last run left them")
    assert "to be checked against the results" in output and "upper figure" in output


@pytest.mark.workflow
def test_snakemake_itself_gives_the_same_display(finished):
    output = in_a_log(finished[0], "--logger", "voxaudit", "--cores", "1", command=SNAKEMAKE)
    assert "Everything is up to date.\n" in output and "Building DAG" not in output
    assert output.endswith("The report is out/a/report.html\n")


@pytest.mark.workflow
def test_snakemakes_own_output_is_there_when_asked_for(finished):
    assert "Building DAG of jobs" in in_a_log(finished[0], "--verbose", "--logger", "voxaudit")
    summary = in_a_log(finished[0], "--summary")
    assert "out/a/report.html\t" in summary and "Does it work?" not in summary


def test_a_dry_run_times_the_demo_before_its_corpora_exist(tmp_path):
    output = in_a_log(tmp_path, "-n", "--cores", "2")
    assert "Training networks: 20 steps, not made yet\n" in output
    assert re.search(r"\nIt would take about [3-9] min on 2 cores with no GPU.\n$", output)
    assert not (tmp_path / "results").exists()


def test_each_rule_that_has_a_cost_exists(tmp_path):
    listed = re.findall(r"^\w+", in_a_log(tmp_path, "--list-rules"), re.MULTILINE)
    assert {*RULES, *SHARDED, *TARGETS} <= set(listed)


def test_a_refused_target_is_one_sentence(tmp_path):
    output = in_a_log(write_project(tmp_path, 3), "nusd", status=1)
    assert output == "voxaudit: config: it has no `nusd` section; add one.\n"


@pytest.mark.workflow
def test_a_refused_corpus_is_said_once_and_ends_with_the_logs(tmp_path):
    write_project(tmp_path, 3)
    (tmp_path / "corpus/audio/r000.wav").unlink()
    output = in_a_log(tmp_path, status=1)
    *_, refusal, fault, own_log, whole_log = output.splitlines()
    assert refusal.startswith("voxaudit: the audit corpus cannot be used as it is")
    assert "r000" in fault and output.count(fault) == 1
    assert own_log == "That step's log is logs/audit/accept_corpus.log"
    assert "CalledProcessError" in run_log(tmp_path, whole_log)
    assert "Error" not in output


@pytest.mark.workflow
def test_a_killed_step_and_ctrl_c_end_with_our_sentence(tmp_path):
    write_project(tmp_path, 3, models={"mine": "model.py:score"})
    (tmp_path / "model.py").write_text(MODEL)
    output = in_a_log(tmp_path, SCORES, "--retries", "1", status=1, MODEL_DOES="die")
    assert "A step of score_model failed, and is tried again." in output
    assert "voxaudit: the step score_model (audit, mine, 0) was killed" in output
    assert "chatter" in run_log(tmp_path, output)
    assert not re.search("Error|chatter", output)

    # The warning shows while its step still runs, or this would never be interrupted.
    waiting = {"interrupt_at": "I am waiting.", "MODEL_DOES": "wait"}
    written, lines = in_a_terminal(tmp_path, SCORES, status=130, **waiting)
    assert lines[-2].startswith("voxaudit: stopped.") and "The run's log is" in lines[-1]
    assert not re.search("Error|the step", written)
