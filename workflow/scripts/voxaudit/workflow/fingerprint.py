"""What a script computes with: a digest of its code, and the versions of the packages it uses.

The digest covers the functions, classes and constants of ours that the script reaches. It is read
from the source, and imports nothing. Comments, docstrings, annotations and the names of modules are
left out. So are the words of errors and logs, and a module that sets `AFFECTS_NO_RESULT`.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from voxaudit.digests import digest
from voxaudit.workflow.sources import LIBRARY

DEFINITIONS, ASSIGNMENTS = (ast.FunctionDef, ast.ClassDef), (ast.Assign, ast.AnnAssign)
WHOLE, LOOSE = "*", ""
NO_MEANING = ("ctx", "kind", "annotation", "returns", "simple", "type_comment")
# These do the work of other packages, so they count wherever one of those needs them.
NUMERICAL = ("numpy", "scipy", "numba", "soxr", "scikit-learn", "rustling", "audinterface")
# They are installed under other names than they are imported by.
DISTRIBUTIONS = {
    **{"sklearn": "scikit-learn", "yaml": "pyyaml", "PIL": "pillow"},
    **{"parselmouth": "praat-parselmouth", "docx": "python-docx"},
}

# A file and a name in it. `LOOSE` stands for what the file does besides defining names.
Piece = tuple[Path, str]


class Code(NamedTuple):
    digest: str
    packages: list[str]  # by the names under which they are imported


@dataclass
class _Reading:
    """One piece, with each name that it takes from elsewhere moved to `references`."""

    outline: str = ""  # a digest
    references: list[Piece | str] = field(default_factory=list)
    errors: list[tuple[str, "_Reading"]] = field(default_factory=list)  # by their classes' names
    caught: set[str] = field(default_factory=set)  # the classes whose words it may keep


@cache
def module_file(module: str) -> Path | None:
    """The source of one of our modules."""
    package, *parts = module.split(".")
    folder = LIBRARY.joinpath(*parts)
    candidates = (folder.with_suffix(".py"), folder / "__init__.py")
    return next(filter(Path.is_file, candidates), None) if package == "voxaudit" else None


def read_code(script: Path) -> Code:
    caught: set[str] = set()
    while True:  # an error's words count if they can be caught, and so end up in a result
        pieces, described, packages, found = [(script, WHOLE)], [], set(), set()
        numbers = {pieces[0]: 0}
        for piece in pieces:  # it grows as references are found
            own = _read(piece)
            for reading in [own, *(words for kind, words in own.errors if kind in caught)]:
                for reference in reading.references:
                    if isinstance(reference, str):
                        packages.add(reference.partition(".")[0])
                    elif reference not in numbers:
                        numbers[reference] = len(pieces)
                        pieces.append(reference)
                named = [r if isinstance(r, str) else numbers[r] for r in reading.references]
                described.append([reading.outline, named])
            found |= own.caught
        if found <= caught:
            return Code(digest(described), sorted(packages))
        caught |= found


def versions(packages: Iterable[str]) -> dict[str, str]:
    """A build's suffix, such as `+cpu`, is left out, so that results can move to a laptop."""
    names = (DISTRIBUTIONS.get(n, n) for n in packages if n not in sys.stdlib_module_names)
    found = {name: _installed(name) for name in names}
    needed = [name for name in NUMERICAL for each in found.values() if each and name in each[1]]
    found |= {name: _installed(name) for name in needed}
    return {name: it[0] for name, it in sorted(found.items()) if it}


@cache
def _installed(name: str) -> tuple[str, set[str]] | None:
    """A package's version and what it needs, if it is installed."""
    from packaging.requirements import Requirement

    with suppress(metadata.PackageNotFoundError):
        package = metadata.distribution(name).metadata
        needs = [line for line in package.get_all("Requires-Dist", []) if "extra ==" not in line]
        return package["Version"].partition("+")[0], {Requirement(line).name for line in needs}
    return None


