"""The display's parts, with a made-up clock and made-up events."""

import logging
import os
import subprocess
import time
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile

from voxaudit.progress import log
from voxaudit.terminal.costs import DEMO, Costs, Size, size_of
from voxaudit.terminal.display import Forecast, Step, roughly
from voxaudit.terminal.dry_run import FOLLOWS, NOT_MADE, causes_of, plan_lines, setting_changes
from voxaudit.terminal.failures import Failure, failure_lines, workflow_error
from voxaudit.terminal.watcher import Project, Watcher
from voxaudit.workflow.config import load_schema, resolve_config
from voxaudit.workflow.job import job
from voxaudit.workflow.job_log import KEPT, JobLog
from workflows import ROOT

SCHEMA = load_schema(ROOT / "workflow" / "schemas")
MANIFEST = {"format": "manifest", "path": "manifest.csv", "label": "ill"}
HOUR = Size(100, 1)


def costs(size=HOUR, nusd=None, **audit):
    given = {"audit": {"corpus": MANIFEST, **audit}, "nusd": {"corpus": MANIFEST, **(nusd or {})}}
    config = resolve_config(given, SCHEMA)
    return Costs(config["audit"], config["nusd"], {"audit": size, "nusd": size}, shards=1)


def step(rule, work, threads=1):
    return Step(rule, (), work, JobLog(None), threads)


def test_progress_follows_the_work_and_not_the_count_of_steps():
    typical = costs().typical
    forecast, now = Forecast({"encode": 1, "join_features": 15}, typical), 0
    for _ in range(15):
        forecast.start(small := step("join_features", typical("join_features")), now)
        forecast.end(small, now := now + small.work)
    assert forecast.outlook(now)[0] < 5
    forecast.start(encode := step("encode", typical("encode")), now)
    encode.log.share_done = 0.5
    assert 45 < forecast.outlook(now + encode.work / 2)[0] < 55


@pytest.mark.parametrize("pace", [0.05, 1, 10])
def test_the_time_left_learns_a_rules_pace_from_a_step_that_still_runs(pace):
    forecast = Forecast({"encode": 8}, lambda rule: 1000)
    for _ in range(2):
        forecast.start(shard := step("encode", 1000), 0)
        shard.log.share_done = 0.5
    assert forecast.outlook(500 * pace)[1] == pytest.approx(3500 * pace, rel=0.1)


def test_a_step_that_was_kept_does_not_make_the_others_look_quick(tmp_path):
    forecast = Forecast({"encode": 2}, lambda rule: 1000)
    forecast.start(kept := Step("encode", (), 1000, JobLog(tmp_path / "job.log")), 0)
    kept.log.path.write_text(f"2026-01-01 10:00:00,000 {KEPT}\n")
    kept.log.read_on()
    forecast.end(kept, 2)
    assert forecast.outlook(2) == (0, 1000)


def test_a_time_is_rounded():
    assert [roughly(seconds) for seconds in (20, 100, 1700, 3590, 12000)] == [
        *("under a minute", "about 2 min", "about 30 min", "about 1 h", "about 3 h 30 min")
    ]


@pytest.mark.parametrize(
    ("rule", "more"),
    [
        ("audit_trials", {"cross_validation": {"repeats": 20}}),
        ("audit_trials", {"cross_validation": {"folds": 10}}),
        ("audit_trials", {"classifiers": ["svm", "rf", "mlp"]}),
        ("cross_validate", {"size": Size(1000, 1)}),
        ("audit_fit", {"classifiers": ["svm", "rf", "mlp"]}),
        ("encode", {"size": Size(100, 10)}),
        ("nusd_train", {"nusd": {"epochs": 400}}),
    ],
)
def test_the_work_grows_with_the_config_and_the_corpus(rule, more):
    assert costs(**more).typical(rule) > 2 * costs().typical(rule)


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".mp3"])
def test_an_unread_corpus_is_measured_by_its_files(tmp_path, suffix):
    files = [tmp_path / f"{number}{suffix}" for number in range(40)]
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, 16000)
    for number, file in enumerate(files):
        soundfile.write(file, np.tile(noise, 1 + number % 2), 16000)
    (tmp_path / "manifest.csv").touch()
    files += [tmp_path / "manifest.csv", tmp_path / "missing.wav"]
    assert size_of(MANIFEST, files, tmp_path) == pytest.approx((40, 60 / 3600), rel=0.1)


def test_an_interviews_zip_counts_for_its_audio_and_a_broken_file_is_no_fault(tmp_path):
    with zipfile.ZipFile(tmp_path / "300_P.zip", "w") as interview:
        interview.writestr("300_AUDIO.wav", bytes(32000 * 20))
        interview.writestr("300_CLNF_hog.bin", bytes(10**7))
    assert size_of(MANIFEST, [tmp_path / "300_P.zip"], tmp_path) == pytest.approx((1, 10 / 3600))
    for name in ("a.wav", "a.zip"):
        (tmp_path / name).write_bytes(b"")
    assert size_of(MANIFEST, [tmp_path / "a.wav", tmp_path / "a.zip"], tmp_path) == (2, 0)


def test_the_last_runs_measure_counts_until_a_file_is_newer(tmp_path):
    soundfile.write(file := tmp_path / "a.wav", np.zeros(16000), 16000)
    (tmp_path / "work").mkdir()
    plan = tmp_path / "work/shards.json"
    plan.write_text('{"shards": {"0": {"recordings": ["a", "b"], "seconds": 7200}}}')
    assert size_of(MANIFEST, [file], tmp_path) == (2, 2)
    os.utime(plan, (0, 0))
    assert size_of(MANIFEST, [file], tmp_path) == pytest.approx((1, 1 / 3600))
    assert size_of({"format": "pitt", "media": "results/demo/x"}, [], Path("none")) == DEMO["pitt"]


