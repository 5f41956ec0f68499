"""Requests, waits and preemptions that test_sites.py leaves out. These need no cluster."""

import json
import re

import pytest

from voxaudit.workflow import slurm
from voxaudit.workflow.slurm import PATIENCE, REMINDER, Watch, oversights
from workflows import ROOT, run_snakemake


def plan(folder, *options, **expected):
    config = {"nusd": {"corpus": {"format": "daic-woz", "path": "."}}}
    target, profile = "results/nusd/work/corpus.json", ROOT / "slurm"
    return run_snakemake(folder, config, target, "-n", "--profile", profile, *options, **expected)


def asked(output, rule):
    line = output.partition(f"rule {rule}:")[2].partition("resources: ")[2].partition("\n")[0]
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)}


def test_a_rules_own_limits_beat_the_defaults_and_a_tight_one_is_named_once(tmp_path):
    defaults = ["--default-resources", "max_runtime=600", "mem_mb_per_cpu=attempt * 4000"]
    own = ["--set-resources", "read_corpus:max_runtime=3", "read_corpus:mem_mb_per_cpu=1500"]
    output = plan(tmp_path, *defaults, *own, "--set-threads", "read_corpus=1").output
    request = asked(output, "read_corpus")
    assert (request["runtime"], request["mem_mb_per_cpu"]) == (3, 1500)
    assert output.count("voxaudit: read_corpus may need more than the 3 minutes") == 1
    assert output.count("voxaudit: read_corpus may need more than the 1500 MB for each CPU") == 1


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ("max_runtime=4h", "`max_runtime` is 4h; give a whole number of minutes"),
        ("mem_mb_per_cpu=1", "`mem_mb_per_cpu` is 1, and SLURM would give each CPU just that"),
        (
            "max_mem_mb=9000 --set-resources encode:mem_mb_per_cpu=4000",
            "`max_mem_mb` cannot limit a job that has `mem_mb_per_cpu`",
        ),
    ],
)
def test_a_limit_that_would_not_do_what_was_meant_is_one_sentence(tmp_path, options, sentence):
    output = plan(tmp_path, "--default-resources", *options.split(), succeeds=False).output
    assert f"voxaudit: the profile's {sentence}" in output
    assert "Traceback" not in output


def test_a_fit_asks_for_memory_by_the_threads_that_it_gets(tmp_path):
    shards = tmp_path / "results/audit/work/shards.json"
    shards.parent.mkdir(parents=True)
    part = {"recordings": [*range(5000)], "seconds": 5000, "longest": 1}
    shards.write_text(json.dumps({"shards": {"0": part}}), encoding="utf-8")
    config = {"audit": {"corpus": {"format": "manifest", "path": "a.csv", "label": "ill"}}}
    target = "results/audit/work/trials/ill/imbalanced/mfcc/all.parquet"
    output = run_snakemake(tmp_path, config, target, "-n", "--profile", ROOT / "slurm").output
    assert "threads: 2" in output.partition("rule audit_trials:")[2]  # all of `--cores`
    assert asked(output, "audit_trials")["mem_mb"] == 400 + 2 * (600 + 2500)


def test_a_profile_that_leaves_out_a_gpu_rule_is_told_so_only_if_that_rule_runs():
    rules = {"encode", "score_model"}
    (message,) = oversights({"encode"}, rules, rules)
    assert "add `score_model`" in message
    assert [*oversights({"encode"}, rules, {"encode"}), *oversights(rules, rules, rules)] == []


@pytest.fixture
def site(monkeypatch):
    """A watch and what it has said, given the answer of each of SLURM's commands."""

    def site(**answers):
        monkeypatch.setattr(slurm, "_ask", lambda command, *_: answers[command])
        told = []
        return Watch("run", told.append), told

    return site


def job(number, state, reason="None"):
    return [str(number), state, "cpu", reason, "rule_encode_wildcards_audit_0"]


def test_an_ordinary_wait_is_told_late_and_once_for_all_its_jobs(site):
    waiting = [job(number, "PENDING", "Priority") for number in range(5)]
    watch, told = site(squeue=[*waiting, job(9, "RUNNING")])
    counts = []
    for now in [0, PATIENCE - 1, PATIENCE, PATIENCE + REMINDER - 1, PATIENCE + REMINDER]:
        watch.look(now)
        counts.append(len(told))
    assert counts == [0, 0, 1, 1, 2]
    assert set(told) == {
        "5 jobs wait in partition cpu (encode 0, encode 1, encode 2, ...), for SLURM's reason "
        "Priority. The cluster is busy, and there is nothing to mend."
    }


@pytest.mark.parametrize(
    ("reason", "limit", "remedy"),
    [
        ("PartitionTimeLimit", "2-01:30:00", "`max_runtime: 2970`"),
        ("PartitionTimeLimit", "4:00:00", "`max_runtime: 240`"),
        ("PartitionTimeLimit", "infinite", "`max_runtime`"),
        ("QOSMaxWallDurationPerJobLimit", "4:00:00", "`max_runtime`"),
        ("QOSMaxMemoryPerJob", "", "`max_mem_mb`"),
        ("AssocMaxMemPerNode", "", "`max_mem_mb`"),
        ("JobHeldAdmin", "", "`scontrol release`"),
    ],
)
def test_a_wait_that_will_not_end_is_told_at_once(site, reason, limit, remedy):
    watch, told = site(squeue=[job(1, "PENDING", reason)], sinfo=[[limit]])
    watch.look(0)
    (message,) = told
    assert remedy in message


def test_a_job_that_cannot_be_requeued_is_told_once(site):
    watch, told = site(squeue=[job(7, "PREEMPTED")], scontrol=None)
    for now in range(3):
        watch.look(now)
    (message,) = told
    assert "this run cannot end. Stop it with Ctrl-C" in message
