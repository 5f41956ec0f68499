"""Modules that have moved since commit f4ef764, which stay importable under their old names."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

FIGURES = ("composition", "densities", "encoders", "fusion_weights", "heatmaps", "layers")
WORKFLOW = ("config", "deployment", "job", "launcher", "sources", "starter_config")
MOVED = {
    **{name: f"workflow.{name}" for name in WORKFLOW},
    **{f"audit.{n}": f"audit.paper.{n}" for n in ("composition", "published", "subgroups")},
    **{f"report.{n}_figure": f"report.figures.{n}" for n in (*FIGURES, "mitigation")},
    **{
        f"report.nusd_{name}": f"report.figures.nusd_{name}"
        for name in ("beta", "curves", "gdv", "looks", "tradeoff")
    },
    **{f"report.{n}_tables": f"report.tables.{n}" for n in ("audit", "corpus", "nusd")},
    **{f"report.{n}_answers": f"report.answers.{n}" for n in ("audit", "nusd")},
    "audit.paper_tables": "audit.paper.tables",
    "gaps_command": "evaluation.command",
    "group_names": "tables.groups",
    "report.cautions": "report.answers.cautions",
    "report.check_tables": "report.tables.checks",
    "report.gap_calibration": "report.figures.calibration",
    "report.gap_figure": "report.figures.gaps",
    "report.gap_summary": "report.answers.gaps",
    "report.nusd_table2": "report.tables.nusd_table2",
    "report.option_tables": "report.tables.options",
    "user_tables": "tables.users",
    **dict.fromkeys(["audit.fairness", "code_digest", "demo.guard"], "released"),
    "features.wav2vec2_default": "released",
}


def current_name(module: str) -> str:
    old = module.removeprefix("voxaudit.")
    return f"voxaudit.{MOVED[old]}" if old in MOVED and old != module else module


class OldNames(MetaPathFinder, Loader):
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return None if current_name(name) == name else ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(current_name(module.__name__))