def test_a_dry_runs_time_falls_with_the_cores_until_one_step_limits_it():
    causes = {step("audit_trials", 600): [NOT_MADE] for _ in range(8)}
    assert [plan_lines(causes, [], cores)[-1] for cores in (1, 4, 64)] == [
        "It would take about 1 h 20 min on 1 core.",
        "It would take about 20 min on 4 cores.",
        "It would take about 10 min on 64 cores.",
    ]
    assert "upper figure" in plan_lines(causes | {step("report", 1): [FOLLOWS]}, [], 1)[-1]


def test_an_earlier_jobs_log_is_not_taken_for_this_ones(tmp_path):
    path = tmp_path / "job.log"
    path.write_text("2026-01-01 10:00:00,000 WARNING old\n")
    os.utime(path, (0, 0))
    followed = JobLog(path, since=time.time())
    assert (followed.read_on(), followed.began) == ([], False)
    path.write_text("2026-01-02 10:00:00,000 WARNING new\n")
    assert followed.read_on() == ["new"]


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


def failed(folder, shard="0", *, says="", error="", **logged):
    own = JobLog(folder / f"{shard}.log", **logged)
    if logged:
        own.path.touch()
    return Failure(Step("encode", (shard,), 1, own), [own.path, folder / "slurm.log"], says, error)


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
    assert workflow_error(text) == sentence


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Traceback:\nvoxaudit.errors.InputError: a: b.\n", "a: b."),
        ('InputError in file "a.smk", line 3:\na: b.\n  File "a.smk", line 3, in f', "a: b."),
        ("InputFunctionException:\nError:\n  InputError: a: b.\nWildcards:\n  x=1", "a: b."),
        (
            "Traceback:\nFileNotFoundError: [Errno 2] No such file: 'a.yaml'\n",
            "a.yaml: No such file.",
        ),
        (
            "LockException:\nError: Directory cannot be locked.",
            "with `--unlock`, and then without.",
        ),
    ],
)
def test_an_error_that_we_know_is_one_sentence(text, sentence):
    said = workflow_error(text)
    assert said.startswith("voxaudit: ") and said.endswith(sentence) and "Error" not in said


@pytest.mark.parametrize(
    ("reason", "causes"),
    [
        ("Missing output files: a; Updated input files: b", [NOT_MADE]),
        ("Updated input files: ; Input files updated by another job: a", [FOLLOWS]),
        ("Forced execution", ["you asked for it to be redone"]),
        (
            "Updated input files: a, /p/.snakemake/voxaudit/code/encode/state",
            ["its code or a package has changed"],
        ),
        (
            "Updated input files: /p/.snakemake/voxaudit/files/1f/state",
            ["a file that you supplied may have changed"],
        ),
        (
            "Code has changed since last execution; Params have changed since last execution: a",
            ["its code or a package has changed", "its settings have changed"],
        ),
    ],
)
def test_snakemakes_reason_becomes_causes(reason, causes):
    assert causes_of(reason) == causes


def test_changed_settings_are_named_by_their_keys():
    old = {"audit": {"svm": {"C": [1]}, "layers": [1], "severity": "mmse"}, "shards": 1}
    new = {"audit": {"svm": {"C": [1, 2]}, "layers": list(range(20))}, "shards": 1}
    assert list(setting_changes(old, new)) == [
        *("`audit.svm.C` was [1] and is now [1, 2]", "`audit.layers` has changed"),
        '`audit.severity` was "mmse" and is now unset',
    ]


def watched(folder):
    """A logger whose run has begun, and its watcher."""
    logger = logging.Logger("snakemake", logging.INFO)
    logger.addHandler(logging.FileHandler(folder / "run.log"))
    watcher = Watcher(logger, folder, is_dry=False)
    logger.addFilter(watcher.take)
    logger.info("ours", extra={"project": Project(folder / "results", ["audit"], costs(), 1, [])})
    logger.info("started", extra={"event": "workflow_started"})
    return logger, watcher


def test_warnings_reach_the_user_and_other_processes_the_log(tmp_path, capfd):
    logger, watcher = watched(tmp_path)
    logger.info("Select jobs to execute...")
    logger.warning("job 7 waits for a GPU")
    subprocess.run("echo chatter; echo more >&2", shell=True, check=True)
    watcher.conclude()
    logger.handlers[0].close()
    assert capfd.readouterr() == ("Everything is up to date.\n", "job 7 waits for a GPU\n")
    assert (tmp_path / "run.log").read_text().endswith("GPU\nchatter\nmore\n")


def test_a_step_that_succeeds_when_tried_again_is_no_failure(tmp_path, capfd):
    logger, watcher = watched(tmp_path)
    job_info = {"jobid": 1, "rule_name": "verdict", "wildcards": {}, "log": [], "threads": 1}
    logger.info("", extra={"event": "resources_info", "nodes": 100})
    logger.info("", extra={"event": "run_info", "stats": {"verdict": 1, "total": 1}})
    logger.info("", extra={"event": "job_info", **job_info})
    logger.error("MissingOutputException", extra={"event": "error"})
    logger.info("", extra={"event": "job_info", **job_info})
    logger.info("", extra={"event": "job_finished", "job_id": 1})
    watcher.conclude()
    logger.handlers[0].close()
    out, err = capfd.readouterr()
    assert out.startswith("Finished in") and err.startswith("Running on the cluster.")
    assert "is tried again" in err and "Missing" not in err
