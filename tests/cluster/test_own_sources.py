"""What a user brings from outside the project's folder, on SLURM and in the image."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cluster.projects import IMAGE, SNAKEMAKE, copy_project, run, run_on_slurm
from corpus_fixtures import small_audit, write_manifest
from voxaudit.tables import read_table

pytestmark = pytest.mark.cluster

MODEL = """\
import sys
import numpy as np
WEIGHT = np.load({weights!r})
assert sys.prefix == {prefix!r}, sys.prefix
def score(samples):
    return WEIGHT * np.diff(samples).std() / samples.std()
"""


def own_model(folder, prefix):
    for name in ("code", "weights"):
        (folder / name).mkdir()
    np.save(weights := folder / "weights" / "w.npy", -10.0)
    (folder / "code" / "model.py").write_text(MODEL.format(weights=str(weights), prefix=prefix))
    return f"{folder}/code/model.py:score"


def test_a_corpus_a_table_and_a_model_from_outside(tmp_path):
    main = write_manifest(tmp_path / "main", 12)
    other = write_manifest(tmp_path / "other", 12, seconds=1.3)
    (tmp_path / "tables").mkdir()
    table = pd.read_csv(main)[["recording", "age"]]
    table.to_csv(tmp_path / "tables" / "own.csv", index=False)
    config = small_audit(
        main,
        feature_tables={"own": str(tmp_path / "tables" / "own.csv")},
        keep_columns=["age"],
        models={"mine": {"source": own_model(tmp_path, "/venv"), "container": "mine.sif"}},
        external={
            "other": {"format": "manifest", "path": str(other), "label": "ill", "same_ids": False}
        },
    )
    project = copy_project(tmp_path / "project", config)
    for name in (IMAGE.name, "mine.sif"):
        (project / name).symlink_to(IMAGE)
    targets = ["results/audit/tables/external.tsv", "results/audit/features/own/all.parquet"]
    jobs = run_on_slurm(project, *targets, "--sdm", "apptainer")
    assert jobs["rule"].value_counts()[["read_corpus", "score_model"]].tolist() == [2, 2]
    assert pd.read_parquet(project / targets[1])["age"].tolist() == table["age"].tolist()
    assert read_table(project / targets[0]).set_index("metric").at["auc", "value"] > 0.9


def test_a_model_runs_in_its_own_conda_environment(tmp_path):
    """It has another Python than ours, and of our packages only numpy."""
    prefix, options = tmp_path / "env", ["--override-channels", "--channel", "conda-forge"]
    create = [shutil.which("micromamba") or "conda", "create", "--yes", "--quiet", *options]
    subprocess.run([*create, "--prefix", prefix, "python=3.12", "numpy"], check=True)
    source = own_model(tmp_path, str(prefix))
    config = small_audit(write_manifest(tmp_path / "main", 12), models={"mine": source})
    target = "results/audit/work/scored/mine/0.tsv"
    project = copy_project(tmp_path / "project", config)
    ready = [
        target.replace("scored/mine/0.tsv", name) for name in ("audio/0.tsv", "supplied/mine.id")
    ]
    run(project, SNAKEMAKE, *ready, "--cores", "2")

    own = f"audit={{models: {{mine: {{source: '{source}', conda: '{prefix}'}}}}}}"
    command = [SNAKEMAKE, target, "--cores", "2", "--config", own]
    assert "add that option" in run(project, *command, succeeds=False).output
    # The other rules' environment takes 7 GB, and `test_conda` builds it.
    run(project, *command, "--sdm", "conda", "--allowed-rules", "score_model")
    assert read_table(Path(project, target))["score"].count() == 12
