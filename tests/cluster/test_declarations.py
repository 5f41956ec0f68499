"""What the rules declare, and what a container is shown. These need no cluster."""

import os
import re
import shutil
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.version import Version

from cluster.projects import GPU_RULES, planned_jobs
from corpus_fixtures import write_manifest
from voxaudit.workflow.deployment import (
    MAX_MOUNTS,
    container_variables,
    folders_to_mount,
    image_name,
    output_paths,
)
from workflows import ROOT, run_snakemake

ENVS = ROOT / "workflow" / "envs"


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    """Of every rule. The user's own words have braces, as Snakemake's wildcards do."""
    folder = tmp_path_factory.mktemp("plan")
    (folder / "model.py").write_text("def score(samples): ...\n", encoding="utf-8")
    (folder / "table.csv").touch()
    manifest = write_manifest(folder, 2).rename(folder / "{mine}.csv")
    corpus = {"format": "manifest", "path": str(manifest), "label": "{mine} label"}
    audit = {
        "corpus": corpus,
        "subgroups": ["{mine} site"],
        "mitigation": {"methods": ["erasure"], "attributes": ["{mine} site"]},
        "cross_validation": {"hold_out": "{mine} site"},
        "dataset_configs": ["imbalanced", "matched"],
        "replication": True,
        "features": ["mfcc", "wav2vec2", "wav2vec2_fusion", "other"],
        "encoders": {"other": "some/encoder"},
        "layers": [1, 2],
        "feature_tables": {"table": "table.csv"},
        "external": {"abroad": dict(corpus)},
        "perturbations": ["level"],
    }
    nusd = {"corpus": dict(corpus), "subgroups": ["{mine} site"], "seeds": [1], "betas": [5]}
    supplied = {"corpus": dict(corpus), "models": {"mine": "model.py:score"}}
    demo = yaml.safe_load((ROOT / "config" / "config.yaml").read_bytes())["nusd"]
    scored = {"format": "manifest", "path": str(manifest), "target": "{mine} score"}
    augmented = {"corpus": scored, "features": ["mfcc"], "augment": ["noise"]}
    tables = {"corpus": corpus | {"audio": False}, "feature_tables": {"table": "table.csv"}}
    configs = [
        ({"shards": 1, "audit": audit, "nusd": nusd}, "paper", "publish", "model", "check"),
        ({"shards": 1, "audit": supplied, "nusd": demo},),
        ({"shards": 1, "audit": augmented},),
        ({"shards": 1, "audit": tables},),
    ]
    return [job for config in configs for job in planned_jobs(folder, *config)]


def test_those_jobs_reach_every_rule(jobs, tmp_path):
    config = {"nusd": {"corpus": {"format": "daic-woz", "path": "."}}}
    listed = run_snakemake(tmp_path, config, "--list-rules").output
    targets = {"all", "audit", "nusd", "model"}
    assert {job["rule"] for job in jobs} == set(re.findall(r"^\w+$", listed, re.M)) - targets


def test_a_users_braces_reach_the_jobs_as_they_are(jobs):
    given = {job["rule"] for job in jobs if "{mine} label" in str(job["params"])}
    assert given > {"audit_cohorts", "nusd_cohort", "external_predictions"}


def test_no_rule_has_two_params_that_are_bare_switches_or_numbers(jobs):
    """Snakemake compares params as a set, so it would not see two of them trade values."""
    for job in jobs:
        bare = [name for name, value in job["params"].items() if isinstance(value, int | float)]
        assert len(bare) <= 1, (job["rule"], bare)


def test_every_rule_declares_what_it_needs(jobs):
    for job in jobs:
        assert {"mem_mb", "runtime"} <= set(job["resources"]), job["rule"]
        assert job["declares_threads"], job["rule"]
        assert job["log"], job["rule"]
        assert Path(job["conda"]) == ENVS / "voxaudit.yaml", job["rule"]
        assert job["container"] == image_name(ENVS), job["rule"]
    assert {job["rule"] for job in jobs if "gpu" in job["resources"]} == GPU_RULES
    profile = yaml.safe_load((ROOT / "slurm" / "config.yaml").read_bytes())
    assert set(profile["set-resources"]) == GPU_RULES


def test_no_job_on_the_login_node_takes_a_gpu_or_several_cores(jobs):
    local = [job for job in jobs if job["is_local"]]
    assert {job["rule"] for job in local} > {"fetch_model", "describe_model"}  # for the network
    assert all(job["threads"] == 1 and "gpu" not in job["resources"] for job in local)


def test_conda_has_the_same_pins():
    *packages, pip = yaml.safe_load((ENVS / "voxaudit.yaml").read_bytes())["dependencies"]
    pins = (ENVS / "requirements.txt").read_text(encoding="utf-8").splitlines()[1:]
    assert pip["pip"] == pins, "run `make install`"
    assert all("=" in package for package in packages)
    assert all("==" in pin.partition(";")[0] for pin in pins)


