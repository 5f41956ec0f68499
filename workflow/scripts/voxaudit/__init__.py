"""Audits of speech screening models: accuracy, subgroup gaps and speaker leakage.

This file declares the Python API, which docs/api.md describes. A name is imported on first use.
"""
# ruff: noqa: F401

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_API = {
    "errors": ("InputError",),
    "evaluation.command": ("read_predictions",),
    "evaluation.report": ("evaluate_predictions",),
    "saved.adapt": ("adapt_model",),
    "saved.command": ("score_recordings",),
    "stats.adjusted": ("adjusted_table",),
    "stats.agreement": ("agreement_table",),
    "stats.association": ("association_table",),
    "stats.calibration": ("calibration_curves", "calibration_table"),
    "stats.clinical": ("clinical_table", "decision_table", "roc_table"),
    "stats.diagnosis": ("diagnosis_table",),
    "stats.errors": ("UnusableTable",),
    "stats.f1": ("compare_f1", "f1_table"),
    "stats.folds": ("speaker_folds",),
    "stats.gaps": ("gap_table",),
    "stats.partial": ("partial_table",),
    "stats.performance": ("comparison_table", "performance_table"),
    "stats.robustness": ("perturbation_table", "retest_table"),
    "stats.severity": ("adjusted_gap_table", "severity_table"),
    "stats.subgroups": ("delta_table", "group_table"),
    "stats.within": ("change_table",),
    "tables": ("read_table",),
}
__all__ = [name for names in _API.values() for name in names]

# The same names, for what reads the source: type checkers, and the digests that decide re-runs.
if TYPE_CHECKING:
    from voxaudit.errors import InputError
    from voxaudit.evaluation.command import read_predictions
    from voxaudit.evaluation.report import evaluate_predictions
    from voxaudit.saved.adapt import adapt_model
    from voxaudit.saved.command import score_recordings
    from voxaudit.stats.adjusted import adjusted_table
    from voxaudit.stats.agreement import agreement_table
    from voxaudit.stats.association import association_table
    from voxaudit.stats.calibration import calibration_curves, calibration_table
    from voxaudit.stats.clinical import clinical_table, decision_table, roc_table
    from voxaudit.stats.diagnosis import diagnosis_table
    from voxaudit.stats.errors import UnusableTable
    from voxaudit.stats.f1 import compare_f1, f1_table
    from voxaudit.stats.folds import speaker_folds
    from voxaudit.stats.gaps import gap_table
    from voxaudit.stats.partial import partial_table
    from voxaudit.stats.performance import comparison_table, performance_table
    from voxaudit.stats.robustness import perturbation_table, retest_table
    from voxaudit.stats.severity import adjusted_gap_table, severity_table
    from voxaudit.stats.subgroups import delta_table, group_table
    from voxaudit.stats.within import change_table
    from voxaudit.tables import read_table
else:

    def __getattr__(name: str) -> object:
        for module, names in _API.items():
            if name in names:
                return getattr(import_module(f"voxaudit.{module}"), name)
        raise AttributeError(f"module 'voxaudit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
