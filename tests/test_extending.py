"""The classifier of docs/extending.md, added to a copy of the library as that page says."""

import os
import subprocess
import sys

import pytest

from manual import examples
from workflows import copy_workflow

USE = """
import sys
from pathlib import Path

import numpy as np, pandas as pd, pytest, yaml

from voxaudit.audit.design import Cell, check_design
from voxaudit.audit.predictions import all_predictions
from voxaudit.audit.procedure import fit_procedure
from voxaudit.errors import InputError
from voxaudit.report.names import cell_title
from voxaudit.saved.audit import as_saved
from voxaudit.workflow.config import load_schema, resolve_config

schema, config = load_schema(Path("workflow/schemas")), yaml.safe_load(sys.argv[1])
study = resolve_config(config, schema)["audit"]
check_design(study)
settings = study["classifier_settings"]
assert settings["gb"] == {"max_depth": 3, "random_state": 42}, settings
config["audit"]["classifier_settings"] = {"gb": {"max_dept": 3}}
with pytest.raises(InputError, match="did you mean `max_depth`"):
    resolve_config(config, schema)

rows = pd.DataFrame({"recording": range(60), "speaker": range(60), "truth": [0, 1] * 30})
values = np.random.default_rng(0).normal(3 * rows[["truth"]], size=(60, 2))
features, cell = {("mfcc", "all"): pd.DataFrame(values)}, Cell("mfcc", "all", "gb")
fitted = fit_procedure(cell, features, rows[:30], settings, 0.9, False)
assert fitted.screener.model[-1].max_depth == 3
predictions = fitted.predict(features, rows[30:])
assert (predictions["predicted"] == predictions["truth"]).mean() > 0.8
assert all_predictions(predictions, "supplied", predictions, None)["probability"].all()
with pytest.raises(InputError, match="cannot save"):
    as_saved(fitted, {})
print(cell_title(*cell))
"""


def insert(path, after, text):
    path.write_text(path.read_text().replace(after, after + text))


def use_with(line, folder):
    scripts = copy_workflow(folder) / "workflow/scripts"
    classifiers = scripts / "voxaudit/audit/classifiers"
    (classifiers / "boosting.py").write_text(examples("extending.md", "python")[0])
    insert(classifiers.with_name("names.py"), "CLASSIFIERS = {", line)
    insert(classifiers / "__init__.py", "from voxaudit.audit.classifiers import ", "boosting, ")
    insert(classifiers / "__init__.py", "MODULES = {", examples("extending.md", "text")[2])
    return subprocess.run(
        [sys.executable, "-c", USE, examples("extending.md", "yaml")[0]],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(scripts)},
        capture_output=True,
        text=True,
    )


@pytest.fixture
def line():
    return examples("extending.md", "text")[1]


def test_a_classifier_takes_one_file_and_two_lines(tmp_path, line):
    done = use_with(line, tmp_path)
    assert done.stdout == "MFCC, boosting\n", done.stderr


def test_a_line_that_misstates_the_kind_of_score_is_refused(tmp_path, line):
    done = use_with(line.replace("True", "False"), tmp_path)
    assert "set its `gives_probabilities` to True" in done.stderr
