"""Which edits to the library reach the code of a job."""

import shutil
import subprocess
import sys

import pytest

from workflows import ROOT

JOBS = {
    "audio": ["prepare_audio.py"],
    "features": ["extract_baseline.py"],
    "encoding": ["encode.py"],
    "fit": [
        "compute.py",
        "voxaudit.audit.refits:split_predictions",
        "voxaudit.audit.classifiers.svm",
    ],
    "gaps": ["compute.py", "voxaudit.evaluation.evaluate:evaluate"],
    "training": ["nusd_train.py"],
}
PRINT = """
import pathlib
from voxaudit.workflow.fingerprint import code_digest
for script, *names in {}:
    print(code_digest(pathlib.Path(script), *names))
"""


def digests(scripts):
    command = [sys.executable, "-B", "-c", PRINT.format(list(JOBS.values()))]
    lines = subprocess.check_output(command, cwd=scripts, text=True).split()
    return dict(zip(JOBS, lines, strict=True))


@pytest.fixture(scope="module")
def before():
    return digests(ROOT / "workflow" / "scripts")


@pytest.fixture
def scripts(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(ROOT / "workflow" / "scripts", tmp_path / "scripts", ignore=ignore)


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_comments_docstrings_wording_and_plots_reach_no_job(scripts, before):
    for path in scripts.rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        text = text.replace('    """A ', '    """One ').replace('"""The ', '"""All ', 1)
        path.write_text(f"# A comment.\n{text}", encoding="utf-8")
    library = scripts / "voxaudit"
    replace(library / "workflow/job.py", "started %s", "began %s")
    replace(library / "workflow/job_log.py", '"finished"', '"done"')
    replace(library / "report/names.py", '"Balanced"', '"Even"')
    replace(library / "report/style.py", "dpi=200", "dpi=300")
    replace(library / "catalogue.py", "Figure 1.", "Fig. 1.")
    assert digests(scripts) == before


def test_a_moved_module_reaches_no_job(scripts, before):
    for old, new in [("audio.store", "audio.stored"), ("audit.grid", "grid")]:
        source, target = (f"voxaudit/{name.replace('.', '/')}.py" for name in (old, new))
        (scripts / source).rename(scripts / target)
        for path in scripts.rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            path.write_text(text.replace(f"voxaudit.{old} ", f"voxaudit.{new} "), encoding="utf-8")
    assert digests(scripts) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "reached"),
    [
        ("audit/classifiers/svm.py", "-gamma *", "-2 * gamma *", {"fit"}),
        ("audit/classifiers/mlp.py", "**settings", "", set()),
        ("audit/fitting.py", "import MinMaxScaler", "import Normalizer as MinMaxScaler", {"fit"}),
        ("audit/fusion.py", "def layer_weights(", "@print\ndef layer_weights(", {"fit"}),
        ("features/wav2vec2_layers.py", "math.ceil", "math.floor", {"encoding"}),
        ("nusd/models/ecapa.py", "WIDTH = 128", "WIDTH = 64", {"training"}),
        ("stats/intervals.py", "ALPHA = 0.05", "ALPHA = 0.1", {"gaps"}),
        ("audio/store.py", '"<f4"', '"<f8"', {"audio", "features", "encoding", "training"}),
    ],
)
def test_a_change_of_meaning_reaches_the_jobs_that_run_it(scripts, before, file, old, new, reached):
    replace(scripts / "voxaudit" / file, old, new)
    assert {job for job, digest in digests(scripts).items() if digest != before[job]} == reached
