"""A real SLURM, set up as sites do: limits, preemption, rules about memory, a read-only home."""

import re
import sys
from pathlib import Path

import pytest
import yaml

from cluster.projects import (
    FAIL_ONCE,
    SNAKEMAKE,
    copy_project,
    replace_in,
    run_on_slurm,
    start_script_with,
)
from workflows import ROOT

pytestmark = pytest.mark.cluster

# One job, `read_corpus`. It asks for 4 CPUs, 2,001 MB and 11 minutes.
TARGET = "results/audit/work/corpus.json"
# What these tests guard against is a run that never ends.
GIVING_UP = ("timeout", "--signal=KILL", "400")
PLAIN = (*GIVING_UP, SNAKEMAKE)
LAUNCHER = (*GIVING_UP, Path(sys.executable).with_name("voxaudit"), "run")

SHORT = "PartitionName=short Nodes=localhost MaxTime={minutes} State=UP"
PREEMPTING = """\
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
PartitionName=spare Nodes=localhost PriorityTier=1 PreemptMode={mode} State=UP
PartitionName=owners Nodes=localhost PriorityTier=9 PreemptMode=OFF State=UP"""
WAIT_TO_BE_PREEMPTED = """\
import os, time
if not os.path.exists("started"):
    os.mkdir("started")
    time.sleep(1000)
"""
PREEMPT = """
(until [ -d started ]; do sleep 0.2; done
 sbatch -p owners --exclusive --mem 100 --comment rule_owner -o /dev/null --wrap true
 # A requeued job is otherwise held back for two minutes.
 until scontrol show job 1 | grep -q Reason=BeginTime; do sleep 1; done
 scontrol update job=1 StartTime=now) >/dev/null 2>&1 &
"""
FORBID_MEM = """\
#!/bin/sh
case " $* " in *" --mem "*) echo "sbatch: error: use --mem-per-cpu" >&2; exit 1;; esac
exec /usr/bin/sbatch "$@"
"""


@pytest.fixture
def site(tmp_path, config):
    def site(defaults, **rules):
        project = copy_project(tmp_path / "project", {"shards": 1, "audit": config["audit"]})
        file = project / "slurm" / "config.yaml"
        profile = yaml.safe_load(file.read_bytes())
        profile["default-resources"] |= defaults
        profile["set-resources"] |= rules
        file.write_text(yaml.safe_dump(profile), encoding="utf-8")
        return project

    return site


def said(project):
    lines = (project / "run.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if "voxaudit: " in line]


def test_retries_stop_growing_at_the_caps(site):
    project = site({"slurm_partition": "short", "max_runtime": 15, "max_mem_mb": 3000})
    start_script_with(project, "read_corpus.py", FAIL_ONCE)
    jobs = run_on_slurm(project, TARGET, program=PLAIN, LOCAL_SLURM_CONF=SHORT.format(minutes=15))
    assert jobs[["State", "TimelimitRaw", "asked_mb"]].to_numpy().tolist() == [
        ["FAILED", 11, 2001],
        ["COMPLETED", 15, 3000],
    ]
    assert said(project) == []


@pytest.mark.parametrize("program", [PLAIN, LAUNCHER], ids=["snakemake", "voxaudit"])
def test_a_job_over_the_partitions_time_says_why_it_waits(site, program):
    project = site({"slurm_partition": "short"})
    lift_the_limit_once_told = """
    (until grep -qs PartitionTimeLimit run.txt; do sleep 0.2; done
     scontrol update partition=short MaxTime=60) &
    """
    variables = {"LOCAL_SLURM_CONF": SHORT.format(minutes=5), "SQUEUE_PARTITION": "gpu"}
    run_on_slurm(project, TARGET, first=lift_the_limit_once_told, program=program, **variables)
    (message,) = said(project)
    assert "1 job waits in partition short (read_corpus 1)" in message
    assert "set `max_runtime: 5` in the profile" in message


@pytest.mark.parametrize("mode", ["CANCEL", "REQUEUE"])
def test_a_preempted_job_runs_again_once_and_costs_no_retry(site, mode):
    project = site({"slurm_partition": "spare"})
    start_script_with(project, "read_corpus.py", WAIT_TO_BE_PREEMPTED)
    conf = PREEMPTING.format(mode=mode)
    jobs = run_on_slurm(
        project, TARGET, "--retries", "0", first=PREEMPT, program=PLAIN, LOCAL_SLURM_CONF=conf
    )
    ours = jobs[jobs["rule"] == "read_corpus"]
    assert ours[["State", "asked_mb"]].to_numpy().tolist() == [["COMPLETED", 2001]]
    assert "owner" in set(jobs["rule"])
    again = "voxaudit: SLURM preempted and cancelled job 1 (read_corpus), so it is queued again."
    assert [line[: len(again)] for line in said(project)] == [again] * (mode == "CANCEL")


def test_a_preempted_job_that_may_not_be_requeued_is_reported(site):
    project = site({"slurm_partition": "spare"})
    start_script_with(project, "read_corpus.py", WAIT_TO_BE_PREEMPTED)
    end_once_told = '"$@" & until grep -qs "voxaudit: " run.txt; do sleep 0.2; done; kill -KILL $!'
    options = {
        "program": (*GIVING_UP, "bash", "-c", end_once_told, "bash", SNAKEMAKE),
        "LOCAL_SLURM_CONF": PREEMPTING.format(mode="CANCEL") + "\nJobRequeue=0",
    }
    run_on_slurm(project, TARGET, first=PREEMPT, **options)
    (message,) = said(project)
    assert "so this run cannot end. Stop it with Ctrl-C, set `slurm-requeue: true`" in message


def test_a_site_that_forbids_mem_gets_the_profiles_size_and_it_grows(site, tmp_path):
    project = site({}, audit_fit_mfcc={"max_runtime": 5})  # a rule of an earlier release
    profile = project / "slurm" / "config.yaml"
    shipped = (ROOT / "slurm" / "config.yaml").read_text(encoding="utf-8")
    line = re.search(r"# (mem_mb_per_cpu: .*)", shipped)[1]
    replace_in(profile, "default-resources:\n", f"default-resources:\n  {line}\n")
    start_script_with(project, "read_corpus.py", FAIL_ONCE)
    (tmp_path / "sbatch").write_text(FORBID_MEM, encoding="utf-8")
    (tmp_path / "sbatch").chmod(0o755)
    jobs = run_on_slurm(project, TARGET, first=f"PATH={tmp_path}:$PATH", program=PLAIN)
    assert jobs["asked_mb"].tolist() == [4 * 4000, 4 * 8000]
    (message,) = said(project)
    assert "sets resources for no rule of ours: audit_fit_mfcc" in message


def test_qos_constraint_gres_and_a_read_only_home_as_the_page_has_them(site, tmp_path):
    project = site({"qos": "long", "constraint": "fast"}, read_corpus={"gres": "gpu:1", "gpu": 0})
    home, cache = tmp_path / "home", tmp_path / "scratch" / "cache"
    home.mkdir()
    set_up = f"""
    sacctmgr -i add qos long && sacctmgr -i modify user root set qos+=long
    mount --bind -o ro {home} {home} && ! touch {home}/file || exit
    export HOME={home} XDG_CACHE_HOME={cache}
    """
    jobs = run_on_slurm(project, TARGET, first=set_up, program=PLAIN)
    assert jobs[["State", "QOS", "Constraints", "gpus"]].to_numpy().tolist() == [
        ["COMPLETED", "long", "fast", 1]
    ]
