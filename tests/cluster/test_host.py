"""Real Apptainer and conda on a host with modules, packages in ~/.local and links to scratch."""

import json
import re
import sys
from importlib import metadata
from pathlib import Path

import pandas as pd
import pytest

from cluster.projects import (
    IMAGE,
    SNAKEMAKE,
    copy_project,
    link_to_scratch,
    plant_in_user_site,
    run,
    run_on_slurm,
)

pytestmark = pytest.mark.cluster

TARGET = "results/audit/work/corpus.json"
# In place of the script of `read_corpus`.
LOOK_AROUND = """\
import importlib.util, json, os, pathlib, sys
import tabulate, voxaudit
from voxaudit.workflow.job import job
with job(snakemake):
    of_the_host = [name for name in ("pytest", "of_a_module") if importlib.util.find_spec(name)]
for output in snakemake.output:
    pathlib.Path(output).touch()
seen = {
    "prefix": sys.prefix,
    "tabulate": tabulate.__file__,
    "voxaudit": voxaudit.__file__,
    "of the host": of_the_host,
    "libraries": os.environ.get("LD_LIBRARY_PATH"),
}
pathlib.Path("seen.json").write_text(json.dumps(seen))
"""


@pytest.fixture
def project(tmp_path, config):
    project = copy_project(tmp_path / "project", {"shards": 1, "audit": config["audit"]})
    (project / IMAGE.name).symlink_to(IMAGE)
    return project


@pytest.fixture
def host(tmp_path):
    """What `module load python cuda` and `pip install --user` leave behind."""
    for file in ("module/of_a_module.py", "cuda/libcudnn.so.9", "driver/libcuda.so.1"):
        (tmp_path / file).parent.mkdir()
        (tmp_path / file).touch()
    return {
        "PYTHONHOME": sys.base_prefix,
        "PYTHONPATH": str(tmp_path / "module"),
        "LD_LIBRARY_PATH": f"{tmp_path / 'cuda'}:{tmp_path / 'driver'}",
        **plant_in_user_site(tmp_path / ".local", "tabulate"),
    }


def look_around(project):
    (project / "workflow" / "scripts" / "read_corpus.py").write_text(LOOK_AROUND, encoding="utf-8")


def assert_saw_only(prefix, project):
    seen = json.loads((project / "seen.json").read_bytes())
    assert Path(seen["prefix"]).is_relative_to(prefix)
    assert Path(seen["tabulate"]).is_relative_to(prefix)
    assert Path(seen["voxaudit"]).is_relative_to(project)
    assert seen["of the host"] == []
    return seen


def test_a_job_in_the_image_sees_nothing_of_the_host(project, host):
    look_around(project)
    run_on_slurm(project, TARGET, "--sdm", "apptainer", "--retries", "0", **host)
    assert_saw_only("/venv", project)


def test_a_job_in_conda_sees_nothing_of_the_host_but_its_driver(project, host, tmp_path):
    """The environment is cut to one package. `test_conda` builds the whole."""
    look_around(project)
    file = project / "workflow" / "envs" / "voxaudit.yaml"
    head = re.split("(?<=- pip:\n)", file.read_text(encoding="utf-8"))[0]
    file.write_text(f"{head}      - tabulate=={metadata.version('tabulate')}\n", encoding="utf-8")
    # The throw-away SLURM has no network.
    create = [SNAKEMAKE, TARGET, "--cores", "1", "--sdm", "conda", "--conda-create-envs-only"]
    run(project, *create, **host)
    run_on_slurm(project, TARGET, "--sdm", "conda", "--retries", "0", **host)
    seen = assert_saw_only(project / ".snakemake" / "conda", project)
    assert seen["libraries"] == str(tmp_path / "driver")


def test_links_to_scratch_in_the_image(project):
    link_to_scratch(project, ".snakemake", "results/audit/work", "results/audit/work/audio", "logs")
    features = "results/audit/features/mfcc/all.parquet"
    run(project, SNAKEMAKE, features, "--cores", "2", "--sdm", "apptainer")
    assert len(pd.read_parquet(project / features)) == 24
    assert (project.with_name("scratch 2") / "mine" / "0.f32").is_file()


def test_a_new_results_folder_behind_a_link_in_the_image(project):
    link_to_scratch(project, "scratch")
    options = ["--cores", "1", "--sdm", "apptainer", "--config", "results=scratch/new"]
    run(project, SNAKEMAKE, target := TARGET.replace("results", "scratch/new"), *options)
    assert len(json.loads((project / target).read_bytes())["audio"]) == 24
