"""A run that is killed, or fills its disk, at each kind of stage, and is then finished."""

import re
import signal
from pathlib import Path

import pandas as pd
import pytest

from corpus_fixtures import small_audit, write_manifest
from workflows import copy_workflow, run_snakemake

pytestmark = pytest.mark.workflow
TABLE = "results/audit/predictions/ill/imbalanced/mfcc/all/svm/0.tsv"

# Around each script. A file named after the rule arms one fault, once.
FILL = """
import os, pathlib, resource, signal
if (armed := pathlib.Path(snakemake.rule + ".fill")).exists():
    armed.unlink()
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
"""
KILL = """
if (armed := pathlib.Path(snakemake.rule + ".kill")).exists():
    armed.unlink()
    for path in snakemake.output:
        if not path.endswith(".json"):  # those are replaced in one step
            os.truncate(path, os.path.getsize(path) // 2)
    os.killpg(0, signal.SIGKILL)
"""


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return small_audit(write_manifest(tmp_path_factory.mktemp("corpus"), 16), seeds=[0])


def tables(folder):
    results = folder / "results"
    return {path.relative_to(results): path.read_bytes() for path in results.rglob("*.tsv")}


def test_after_kills_and_a_full_disk_the_tables_are_an_unbroken_runs(tmp_path, config):
    unbroken, broken = tmp_path / "unbroken", copy_workflow(tmp_path / "broken")
    for script in (broken / "workflow" / "scripts").glob("*.py"):
        script.write_text(FILL + script.read_text(encoding="utf-8") + KILL, encoding="utf-8")

    def kill(rule, settings):
        (broken / f"{rule}.kill").touch()
        run = run_snakemake(broken, settings, TABLE, root=broken, succeeds=False)
        assert run.returncode == -signal.SIGKILL, run.output[-3000:]
        run_snakemake(broken, settings, "--unlock", root=broken)

    kill("accept_corpus", config)
    kill("extract_baseline", config)
    run_snakemake(broken, config, TABLE, root=broken)

    # From here on, whole results of the old settings lie behind each fault.
    changed = config | {"audit": config["audit"] | {"normalise": True}}
    (broken / "prepare_audio.fill").touch()
    output = run_snakemake(broken, changed, TABLE, root=broken, succeeds=False).output
    assert "voxaudit: the disk or your quota is full" in output
    assert "Traceback" not in output
    assert not list(broken.glob("results/audit/work/audio/[!.]*"))
    kill("audit_fit", changed)
    run_snakemake(broken, changed, TABLE, root=broken)

    run_snakemake(unbroken, changed, TABLE)
    assert len(tables(unbroken)) > 7
    assert tables(broken) == tables(unbroken)


def test_a_model_that_cannot_be_had_is_one_sentence_before_any_audio(tmp_path, config, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    audit = config["audit"] | {"encoders": {"mine": "nobody/nothing"}, "features": ["mine"]}
    run = run_snakemake(tmp_path, {"audit": audit}, "audit", succeeds=False)
    assert re.search("voxaudit: the model 'nobody/nothing' .* cannot be downloaded", run.output)
    assert "Traceback" not in run.output
    assert "prepare_audio" not in run.jobs


def test_an_unknown_subgroup_is_one_sentence_before_any_features(tmp_path, config):
    audit = config["audit"] | {"subgroups": ["gendre"]}
    run = run_snakemake(tmp_path, {"audit": audit}, "audit", succeeds=False)
    assert re.search("voxaudit: .*gendre.*gender", run.output)
    assert "Traceback" not in run.output
    assert "prepare_audio" not in run.jobs


def test_one_class_is_one_sentence_before_any_features(tmp_path, config):
    manifest = Path(config["audit"]["corpus"]["path"])
    pd.read_csv(manifest).assign(ill="yes").to_csv(manifest.with_stem("ill"), index=False)
    run = run_snakemake(tmp_path, small_audit(manifest.with_stem("ill")), "audit", succeeds=False)
    assert "voxaudit: the cohort ill/imbalanced has one class only" in run.output
    assert "Traceback" not in run.output
    assert "extract_baseline" not in run.jobs
