"""The workflow under real Apptainer and conda. `make test-cluster` installs both and the image."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from cluster.projects import (
    IMAGE,
    SNAKEMAKE,
    assert_same_tables,
    copy_project,
    link_to_scratch,
    plant_in_user_site,
    run,
    run_on_slurm,
)
from workflows import ROOT

pytestmark = pytest.mark.cluster


# Added to every script. Snakemake puts the host's packages last on a script's path, where they
# would quietly stand in for any that the environment lacks.
REFUSE_THE_HOSTS_PACKAGES = """
import sys
from pathlib import Path
for module in list(sys.modules.values()):
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    if "/site-packages/" in file or file.startswith("/mnt/snakemake_searchpaths"):
        assert file.startswith(sys.prefix), file
with Path("pythons.txt").open("a") as stream:
    print(sys.prefix, file=stream)
"""

IMPORT_EVERYTHING = """
import importlib, pathlib
for path in sorted(pathlib.Path("voxaudit").rglob("[!_]*.py")):
    importlib.import_module(".".join(path.with_suffix("").parts))
import noisereduce, openpyxl, pyarrow.parquet, pyloudnorm, snakemake.script, torch
assert torch.version.cuda, "this torch could use no GPU"
assert pathlib.Path(torch.__cached__).is_file(), "every job would compile torch again"
"""


@pytest.fixture
def project(tmp_path, config):
    project = copy_project(tmp_path / "project", config)
    (project / IMAGE.name).symlink_to(IMAGE)
    for script in (project / "workflow" / "scripts").glob("*.py"):
        with script.open("a", encoding="utf-8") as stream:
            stream.write(REFUSE_THE_HOSTS_PACKAGES)
    return project


def pythons(project):
    return set((project / "pythons.txt").read_text(encoding="utf-8").splitlines())


def test_the_image_is_complete_by_itself():
    sealed = ["--containall", "--bind", f"{ROOT}/workflow/scripts:/code:ro", "--pwd", "/code"]
    subprocess.run(
        ["apptainer", "exec", *sealed, IMAGE, "python", "-c", IMPORT_EVERYTHING], check=True
    )


def test_apptainer(project, local_run, tmp_path):
    """The corpus, the workflow and an empty model cache all lie outside the working directory.

    So do some of the results, behind links.
    """
    work, hub = tmp_path / "work", tmp_path / "hub"
    work.mkdir()
    link_to_scratch(work, "results/audit/tables", "results/nusd", "results/audit/work", "logs")
    command = [SNAKEMAKE, "all", "publish", "--cores", "2", "--sdm", "apptainer"]
    run(work, *command, "-s", project / "workflow" / "Snakefile", HF_HOME=str(hub))
    assert pythons(work) == {"/venv"}
    assert_same_tables(work, local_run)
    model = json.loads((work / "results/audit/work/models/wav2vec2.json").read_bytes())
    assert Path(model["folder"]).is_relative_to(hub)
    assert Path(model["folder"], "config.json").is_file()
    assert [path.name for path in work.glob(".*")] == [".snakemake"]


def test_apptainer_on_slurm(project, local_run):
    """Encoding needs all that a job inherits: the corpus, the library and the model."""
    features = "results/audit/features/wav2vec2/9.parquet"
    jobs = run_on_slurm(project, features, "--sdm", "apptainer")
    assert jobs["rule"].tolist() == ["read_corpus", "prepare_audio", "encode"]
    assert pythons(project) == {"/venv"}
    ours, local = (pd.read_parquet(root / features) for root in (project, local_run))
    pd.testing.assert_frame_equal(ours, local)


def test_a_node_with_a_gpu_driver_starts_the_container_with_nv(project):
    """The driver is pretended, so this shows no more than that Apptainer goes to look for it."""
    source = project / "workflow" / "scripts" / "voxaudit" / "workflow" / "deployment.py"
    source.write_text(source.read_text("utf-8").replace("/dev/nvidiactl", os.devnull), "utf-8")
    command = [SNAKEMAKE, "results/audit/recordings.tsv", "--cores", "1", "--sdm", "apptainer"]
    assert "nv GPU setup" in run(project, *command, APPTAINER_DEBUG="1").output


def test_conda(project, local_run, tmp_path):
    home = plant_in_user_site(tmp_path / ".local", "numpy")
    run(project, SNAKEMAKE, "--cores", "2", "--sdm", "conda", **home)
    (prefix,) = map(Path, pythons(project))
    assert prefix.parent == project / ".snakemake" / "conda"
    assert_same_tables(project, local_run)
    shutil.rmtree(prefix)  # 7 GB, and pytest keeps its last folders
