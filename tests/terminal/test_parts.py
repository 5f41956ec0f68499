"""The display's parts, with a made-up clock and made-up events."""

import logging
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from voxaudit.progress import log
from voxaudit.terminal.dry_run import record_causes
from voxaudit.terminal.failures import Failure, failure_lines, workflow_error
from voxaudit.terminal.forecast import Forecast, time_left
from voxaudit.terminal.project import Project
from voxaudit.terminal.steps import Step, make_step
from voxaudit.terminal.watcher import Watcher
from voxaudit.workflow.job import job
from voxaudit.workflow.job_log import JobLog

HOUR = {"recordings": 100, "hours": 1}


def test_progress_follows_the_work_and_not_the_count_of_steps():
    encode = make_step("encode", ("audit", "whole", "wav2vec2", "0"), HOUR)
    tables = [make_step("layout", ("audit", str(number)), HOUR) for number in range(50)]
    forecast, now = Forecast(), 0
    for table in tables:
        forecast.start(table, now)
        forecast.finish(table, now := now + table.work)
    assert forecast.outlook([encode], {}, now).percent < 5
    forecast.start(encode, now)
    assert 45 < forecast.outlook([encode], {encode: 0.5}, now + encode.work / 2).percent < 55


@pytest.mark.parametrize("pace", [0.05, 1, 10])
def test_the_time_left_learns_a_rules_pace_from_a_step_that_still_runs(pace):
    shards = [Step("encode", (str(number),), work=1000) for number in range(8)]
    forecast = Forecast()
    for shard in shards[:2]:
        forecast.start(shard, 0)
    outlook = forecast.outlook(shards, dict.fromkeys(shards[:2], 0.5), 500 * pace)
    assert outlook.seconds_left == pytest.approx(3500 * pace, rel=0.1)


def test_a_step_that_was_kept_does_not_make_the_others_look_quick():
    kept, other = (Step("encode", (name,), work=1000) for name in "ab")
    forecast = Forecast()
    forecast.finish(kept, 0)
    assert forecast.outlook([other], {}, 0) == (0, 1000)


def test_the_time_left_is_rounded():
    assert [time_left(seconds) for seconds in (20, 100, 1700, 3590, 12000)] == [
        *("under a minute left", "about 2 min left", "about 30 min left"),
        *("about 1 h left", "about 3 h 30 min left"),
    ]


def test_a_jobs_log_gives_back_its_warnings_its_progress_and_its_crash(tmp_path, monkeypatch):
    for logger in (log, logging.getLogger("py.warnings")):
        for name in ("handlers", "propagate", "level"):
            monkeypatch.setattr(logger, name, getattr(logger, name))
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")  # the job sets it, and this puts it back
    followed = JobLog(tmp_path / "job.log", epochs=10)
    snakemake = SimpleNamespace(log=[followed.path], rule="fit", wildcards={}, resources={})
    with pytest.raises(KeyError), job(snakemake):
        log.warning("two\nlines")
        logging.getLogger("py.warnings").warning("a library's")
        log.info("fits: 1 of 4")
        assert (followed.read_on(), followed.share_done) == (["two", "lines"], 0.25)
        log.info("epoch 7, train_loss 0.1")
        raise KeyError("age")
    logging.captureWarnings(False)
    assert (followed.read_on(), followed.share_done, followed.crash) == ([], 0.7, "KeyError: 'age'")


def failed(folder, shard="0", *, says="", error=None, **logged):
    own = JobLog(folder / f"{shard}.log", **logged)
    if logged:
        own.path.touch()
    return Failure(Step("encode", (shard,)), own, [folder / "slurm.log"], says, error)


def test_steps_with_one_cause_make_one_message(tmp_path):
    failures = [failed(tmp_path, shard, errors=["voxaudit: no room."]) for shard in "012"]
    failures.append(failed(tmp_path, "3", crash="KeyError: 'age'"))
    assert failure_lines(failures, [], tmp_path) == [
        *("voxaudit: no room.", "It stopped 3 steps. The first one's log is 0.log"),
        *("voxaudit: the step encode (3) failed with KeyError: 'age'", "That step's log is 3.log"),
    ]


@pytest.mark.parametrize(
    ("says", "printed", "sentence"),
    [
        ("SLURM-job '7' failed, SLURM status is: 'TIMEOUT'. Reason: Unknown.", "", "`runtime`"),
        ("SLURM-job '7' failed, SLURM status is: 'OUT_OF_MEMORY'. ", "", "`mem_mb`"),
        ("SLURM sbatch failed. The error message was 'bad qos'.\n  sbatch call:\n", "", "qos'."),
        (
            "SLURM-job '7' failed, SLURM status is: 'FAILED'. For further error details see",
            "ImportError: no torch\nsubprocess.CalledProcessError: exit status 1\n",
            "could not start: ImportError: no torch",
        ),
    ],
)
def test_a_clusters_failure_gives_its_cause(tmp_path, says, printed, sentence):
    (tmp_path / "slurm.log").write_text(printed)
    cause, logs = failure_lines([failed(tmp_path, says=says)], [], tmp_path)
    assert sentence in cause and "\n" not in cause
    assert logs == "That step's log is slurm.log"


def test_an_error_outside_any_step_loses_its_traceback():
    text = (
        'Traceback (most recent call last):\n\n  File "x.py", line 1, in f\n    run()\n\n'
        "subprocess.CalledProcessError: Command 'sacct' returned non-zero exit status 1."
    )
    sentence = "voxaudit: Command 'sacct' returned non-zero exit status 1."
    assert workflow_error("CalledProcessError", text, None) == sentence


def test_a_records_differences_become_causes():
    stored = {"settings": {"files": "a1", "call": {"arguments": {"C": [1]}}}, "inputs": {"x": 1}}
    now = {"settings": {"files": "b2", "call": {"arguments": {"C": [1, 2]}}}, "inputs": {"x": 2}}
    assert record_causes({"settings", "code"}, stored, now) == [
        *("the files that it reads may have changed", "`C` was [1] and is now [1, 2]"),
        "its code has changed",
    ]
    assert record_causes({"inputs", "x"}, stored, stored) == ["its input x has changed"]


def test_the_main_process_still_reaches_the_user_and_other_processes_the_log(tmp_path, capfd):
    logger = logging.Logger("snakemake", logging.INFO)
    watcher = Watcher(logger, is_dry=False, cluster="slurm")
    watcher.project = Project(Path("results"), ["audit"], dict, bool, set, dict)
    logger.handlers = [watcher, logging.FileHandler(tmp_path / "run.log")]
    logger.info("started", extra={"event": "workflow_started"})
    logger.info("Select jobs to execute...")
    logger.warning("job 7 waits for a GPU")
    print("job", "8 waits", file=sys.stderr)
    subprocess.run("echo chatter; echo more >&2", shell=True, check=True)
    watcher.close_screen()
    logger.handlers[1].close()
    assert capfd.readouterr() == ("", "job 7 waits for a GPU\njob 8 waits\n")
    assert (tmp_path / "run.log").read_text().endswith("GPU\njob 8 waits\nchatter\nmore\n")
