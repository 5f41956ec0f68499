"""The declared API, and the examples of docs/api.md."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import voxaudit
from corpus_fixtures import write_voice
from manual import examples
from voxaudit.audio.prepare import prepare
from voxaudit.audio.profile import describe
from voxaudit.audio.source import Source
from voxaudit.audit.design import Cell
from voxaudit.audit.procedure import fit_procedure
from voxaudit.features import mfcc
from voxaudit.saved.audit import as_saved
from voxaudit.saved.folder import FACTS, WEIGHTS, common_facts, files
from voxaudit.tables.results import store
from voxaudit.workflow.fingerprint import read_code
from workflows import ROOT

PAGE = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
*ON_TABLES, SCORING, ADAPTING = examples("api.md", "python")


def loaded_by(code):
    script = f"{code}\nimport sys; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_the_import_loads_no_third_party_package():
    added = {name.partition(".")[0] for name in loaded_by("import voxaudit") - loaded_by("")}
    assert added - sys.stdlib_module_names == {"voxaudit"}


def test_all_but_scoring_works_without_the_workflows_packages():
    names = ", ".join(set(voxaudit.__all__) - {"score_recordings", "adapt_model"})
    heavy = {"torch", "snakemake", "librosa", "av", "safetensors"}
    assert not loaded_by(f"from voxaudit import {names}") & heavy


def test_an_unknown_name_is_an_error_and_a_submodule_still_imports():
    with pytest.raises(AttributeError, match="gap_tabel"):
        voxaudit.gap_tabel  # noqa: B018
    assert "voxaudit.digests" in loaded_by("from voxaudit import digests")


def test_the_page_documents_the_declared_names_and_no_others():
    documented = re.findall(r"^(?:\| )?`(\w+(?=\()|[A-Z]\w+)", PAGE, re.M)
    assert set(documented) == set(voxaudit.__all__) <= set(dir(voxaudit))


@pytest.mark.parametrize("name", voxaudit.__all__)
def test_a_script_that_takes_a_name_from_the_api_is_redone_when_its_code_changes(tmp_path, name):
    modules = "voxaudit", getattr(voxaudit, name).__module__
    for module in modules:
        (tmp_path / module).write_text(f"from {module} import {name}\n{name}()")
    assert read_code(tmp_path / modules[0]) == read_code(tmp_path / modules[1])


@pytest.mark.usefixtures("unrendered")
def test_the_examples_on_tables(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(ON_TABLES), made := {})
    assert capsys.readouterr().out.startswith("Holds in part.\n")
    assert list(made["adjusted"]["confound"]) == ["age", "gender", "all"]
    assert made["stored"]["adjusted_auc"][0] == pytest.approx(made["adjusted"]["adjusted_auc"][0])
    assert made["overall"].at["uar", "above_chance"]
    assert set(made["gaps"].query("verdict == 'gap found'")["attribute"]) <= {"age_group"}
    assert len(made["gaps"]) == 8


def test_the_example_of_scoring(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame({"recording": range(12), "speaker": range(12), "truth": [0, 1] * 6})
    cleaning = {"denoise": False, "normalise": False}
    voices = [write_voice(f"new/{n:02}.wav", n, ill=n % 2) for n in range(12)]
    audio = [prepare(Source(str(path)), cleaning) for path in voices]
    extract, cell = mfcc.load(), Cell("mfcc", "all", "logistic")
    features = {cell[:2]: pd.DataFrame(np.stack([extract(a[0])["all"] for a in audio]))}
    fitted = fit_procedure(cell, features, rows, {"logistic": {"C": [1]}}, 0.9, True)
    expected = fitted.predict(features, rows)
    profile = pd.DataFrame([describe(*each) for each in audio])
    facts = common_facts("ill", cleaning, {"audio": {}}, profile, True)
    facts |= {"study": "audit", "layers": ["all"], "speakers": 12, "specificity": 0.9, "tested": ""}
    saved = files(as_saved(fitted, facts), voxaudit.performance_table(expected), None)
    Path("results/audit/model").mkdir(parents=True)
    store(saved["facts"], Path("results/audit/model", FACTS))
    store(saved["weights"], Path("results/audit/model", WEIGHTS))
    Path("new/12.wav").write_text("no audio")

    exec(SCORING, made := {"voxaudit": voxaudit})
    assert list(made["scores"]["score"][:12]) == pytest.approx(list(expected["score"]), abs=1e-4)
    assert list(made["scores"]["fault"].notna()) == [False] * 12 + [True]

    pd.DataFrame({"path": voices, "label": 0}).to_csv("local.csv", index=False)
    exec(ADAPTING, made)
    assert made["adapted"].adaptation["controls"] == 12
    assert made["scores"]["flagged"].sum() == 0 < expected["flagged"].sum()