def test_pip_may_install_no_series_older_than_the_tests_have_seen():
    """Of Snakemake, the two latest are supported."""
    tested = defaultdict(list)
    for name in ("requirements.txt", "requirements-cuda12.txt"):
        for package, version in re.findall(r"^(\S+)==(\S+)", (ENVS / name).read_text(), re.M):
            tested[package].append(Version(version))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    for wanted in map(Requirement, project["dependencies"]):
        lowest = [Version(part.version) for part in wanted.specifier if part.operator == ">="]
        major, minor = min(tested[wanted.name]).release[:2]
        allowed = [[(major, minor)], [(major, minor - (wanted.name == "snakemake"))]]
        assert [version.release[:2] for version in lowest] in allowed, wanted
        assert all(version in wanted.specifier for version in tested[wanted.name]), wanted


def test_a_new_pin_renames_the_image(tmp_path):
    shutil.copy(ENVS / "requirements.txt", tmp_path)
    assert image_name(tmp_path) == image_name(ENVS)
    (tmp_path / "requirements.txt").write_text("numpy==2.0.0\n", encoding="utf-8")
    assert image_name(tmp_path) != image_name(ENVS)


def test_a_missing_image_is_one_sentence(tmp_path):
    config = {"container": "old.sif", "nusd": {"corpus": {"format": "daic-woz", "path": "."}}}
    output = run_snakemake(tmp_path, config, "--sdm", "apptainer", succeeds=False).output
    assert "voxaudit: old.sif: no such image; build it with `bash " in output
    assert "Traceback" not in output


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def test_every_link_on_the_way_to_a_file_is_mounted(tmp_path):
    touch(tmp_path / "disk" / "audio" / "a.wav")
    (tmp_path / "alias").symlink_to("disk")
    for link, target in [("hop", "../alias/audio/a.wav"), ("corpus", "../hop/a.wav")]:
        (tmp_path / link).mkdir()
        (tmp_path / link / "a.wav").symlink_to(target)
    mounted = folders_to_mount([tmp_path / "corpus" / "a.wav"])
    assert mounted == [tmp_path / name for name in ("alias/audio", "corpus", "disk/audio", "hop")]


def test_every_link_among_the_outputs_is_mounted(tmp_path, monkeypatch):
    project, scratch = tmp_path / "project", tmp_path / "scratch"
    links = {
        project / ".snakemake": scratch / "notes",
        scratch / "notes" / "cache": scratch / "cache",
        project / "results" / "audit" / "work": scratch / "work",
        scratch / "work" / "audio": scratch / "audio",
        scratch / "audio" / "loop": scratch / "work",
    }
    for link, target in links.items():
        target.mkdir(parents=True, exist_ok=True)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(target)
    (project / "results" / "a.tsv").symlink_to(touch(scratch / "files" / "a.tsv"))
    monkeypatch.chdir(project)
    mounted = folders_to_mount(output_paths(scratch / "new" / "run", Path("results")), [project])
    names = ["audio", "cache", "files", "new/run", "notes", "work"]
    assert mounted == [scratch / name for name in names]


def test_a_model_cache_that_cannot_be_made_is_left_to_the_rule_that_needs_it(tmp_path, monkeypatch):
    hub = touch(tmp_path / "home") / "hub"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", os.fspath(hub))
    assert str(hub) not in container_variables([], tmp_path / "a", "APPTAINER")["APPTAINER_MOUNT"]


def test_missing_and_visible_paths_are_not_mounted(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    paths = [tmp_path / "loop", tmp_path / "typo", touch(tmp_path / "work" / "a" / "a.wav")]
    assert folders_to_mount([*paths, Path("/")], visible=[tmp_path / "work"]) == []


@pytest.mark.parametrize(("speakers", "mounts"), [(MAX_MOUNTS, MAX_MOUNTS), (MAX_MOUNTS + 1, 1)])
def test_many_folders_share_a_mount(tmp_path, speakers, mounts):
    files = [touch(tmp_path / "corpus" / str(number) / "a.wav") for number in range(speakers)]
    mounted = folders_to_mount(files)
    assert len(mounted) == mounts
    assert all(folder.is_relative_to(tmp_path / "corpus") for folder in mounted)


def test_the_users_own_mounts_stay(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", os.fspath(tmp_path / "hub"))
    monkeypatch.setenv("APPTAINER_MOUNT", "type=bind,source=/a,destination=/a")
    mounts = container_variables([], tmp_path / "code", "APPTAINER")["APPTAINER_MOUNT"]
    assert mounts.startswith("type=bind,source=/a,destination=/a\n")
    assert f'"source={tmp_path / "hub"}"' in mounts
