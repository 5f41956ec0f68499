"""Where a supplied model lies, and which files decide its scores. The Snakefile uses this."""

import ast
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from voxaudit.errors import InputError

INIT = "__init__.py"


def function_of(source: str) -> tuple[Path, str] | None:
    """The file and the function's name; None for a classifier."""
    file, _, function = source.rpartition(":")
    return (Path(file), function) if file.endswith(".py") else None


def check_model(name: str, model: Mapping[str, Any]) -> None:
    key, source = f"config: audit.models.{name}", model["source"]
    function = function_of(source)
    if (function and not function[1].isidentifier()) or (
        not function and not Path(source).is_dir() and (source.endswith(".py") or ":" in source)
    ):
        raise InputError(f"{key}: name a Python function as FILE.py:FUNCTION, and not as {source}.")
    for path in [*([function[0]] if function else []), *map(Path, model.get("files", []))]:
        if not path.exists():
            raise InputError(f"{key}: {path}: no such file; check the path.")
    if function and "positive" in model:
        raise InputError(f"{key}: a function takes no `positive`; make a high score mean ill.")


def model_files(model: Mapping[str, Any]) -> list[Path]:
    """Those that can be seen from outside: a function may open others."""
    function = function_of(model["source"])
    paths = [*map(Path, model.get("files", []))]
    paths += _reached(function[0], import_roots(function[0]), set()) if function else []
    paths += [Path(model["source"])] if Path(model["source"]).is_dir() else []
    inside = (sorted(path.rglob("[!.]*")) if path.is_dir() else [path] for path in paths)
    files = (file for each in inside for file in each if "__pycache__" not in file.parts)
    return list(dict.fromkeys(filter(Path.is_file, files)))


def import_roots(script: Path) -> list[Path]:
    """Where a script's imports are sought: beside it, beside its package, and in the project."""
    folder = plain_path(script).parent
    beside_package = [_top_package(folder).parent] if (folder / INIT).is_file() else []
    return [script.parent, *beside_package, Path()]


def package_of(script: Path) -> Path | None:
    """The folder that a script's relative imports start from. None if it has none."""
    levels = [node.level for node in _nodes(script) if isinstance(node, ast.ImportFrom)]
    if not any(levels):
        return None
    reached = _ancestor(script, max(levels))
    return _top_package(reached) if (reached / INIT).is_file() else reached


def plain_path(path: Path) -> Path:
    """Absolute and without `..`. Links stay, since their targets may have other neighbours."""
    return Path(os.path.normpath(path.absolute()))


def _top_package(folder: Path) -> Path:
    while folder != folder.parent and (folder.parent / INIT).is_file():
        folder = folder.parent
    return folder


def _ancestor(script: Path, level: int) -> Path:
    return plain_path(script.joinpath(*[".."] * level))


def _nodes(script: Path) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(script.read_bytes())))
    except (SyntaxError, ValueError):  # loading it says what is wrong
        return []


def _reached(script: Path, roots: list[Path], seen: set[Path]) -> Iterator[Path]:
    """A script, the user's modules that it imports, and the files that their texts name."""
    if script.resolve() in seen:
        return
    seen.add(script.resolve())
    yield script
    for node in _nodes(script):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for file in _imported(node, script, roots):
                yield from _reached(file, roots, seen)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value:
            yield from filter(_holds_weights, (roots[0] / node.value, Path(node.value)))


def _imported(node: ast.Import | ast.ImportFrom, script: Path, roots: list[Path]) -> Iterator[Path]:
    """The modules and whole packages that an import can mean."""
    names = [alias.name for alias in node.names if alias.name != "*"]
    if isinstance(node, ast.ImportFrom):
        names = [node.module] if node.module else names
        if node.level:
            roots = [_ancestor(script, node.level)]
            yield from roots[0].glob(INIT)
    for top in (root / name.partition(".")[0] for root in roots for name in names):
        yield from [*top.parent.glob(f"{top.name}.py"), *sorted(top.glob("**/*.py"))]


def _holds_weights(path: Path) -> bool:
    """Any other folder could be the corpus, or the results."""
    with suppress(OSError, ValueError):
        apart = not Path.cwd().is_relative_to(path.resolve())
        return path.is_file() or (apart and (path / "config.json").is_file())
    return False
