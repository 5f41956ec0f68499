"""Which edits to the library reach the code of a job."""

import shutil
import subprocess
import sys

import pytest

from voxaudit.workflow.fingerprint import read_code, versions
from workflows import ROOT

SCRIPTS = ROOT / "workflow" / "scripts"
JOBS = {
    "audio": "prepare_audio.py",
    "features": "extract_baseline.py",
    "encoding": "encode.py",
    "fit": "audit_fit.py",
    "gaps": "evaluate_study.py",
    "training": "nusd_train.py",
}
PRINT = f"""
import pathlib
from voxaudit.workflow.fingerprint import read_code
for script in {[*JOBS.values()]}:
    print(read_code(pathlib.Path(script)).digest)
"""


def digests(scripts, python=sys.executable):
    lines = subprocess.check_output([python, "-B", "-c", PRINT], cwd=scripts, text=True).split()
    return dict(zip(JOBS, lines, strict=True))


@pytest.fixture(scope="module")
def before():
    return digests(SCRIPTS)


@pytest.fixture
def scripts(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(SCRIPTS, tmp_path / "scripts", ignore=ignore)


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def reached(scripts, before):
    return {job for job, digest in digests(scripts).items() if digest != before[job]}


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
    replace(library / "report/catalogue.py", "Figure 1.", "Fig. 1.")
    assert digests(scripts) == before


def test_no_error_or_log_line_and_no_column_of_another_table_retrains_a_network(scripts, before):
    for path in (scripts / "voxaudit").rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for call in ("raise InputError(", "raise ValueError(", "log.info(", "log.warning("):
            text = text.replace(call, f'{call}"Alas: " + ')
        path.write_text(text, encoding="utf-8")
    replace(scripts / "voxaudit/tables/__init__.py", "TEXT_COLUMNS = (", 'TEXT_COLUMNS = ("more",')
    assert reached(scripts, before).isdisjoint({"training", "encoding", "features"})


def test_words_that_end_up_in_a_result_do_count(scripts, before):
    replace(scripts / "voxaudit/audit/paper/grid.py", "Skipped(reason)", "Skipped(reason.upper())")
    assert reached(scripts, before) == {"fit"}


def test_a_moved_module_reaches_no_job(scripts, before):
    for old, new in [("audio.store", "audio.stored"), ("audit.paper.grid", "grid")]:
        source, target = (f"voxaudit/{name.replace('.', '/')}.py" for name in (old, new))
        (scripts / source).rename(scripts / target)
        for path in scripts.rglob("*.py"):
            text = path.read_text(encoding="utf-8")
            path.write_text(text.replace(f"voxaudit.{old} ", f"voxaudit.{new} "), encoding="utf-8")
    assert digests(scripts) == before


@pytest.mark.parametrize(
    ("file", "old", "new", "jobs"),
    [
        ("audit/classifiers/svm.py", "-gamma *", "-2 * gamma *", {"fit"}),
        ("audit/classifiers/__init__.py", "import MinMax", "import Normalizer as MinMax", {"fit"}),
        ("audit/inputs.py", "def layer_weights(", "@print\ndef layer_weights(", {"fit"}),
        ("features/encoder.py", "math.ceil", "math.floor", {"encoding"}),
        ("nusd/models/ecapa.py", "WIDTH = 128", "WIDTH = 64", {"training"}),
        ("stats/intervals.py", "ALPHA = 0.05", "ALPHA = 0.1", {"gaps"}),
        ("audio/store.py", '"<f4"', '"<f8"', {"audio", "features", "encoding", "training"}),
    ],
)
def test_a_change_of_meaning_reaches_the_jobs_that_run_it(scripts, before, file, old, new, jobs):
    replace(scripts / "voxaudit" / file, old, new)
    assert reached(scripts, before) == jobs


def test_each_version_of_python_gives_the_same_digest(tmp_path):
    """This value is from Python 3.11, 3.12 and 3.13, whose syntax trees differ for such code."""
    (tmp_path / "script.py").write_text(
        "class A:\n"
        "    def f(self, x: int = 1, *, y=None):\n"
        """        return f"{x!r:>{y}} {x['a']}" f'{y:.2f}' + "é", [], lambda: (yield)\n""",
        encoding="utf-8",
    )
    assert read_code(tmp_path / "script.py").digest == "2ba44cf8d02add50"


def test_a_job_counts_the_packages_that_it_uses_and_those_that_do_their_sums():
    used = {job: versions(read_code(SCRIPTS / script).packages) for job, script in JOBS.items()}
    assert {"librosa", "opensmile", "numba"} <= set(used["features"])
    assert "scikit-learn" in used["fit"] and "torch" not in used["fit"]
    assert "+" not in used["training"]["torch"]
    assert not {"librosa", "matplotlib"} & set(used["training"])
