import ast

import pytest
from voxaudit.code_digest import imported_modules

from voxaudit.workflow.sources import LIBRARY

STAGES = {path.name for path in LIBRARY.iterdir() if (path / "__init__.py").exists()}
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


def imports_of(stage):
    return {name for path in (LIBRARY / stage).rglob("*.py") for name in imported_modules(path)}


@pytest.mark.parametrize("stage", MAY_IMPORT)
def test_imports_follow_the_data(stage):
    used = {name.split(".")[1] for name in imports_of(stage)} & STAGES
    assert used - {stage, "tables"} <= MAY_IMPORT[stage]


def test_stats_imports_nothing_else_of_ours():
    assert {name.split(".")[1] for name in imports_of("stats")} == {"stats"}


def test_the_library_leaves_snakemake_to_its_launcher():
    for path in LIBRARY.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        names = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
        names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        # The digests that decide re-runs follow absolute imports only.
        assert not any(getattr(node, "level", 0) for node in nodes), path
        assert path.name == "launcher.py" or not any(n.startswith("snakemake") for n in names), path
