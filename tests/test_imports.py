import ast
from functools import cache
from graphlib import TopologicalSorter

import pytest

from voxaudit.workflow.fingerprint import module_file
from voxaudit.workflow.sources import LIBRARY

STAGES = {path.name for path in LIBRARY.iterdir() if (path / "__init__.py").exists()}
PLUGIN = "snakemake_logger_plugin_voxaudit"
MAY_IMPORT = {
    "stats": set(),
    "privacy": {"stats"},
    "audio": set(),
    "gpu": set(),
    "corpora": {"audio", "stats"},
    "features": {"audio", "demo"},
    "user_models": {"audio", "features", "gpu"},
    "shortcuts": {"audio", "corpora", "stats"},
    "evaluation": {"corpora", "report", "shortcuts", "stats", "workflow"},  # its commands draw
    "audit": {"audio", "corpora", "evaluation", "features", "privacy", "stats"},
    "saved": {"audio", "audit", "corpora", "features", "nusd", "report", "stats"},
    "nusd": {"audio", "corpora", "evaluation", "privacy", "stats"},
}


@cache
def imported(path):
    """The modules that a file imports, at its top or inside a function."""
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            # The digests that decide re-runs follow absolute imports only.
            assert not node.level, path
            inside = (f"{node.module}.{alias.name}" for alias in node.names)
            names.update(name if module_file(name) else node.module for name in inside)
    return names


def imports_of(stage):
    names = {name for path in (LIBRARY / stage).rglob("*.py") for name in imported(path)}
    return {name for name in names if name.startswith("voxaudit.")}


@pytest.mark.parametrize("stage", MAY_IMPORT)
def test_imports_follow_the_data(stage):
    used = {name.split(".")[1] for name in imports_of(stage)} & STAGES
    assert used - {stage, "tables"} <= MAY_IMPORT[stage]


def test_stats_imports_nothing_else_of_ours():
    assert {name.split(".")[1] for name in imports_of("stats")} == {"stats"}


def test_no_modules_import_each_other_in_a_circle():
    needs = {path: {*map(module_file, imported(path))} - {None} for path in LIBRARY.rglob("*.py")}
    # The API only declares its names. Each is imported on first use.
    del needs[LIBRARY / "__init__.py"]
    TopologicalSorter(needs).prepare()  # its error lists the circle


def test_only_the_launcher_and_the_terminal_import_snakemake():
    allowed = ("voxaudit/workflow/launcher.py", "voxaudit/terminal/", f"{PLUGIN}/")
    for path in LIBRARY.parent.glob("*/**/*.py"):
        if not path.relative_to(LIBRARY.parent).as_posix().startswith(allowed):
            assert not [name for name in imported(path) if name.startswith("snakemake")], path
