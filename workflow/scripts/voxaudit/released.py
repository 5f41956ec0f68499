"""Functions of commit f4ef764 that voxaudit no longer uses itself. `moved` leads here."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voxaudit.audit import ingredients
from voxaudit.digests import digest, files_digest
from voxaudit.errors import InputError, Skipped
from voxaudit.evaluation.evaluate import NO_ATTRIBUTES, NO_PROBABILITIES, evaluate
from voxaudit.workflow.fingerprint import code_digest, module_file
from voxaudit.workflow.folder import require_same_corpus
from voxaudit.workflow.sources import LIBRARY

__all__ = ["LIBRARY", "NO_ATTRIBUTES", "NO_PROBABILITIES", "code_digest", "digest", "files_digest"]


def fairness_tables(
    predictions: pd.DataFrame, attributes: pd.DataFrame, primary: Mapping[str, str] | None
) -> dict[str, pd.DataFrame | str]:
    tables = evaluate(ingredients.cell_predictions(predictions), attributes, primary)
    del tables["overall"], tables["gaps_by_severity"]
    return {name: str(t) if isinstance(t, Skipped) else t for name, t in tables.items()}


def require_no_real_results(study: str) -> None:
    require_same_corpus(Path("results", study), None)


def read_default(folder: Path) -> Any:
    """The network of a wav2vec2 checkpoint that the tuned pass can run, or else None."""
    from voxaudit.features.checkpoint import load_checkpoint
    from voxaudit.features.wav2vec2_layers import supports

    with suppress(InputError):
        network, preprocessor = load_checkpoint(str(folder))
        if network.config.model_type == "wav2vec2" and supports(network.config):
            return network if preprocessor.do_normalize else None
    return None


def standardised(samples: np.ndarray) -> np.ndarray:
    return (samples - samples.mean()) / np.sqrt(samples.var() + 1e-7)


def imported_modules(source: Path) -> frozenset[str]:
    """Our modules that a file imports directly, at its top or inside a function."""
    names: set[str] = set()
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return frozenset(name for name in names if "." in name and module_file(name))


def reachable_modules(modules: Iterable[str]) -> dict[str, Path]:
    """These modules and all of ours that they import, however indirectly."""
    found: dict[str, Path] = {}
    waiting = list(modules)
    while waiting:
        if (name := waiting.pop()) not in found:
            if (path := module_file(name)) is None:
                raise ModuleNotFoundError(name)
            found[name] = path
            waiting.extend(imported_modules(path))
    return found
