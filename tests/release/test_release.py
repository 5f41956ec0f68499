"""What commit f4ef764 offered and stored still works. names.txt lists its functions and classes."""

import inspect
import re
import subprocess
from importlib import import_module
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from corpus_fixtures import small_audit, write_manifest
from voxaudit.nusd.networks import load_encoder
from voxaudit.tables import read_table
from workflows import ROOT, run_snakemake

RELEASE = "f4ef764"
NAMES = Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines()
TABLES = [
    *(f"results/audit/tables/{name}.tsv" for name in ("table2_performance", "gaps")),
    *(f"results/nusd/tables/{name}.tsv" for name in ("scores", "gaps")),
]
WEIGHTS = "nusd/runs/depaudionet/usd/1/weights.safetensors"


def test_every_function_and_class_imports_with_its_arguments():
    for line in NAMES:
        module, *names = line.split()
        for name, arguments in (re.fullmatch(r"(\w+)(?:\((.*)\))?", n).groups() for n in names):
            found = getattr(import_module(f"voxaudit.{module}"), name)
            if arguments is not None:
                given = [argument for argument in arguments.split(",") if argument]
                ordered = [argument for argument in given if "*" not in argument]
                signature = inspect.signature(found)
                assert list(signature.parameters)[: len(ordered)] == ordered, (module, name)
                named = {argument.strip("*"): 0 for argument in given if "*" in argument}
                signature.bind(*ordered, **named)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A project as the release's own code left it, and its config."""
    folder, code = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE, "workflow"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the git history")
    subprocess.run(["tar", "-x", "-C", code], input=archive.stdout, check=True)
    config = small_audit(write_manifest(folder / "corpus", 24), seeds=[0])
    config["audit"]["audited"] = [{"feature": "mfcc", "classifier": "svm"}]
    config["nusd"] = {"corpus": config["audit"]["corpus"], "models": ["depaudionet"], "betas": []}
    config["nusd"] |= {"seeds": [1], "epochs": 1, "segment_seconds": 0.48}
    run_snakemake(folder, config, *TABLES, root=code)
    return folder, config


def test_its_results_open_are_kept_and_are_made_again_once(released):
    folder, config = released
    results = folder / "results"
    files = [path for path in results.rglob("*.*") if "work" not in path.parts]
    old = {path.relative_to(results): path.read_bytes() for path in files}
    columns = {name: list(read_table(results / name)) for name in old if name.suffix == ".tsv"}
    network = load_encoder("depaudionet", results / WEIGHTS).state_dict()
    stored = load_file(results / WEIGHTS)
    assert all(torch.equal(network[name], stored[name]) for name in network.keys() & stored.keys())
    assert len(network.keys() & stored.keys()) > 10

    assert "results/previous/nusd" in run_snakemake(folder, config, *TABLES, "-n").output
    assert not (results / "previous").exists()
    run = run_snakemake(folder, config, *TABLES)
    assert run.output.index("has no record of what made it") < run.output.index("Finished jobid")
    assert (run.jobs["nusd_train"], run.jobs["audit_fit_mfcc"]) == (3, 1)
    assert {name: (results / "previous" / name).read_bytes() for name in old} == old
    # The release skipped an SVM's calibration, which the headline's risks give.
    calibration = [name for name in columns if name.match("audit/tables/calibration*")]
    assert all(columns.pop(name) == ["skipped"] for name in calibration)
    for name, had in columns.items():
        assert [column for column in read_table(results / name) if column in had] == had, name

    again = run_snakemake(folder, config, *TABLES)
    assert (again.jobs, "has no record" in again.output) == ({}, False)
