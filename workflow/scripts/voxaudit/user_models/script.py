"""Loading the user's function from its file, as if the user had run that file.

It needs only the standard library, since it may run in the model's own environment.
"""

import importlib
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from voxaudit.errors import InputError
from voxaudit.progress import log
from voxaudit.user_models.sources import INIT, import_roots, model_files, package_of, plain_path


def load_function(name: str, file: Path, function: str) -> Callable[[Any], Any]:
    beside, *further = (str(root.absolute()) for root in import_roots(file))
    sys.path[:] = [beside, *sys.path, *further]
    main = _stand_in_for_main(file, function)
    try:
        with _as_the_program(file, main):
            package = package_of(file)
            module = _import_member(file, package) if package else _import_script(file)
    except (Exception, SystemExit) as error:
        raise failure(f"the model {name} cannot be loaded from {file}", error, file) from error
    if not callable(found := getattr(module, function, None)):
        raise InputError(f"the model {name}: {file} has no function `{function}`; check its name.")

    def call(samples: Any) -> Any:
        with _as_the_program(file, main):  # it may load its weights only now
            return found(samples)

    return call


def failure(place: str, error: BaseException, file: Path | None = None) -> InputError:
    log.info("%s", place, exc_info=error)
    cause = str(error).strip().partition("\n")[0].rstrip(".")
    advice = _advice(error, file)
    return InputError(
        f"{place}: {type(error).__name__}: {cause}{f'; {advice}' if advice else ''}. "
        "The job's log has the traceback."
    )


def _advice(error: BaseException, file: Path | None) -> str | None:
    if isinstance(error, SystemExit):
        return (
            "it gets no command-line arguments and must not exit, so put argparse and the like "
            'under `if __name__ == "__main__":`'
        )
    if lost := re.search(r"Can't get attribute '(\w+)' on <module '__main__'", str(error)):
        return f"the pickle needs the class {lost[1]}, so define or import it before you load that"
    sought = error.filename if isinstance(error, FileNotFoundError) else None
    if file and isinstance(sought, str) and (file.parent / sought).exists():
        return f"it runs in the project's folder, so write `Path(__file__).parent / {sought!r}`"
    if file and isinstance(error, ImportError | AttributeError):
        for neighbour in sorted(file.parent.glob("*.py")):
            if f"'{neighbour.stem}'" in str(error) and _is_taken(neighbour):
                return f"another module has the name of {neighbour}, so rename that file"
    return None


def _is_taken(file: Path) -> bool:
    return file.stem in sys.modules and _file_of(sys.modules[file.stem]) != file.resolve()


def _file_of(module: Any) -> Path | None:
    file = getattr(module, "__dict__", {}).get("__file__")  # a lazy module stays asleep
    return Path(file).resolve() if isinstance(file, str) else None


def _import_script(file: Path) -> ModuleType:
    """Under its own name where that is free, so that its neighbours and pickles can find it."""
    name = file.stem
    if not name.isidentifier() or not _is_found_first(file):
        name = f"supplied_{name}"
    specification = spec_from_file_location(name, file.absolute())
    assert specification
    module = sys.modules[name] = module_from_spec(specification)
    # From its text, since a cached copy can outlive an edit of the same second and size.
    exec(compile(file.read_bytes(), file.absolute(), "exec"), module.__dict__)
    return module


def _is_found_first(file: Path) -> bool:
    return file.stem not in sys.modules and not (file.with_suffix("") / INIT).exists()


def _import_member(file: Path, top: Path) -> ModuleType:
    """Relative imports need a package, which a plain folder is made into."""
    regular = (top / INIT).is_file()
    free = regular and top.name.isidentifier() and top.name not in sys.modules
    name = top.name if free else "supplied_package"
    specification = spec_from_file_location(name, top / INIT) if regular else ModuleSpec(name, None)
    assert specification
    specification.submodule_search_locations = [str(top)]
    package = sys.modules[name] = module_from_spec(specification)
    if regular and specification.loader:
        specification.loader.exec_module(package)
    inner = plain_path(file).relative_to(top).with_suffix("").parts
    return importlib.import_module(".".join([name, *inner]).removesuffix(".__init__"))


def _stand_in_for_main(file: Path, function: str) -> ModuleType:
    """A pickle that a training script wrote looks for that script's classes in `__main__`.

    They are taken from the function's file, or else from the one neighbour that has them.
    """
    files = {path.resolve() for path in model_files({"source": f"{file}:{function}"})}

    def find(name: str) -> Any:
        found = {
            _file_of(module): vars(module)[name]
            for module in list(sys.modules.values())
            if not name.startswith("__") and name in getattr(module, "__dict__", {})
        }
        if file.resolve() in found:
            return found[file.resolve()]
        theirs = {id(value): value for path, value in found.items() if path in files}
        if len(theirs) != 1:
            raise AttributeError(name)
        return theirs.popitem()[1]

    main = ModuleType("__main__")
    vars(main).update(__getattr__=find, __file__=str(file.absolute()))
    return main


@contextmanager
def _as_the_program(file: Path, main: ModuleType) -> Iterator[None]:
    """With no arguments, so that argparse gives the script's defaults and never sees ours."""
    ours = sys.argv, sys.modules["__main__"]
    sys.argv, sys.modules["__main__"] = [str(file)], main
    try:
        yield
    finally:
        sys.argv, sys.modules["__main__"] = ours
