"""A digest of what code does, read from its source and without importing it.

It covers the functions, classes and constants of ours that the code reaches. Comments, docstrings,
annotations and the names of modules are left out, and so is a module that sets `AFFECTS_NO_RESULT`.
"""

import ast
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from voxaudit.digests import digest
from voxaudit.moved import current_name
from voxaudit.workflow.sources import LIBRARY

# How code that is loaded by name is named: a module, or `module:function`.
OUR_NAME = re.compile(r"voxaudit(?:\.\w+)+(?::\w+)?")
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
WHOLE, LOOSE = "*", ""

# A file and a name in it. `LOOSE` stands for what the file does besides defining functions.
Piece = tuple[Path, str]


def module_file(module: str) -> Path | None:
    """The source of one of our modules."""
    package, *parts = current_name(module).split(".")
    candidates = (
        LIBRARY.joinpath(*parts).with_suffix(".py"),
        LIBRARY.joinpath(*parts, "__init__.py"),
    )
    return next(filter(Path.is_file, candidates), None) if package == "voxaudit" else None


@cache
def code_digest(script: Path, *modules: str) -> str:
    """Of a script, and of the `modules` or `module:function`s that it loads by name."""
    pieces = [(script, WHOLE), *map(_named, modules)]
    number = {piece: place for place, piece in enumerate(pieces)}
    described = []
    for piece in pieces:  # it grows as references are found
        text, references = _describe(piece)
        for reference in references:
            if not isinstance(reference, str) and reference not in number:
                number[reference] = len(pieces)
                pieces.append(reference)
        described.append([text, [r if isinstance(r, str) else number[r] for r in references]])
    return digest(described)


def parameters(function: str) -> list[str]:
    """The parameters of `module:function` that have no default."""
    path, name = _named(function)
    (definition,) = _Source.of(path).defined[name]
    assert isinstance(definition, ast.FunctionDef)
    given = definition.args
    keywords = [
        a for a, value in zip(given.kwonlyargs, given.kw_defaults, strict=True) if not value
    ]
    return [a.arg for a in (*given.args[: len(given.args) - len(given.defaults)], *keywords)]


def defines(module: str, name: str) -> bool:
    return name in _Source.of(_named(module)[0]).defined


def _named(name: str) -> Piece:
    module, _, attribute = name.partition(":")
    if (path := module_file(module)) is None:
        raise ModuleNotFoundError(module)
    return path, attribute or WHOLE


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
            elif isinstance(statement, ast.Assign | ast.AnnAssign):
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
def _describe(piece: Piece) -> tuple[list[str], list[Piece | str]]:
    path, name = piece
    source = _Source.of(path)
    if "AFFECTS_NO_RESULT" in source.defined:
        return [], []
    texts: list[str] = []
    references: list[Piece | str] = [(path, LOOSE)]
    for statement in source.statements if name in (WHOLE, LOOSE) else source.defined[name]:
        if name == LOOSE and isinstance(statement, DEFINITIONS):
            continue
        text, found = _normalised(statement, source)
        texts += [text] if text else []
        # A constant counts wherever it stands, but what it names counts only if it is used.
        if name != LOOSE or not isinstance(statement, ast.Assign | ast.AnnAssign):
            references += found
    return texts, references


@cache
def _normalised(statement: ast.stmt, source: _Source) -> tuple[str, list]:
    eraser = _Eraser(source)
    tree = eraser.generic_visit(ast.parse(ast.unparse(statement)))
    return ast.unparse(tree), eraser.references


class _Eraser(ast.NodeTransformer):
    """Removes what changes no result, and moves each reference from the text to a list."""

    def __init__(self, source: _Source) -> None:
        self.source, self.references = source, list[Piece | str]()

    def visit(self, node: ast.AST) -> ast.AST | None:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                return None
            case ast.arg():
                node.annotation = None
            case ast.FunctionDef():
                node.returns = None
            case ast.Constant(str(text)) if OUR_NAME.fullmatch(text):
                return ast.Constant(text.partition(":")[2])
            case ast.Name(ctx=ast.Load()) | ast.Attribute(ctx=ast.Load()):
                names = ast.unparse(node).split(".")
                if all(map(str.isidentifier, names)) and (found := self.source.meaning(*names)):
                    self.references.append(found[0])
                    return ast.Name(".".join(["_", *names[1 + found[1] :]]))
        return self.generic_visit(node)
