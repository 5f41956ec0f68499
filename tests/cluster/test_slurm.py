"""The documented command against a real slurmctld and slurmd, whose jobs have no network."""

import shutil

import pytest

from cluster.projects import (
    FAIL_ONCE,
    GPU_RULES,
    ON_SLURM,
    SNAKEMAKE,
    assert_same_tables,
    copy_project,
    replace_in,
    run,
    run_on_slurm,
    start_script_with,
)
from workflows import ROOT

pytestmark = pytest.mark.cluster


@pytest.fixture(scope="module")
def project(tmp_path_factory, config):
    project = copy_project(tmp_path_factory.mktemp("slurm"), config)
    start_script_with(project, "encode.py", FAIL_ONCE)
    # The fits then count these 24 recordings as 1,500, and some take two processes.
    replace_in(project / "workflow" / "rules" / "resources.smk", "/ 5000", "/ 80")
    return project


@pytest.fixture(scope="module")
def jobs(project, local_run):
    return run_on_slurm(project, PATH="/usr/sbin:/usr/bin:/sbin:/bin")


def test_tables_equal_a_local_runs(jobs, project, local_run):
    assert_same_tables(project, local_run)


def test_nothing_is_left_to_do(jobs, project):
    assert "Nothing to be done" in run(project, SNAKEMAKE, *ON_SLURM, "--dry-run").output


def test_with_gpu_0_no_job_asks_for_one(jobs):
    assert set(jobs["rule"]) > GPU_RULES - {"score_model"}
    assert jobs["gpus"].sum() == 0


def test_threads_reach_slurm(jobs):
    cpus = jobs.groupby("rule")["ReqCPUS"].max()
    assert cpus[["encode", "read_corpus", "prepare_audio"]].tolist() == [8, 4, 1]


def test_a_fits_threads_and_memory_follow_the_corpus(jobs):
    """They are planned with one thread, before the corpus is read."""
    trials = jobs.loc[jobs["rule"] == "audit_trials", ["ReqCPUS", "asked_mb"]]
    assert trials.to_numpy().tolist() == [[2, 400 + 2 * (600 + 12)]] * 4


def test_downloads_and_trivial_rules_stay_local(jobs):
    local = "fetch_model|accept_corpus|join_|corpus_tables|grid_|nested_table|render_|report"
    assert not jobs["rule"].str.contains(local).any()


def test_every_job_stays_within_its_memory(jobs):
    done = jobs[jobs["State"] == "COMPLETED"]
    assert done["used_mb"].min() > 50
    assert done[done["used_mb"] > done["asked_mb"]].empty


def test_a_retry_asks_for_twice_as_much(jobs):
    failed, retry = (job for _, job in jobs[jobs["Comment"].duplicated(keep=False)].iterrows())
    assert (failed["rule"], failed["State"], retry["State"]) == ("encode", "FAILED", "COMPLETED")
    assert retry["asked_mb"] == 2 * failed["asked_mb"]
    assert retry["TimelimitRaw"] == 2 * failed["TimelimitRaw"]
    assert jobs["State"].eq("COMPLETED").sum() == len(jobs) - 1


def test_requests_know_the_corpus_size(jobs, config, tmp_path):
    """Snakemake plans the training jobs before the corpus is read, when its size counts as zero."""
    planned = run(copy_project(tmp_path, config), SNAKEMAKE, "nusd", *ON_SLURM, "--dry-run").output
    unsized = planned.partition("rule nusd_train:")[2].partition("mem_mb=")[2].partition(",")[0]
    assert (jobs.loc[jobs["rule"] == "nusd_train", "asked_mb"] > int(unsized)).all()


def test_the_profile_sets_the_site_and_a_job_stops_on_a_gpu_that_does_not_work(
    jobs, project, tmp_path
):
    site = shutil.copytree(project, tmp_path / "site")
    shipped = (ROOT / "slurm" / "config.yaml").read_text(encoding="utf-8")
    (site / "slurm" / "config.yaml").write_text(shipped.replace("# slurm_", "slurm_"), "utf-8")
    targets = [
        "results/audit/work/extracted/whole/egemaps/0.npz",
        "results/audit/work/encoded/whole/wav2vec2/0.npz",
        "results/nusd/runs/depaudionet/usd/1000/history.tsv",
    ]
    only = ["--allowed-rules", "encode", "extract_baseline", "nusd_train"]  # a copy runs all
    asked = run_on_slurm(site, *targets, *only, "--force", "--retries", "0", succeeds=False)
    columns = ["rule", "Account", "Partition", "gpus", "State"]
    assert asked.sort_values("rule")[columns].to_numpy().tolist() == [
        ["encode", "my_account", "gpu", 1, "FAILED"],
        ["extract_baseline", "my_account", "cpu", 0, "COMPLETED"],
        ["nusd_train", "my_account", "gpu", 1, "FAILED"],
    ]
    for log in ("audit/features/wav2vec2/whole_0.log", "nusd/train/depaudionet/usd/1000.log"):
        assert "this job was given a GPU, but" in (site / "logs" / log).read_text(encoding="utf-8")
