"""The files of a researcher's own code, which a run folder keeps so that it replays anywhere."""

import ast
import hashlib
import importlib
import secrets
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from importlib import metadata, util
from itertools import product
from pathlib import Path

import psutil

# Each file's content by its path from the folder that is imported from, imported ones first.
Modules = dict[str, bytes]

_LIBRARIES = {"site-packages", "dist-packages"}

# What each module held when it was imported from a folder.
_imported: dict[str, bytes] = {}
# A random name for each loading of a module, by the identity of its spec, which is kept alive.
_loadings: dict[int, tuple[object, str]] = {}


def own_files(names: Iterable[str], folder: Path | None = None) -> dict[str, Path]:
    """The files of all own code that these modules are or import, with keys as in ``Modules``.

    A module is looked for in ``folder``, and then on Python's path. Nothing is imported.
    """
    found: dict[str, Path] = {}
    seen: set[str] = set()

    def follow(name: str) -> None:
        top, parent, stem = name.partition(".")[0], name.rpartition(".")[0], name.replace(".", "/")
        if not name or name in seen or _is_installed(top):
            return
        seen.add(name)
        follow(parent)
        forms = [(f"{stem}/__init__.py", name), (f"{stem}.py", parent)]
        for root, (path, package) in product(filter(None, [folder, _root(top)]), forms):
            if (root / path).is_file():
                for imported in imports((root / path).read_bytes(), package):
                    follow(imported)
                found[path] = root / path
                return

    for name in names:
        follow(name)
    return found


def files_in(folder: Path, name: str) -> dict[str, Path]:
    """Those of a module's own files that lie in ``folder``."""
    return {path: file for path, file in own_files([name], folder).items() if file == folder / path}


def modules_behind(names: Iterable[str], folder: Path | None = None) -> Modules:
    """What a run keeps of them: all but what pip has installed from elsewhere than ``folder``."""
    found = own_files(names, folder)
    installed = metadata.packages_distributions() if found else {}
    return {
        path: file.read_bytes()
        for path, file in found.items()
        if (folder and file == folder / path) or _name(path).partition(".")[0] not in installed
    }


def code_marks(names: Collection[str], folder: Path | None = None) -> dict[str, str]:
    """A mark for the source of each of these modules, and of all own code that they import.

    A file that was written since Python started may differ from the code that runs. Its mark
    then holds only until the module is loaded again.
    """
    libraries = [name for name in names if _is_installed(name.partition(".")[0])]
    marks = {
        name: hashlib.sha256(_held(name) or b"").hexdigest()
        for name in libraries
        if name != "__main__"
    }
    started = psutil.Process().create_time() + 1
    for path, file in own_files(names, folder).items():
        marks[path] = hashlib.sha256(file.read_bytes()).hexdigest()
        spec = getattr(sys.modules.get(_name(path)), "__spec__", None)
        if spec and _name(path) not in _imported and file.stat().st_mtime > started:
            marks[path] += _loadings.setdefault(id(spec), (spec, secrets.token_hex()))[1]
    return marks


def _root(top: str) -> Path | None:
    """The folder that a module or package of own code is imported from, without importing it."""
    with suppress(ImportError, ValueError):
        spec = util.find_spec(top)
        place = spec and next(iter(spec.submodule_search_locations or [spec.origin or ""]))
        if place and Path(place).exists() and _LIBRARIES.isdisjoint(Path(place).parts):
            return Path(place).parent
    return None


def import_from(folder: Path, name: str) -> None:
    """Import the folder's own form of a module, even if another is imported or on the path."""
    sources = {_name(path): file.read_bytes() for path, file in files_in(folder, name).items()}
    if name not in sources:
        return
    if any(_held(module) != source for module, source in sources.items() if module in sys.modules):
        for module in sources:
            sys.modules.pop(module, None)
    importlib.invalidate_caches()
    sys.path.insert(0, str(folder))
    # Compiled files tell an edit by its second and its size, and so can miss one.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        importlib.import_module(name)
    finally:
        sys.dont_write_bytecode = writes
        sys.path.remove(str(folder))
    _imported.update(sources)


def imports(source: bytes, package: str = "") -> Iterator[str]:
    """Every name that may be a module which this source imports."""
    with suppress(SyntaxError, ValueError, ImportError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)


def _is_installed(top: str) -> bool:
    file = _file(top)
    in_library = file is not None and not _LIBRARIES.isdisjoint(file.parts)
    return in_library or top in ("mlcore", "__main__") or top in sys.stdlib_module_names


def _held(name: str) -> bytes | None:
    file = _file(name)
    return _imported.get(name, file.read_bytes() if file and file.is_file() else None)


def _file(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file else None


def _name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
