"""What users stored with each released format still opens.

The saved models of commit 4d0fc28, the first to save any, are in tests/audit/test_score_command.py.
"""

import hashlib
import io
import subprocess
from pathlib import Path

import pytest
import torch
import yaml
from safetensors.torch import load_file

from marked_corpus import read_members, write_marked_corpus
from voxaudit import evaluate_predictions, read_table
from voxaudit.nusd.networks import load_encoder
from voxaudit.workflow.config import load_schema, resolve_config
from workflows import ROOT, run_snakemake

pytestmark = pytest.mark.workflow
WEIGHTS = "nusd/runs/depaudionet/usd/1/weights.safetensors"
AGAIN = [f"audit/tables/{name}.tsv" for name in ("table2_performance", "gaps")]


@pytest.fixture(scope="module", params=["f4ef764", "4d0fc28"])
def released(request, tmp_path_factory):
    """A project as that release's own code left it, and its config."""
    folder, code = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", request.param], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the git history")
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    config = write_marked_corpus(folder, speakers=20)
    config["audit"]["audited"] = [{"feature": "mfcc", "classifier": "rf"}]
    run_snakemake(folder, config, "publish", root=code)
    config["nusd"] = {"corpus": config["audit"]["corpus"], "models": ["depaudionet"], "betas": []}
    config["nusd"] |= {"seeds": [1], "epochs": 1, "segment_seconds": 0.48}
    run_snakemake(folder, config, f"results/{WEIGHTS}", root=code)
    return folder, config


def test_its_weights_load(released):
    path = released[0] / "results" / WEIGHTS
    network, stored = load_encoder("depaudionet", path).state_dict(), load_file(path)
    assert all(torch.equal(network[name], stored[name]) for name in network.keys() & stored.keys())
    assert len(network.keys() & stored.keys()) > 10


def test_its_results_folder_is_evaluated_as_it_is(released, tmp_path):
    results = released[0] / "results"
    stored = read_table(results / "audit/tables/cross_validation.tsv").set_index("metric")["value"]
    found = evaluate_predictions(results, tmp_path).tables["overall"].set_index("metric")["value"]
    assert found.to_dict() == pytest.approx(stored.to_dict())


def test_its_archive_is_whole_and_its_config_asks_for_the_same_tables(released):
    members = read_members(released[0] / "results/publication.zip")
    for line in members["SHA256SUMS"].decode().splitlines():
        digest, name = line.split("  ")
        assert hashlib.sha256(members[name]).hexdigest() == digest
    tables = [content for name, content in members.items() if name.endswith(".tsv")]
    assert len([read_table(io.BytesIO(content)) for content in tables]) > 10
    config = yaml.safe_load(members["config/config.yaml"])
    audit = resolve_config(config, load_schema(ROOT / "workflow/schemas"))["audit"]
    assert audit["replication"] and audit["classifiers"] == ["rf"]


def test_a_run_keeps_its_results_and_makes_them_again_once(released):
    folder, config = released
    results, targets = folder / "results", [f"results/{name}" for name in (*AGAIN, WEIGHTS)]
    files = [path for path in results.rglob("[!.]*.*") if not {"work", "records"} & {*path.parts}]
    old = {path.relative_to(results): path.read_bytes() for path in files}
    columns = {name: list(read_table(results / name)) for name in old if name.suffix == ".tsv"}

    assert "results/previous/nusd" in run_snakemake(folder, config, *targets, "-n").output
    assert not (results / "previous").exists()
    run = run_snakemake(folder, config, *targets)
    assert run.output.index("is from an earlier release") < run.output.index("Finished jobid")
    assert (run.jobs["nusd_train"], run.jobs["audit_fit"]) == (1, 1)
    assert {name: (results / "previous" / name).read_bytes() for name in old} == old
    assert not (results / "audit/tables/nested.tsv").exists()  # which would pass for a new one
    remade = {name: had for name, had in columns.items() if (results / name).exists()}
    assert {*map(Path, AGAIN)} < remade.keys()
    for name, had in remade.items():
        assert [column for column in read_table(results / name) if column in had] == had, name

    again = run_snakemake(folder, config, *targets, "-n")
    assert (again.planned, "earlier release" in again.output) == ({}, False)