class _Source:
    """What each name in a file stands for."""

    def __init__(self, path: Path) -> None:
        tree = ast.parse(path.read_bytes())
        self.path, self.statements = path, tree.body
        self.defined: dict[str, list[ast.stmt]] = defaultdict(list)
        self.imported: dict[str, str] = {}
        for statement in tree.body:
            if isinstance(statement, DEFINITIONS):
                self.defined[statement.name].append(statement)
            elif isinstance(statement, ASSIGNMENTS):
                for node in ast.walk(statement):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        self.defined[node.id].append(statement)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for alias in node.names:
                    name = alias.name if start or alias.asname else alias.name.partition(".")[0]
                    self.imported[alias.asname or name] = start + name

    @staticmethod
    @cache
    def of(path: Path) -> "_Source":
        return _Source(path)

    def meaning(self, name: str, *attributes: str) -> tuple[Piece | str, int] | None:
        """Our piece, or another package's dotted name; and how many attributes that took up."""
        if name in self.defined:
            return (self.path, name), 0
        if (dotted := self.imported.get(name)) is None:
            return None
        used = 0
        while module_file(dotted) and used < len(attributes):
            dotted, used = f"{dotted}.{attributes[used]}", used + 1
        if path := module_file(dotted):
            return (path, WHOLE), used
        module, _, attribute = dotted.rpartition(".")
        if path := module_file(module):
            found = _Source.of(path).meaning(attribute)
            return (found[0] if found else (path, WHOLE)), used
        return dotted, used


@cache
def _read(piece: Piece) -> _Reading:
    path, name = piece
    source, reading = _Source.of(path), _Reading()
    if "AFFECTS_NO_RESULT" not in source.defined:
        statements = source.statements if name in (WHOLE, LOOSE) else source.defined[name]
        if name == LOOSE:
            statements = [each for each in statements if not _only_defines(each)]
        reading.references.append((path, LOOSE))
        reading.outline = digest(_outline(statements, source, reading))
    return reading


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ASSIGNMENTS):
        stored = (n for n in ast.walk(statement) if isinstance(getattr(n, "ctx", None), ast.Store))
        return not any(isinstance(node, ast.Subscript | ast.Attribute) for node in stored)
    return isinstance(statement, DEFINITIONS)


def _outline(node: Any, source: _Source, reading: _Reading) -> Any:
    """The code as plain lists, alike in each version of Python, which `ast.dump` is not."""
    match node:
        case list():
            parts = (_outline(item, source, reading) for item in node)
            return [part for part in parts if part != []]
        case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
            return []
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("log")))):
            return []
        case ast.JoinedStr(values):
            said = [v for v in values if not (isinstance(v, ast.Constant) and v.value == "")]
            return ["text", _outline(said, source, reading)]
        case ast.Constant(value):
            return ascii(value)
        case ast.Raise(ast.Call(ast.Name(kind) as error) as call):
            words = _Reading()
            words.outline = digest(_outline(call, source, words))
            reading.errors.append((kind, words))
            return ["raise", _outline(error, source, reading) if kind[0].isupper() else kind]
        case ast.ExceptHandler(kinds, str(), body) if not isinstance(body[-1], ast.Raise):
            reading.caught.update(_names(kinds))
        case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
            names = _dotted(node)
            if names and (found := source.meaning(*names)):
                reading.references.append(found[0])
                return ["_", *names[1 + found[1] :]]
    if not isinstance(node, ast.AST):
        return node
    fields = {
        k: _outline(v, source, reading) for k, v in ast.iter_fields(node) if k not in NO_MEANING
    }
    return [type(node).__name__, {k: v for k, v in fields.items() if v is not None and v != []}]


def _dotted(node: ast.expr) -> list[str]:
    if isinstance(node, ast.Attribute):
        start = _dotted(node.value)
        return start and [*start, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []


def _names(node: ast.expr | None) -> Iterator[str]:
    return (each.id for each in (ast.walk(node) if node else []) if isinstance(each, ast.Name))
