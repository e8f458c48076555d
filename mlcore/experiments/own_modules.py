"""The files of a researcher's own code, which a run folder keeps so that it replays anywhere."""

import ast
import importlib
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path

# Each file's content by its path from the folder that is imported from, imported ones first.
Modules = dict[str, bytes]

# What each module held when it was imported from a folder.
_imported: dict[str, bytes] = {}


def modules_in(folder: Path, names: Iterable[str]) -> Modules:
    """Those of these modules that lie in ``folder``, with all that they import from there."""
    found: Modules = {}
    seen: set[str] = set()

    def follow(name: str) -> None:
        if not name or name in seen or _is_installed(name.partition(".")[0]):
            return
        seen.add(name)
        parent, stem = name.rpartition(".")[0], name.replace(".", "/")
        follow(parent)
        for path, package in ((f"{stem}/__init__.py", name), (f"{stem}.py", parent)):
            if (folder / path).is_file():
                source = (folder / path).read_bytes()
                for imported in imports(source, package):
                    follow(imported)
                found[path] = source
                return

    for name in names:
        follow(name)
    return found


def modules_behind(names: Iterable[str]) -> Modules:
    """The same for modules that are imported already, wherever they lie, unless pip put them."""
    found: Modules = {}
    for name in names:
        top, file = name.partition(".")[0], _file(name)
        if file and not _is_installed(top) and top not in metadata.packages_distributions():
            depth = name.count(".") + (file.stem == "__init__")
            found |= modules_in(file.parents[depth], [name])
    return found


def import_from(folder: Path, name: str) -> None:
    """Import the folder's own form of a module, even if another is imported or on the path."""
    sources = {_name(path): source for path, source in modules_in(folder, [name]).items()}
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
    in_library = file is not None and not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return in_library or top in ("mlcore", "__main__") or top in sys.stdlib_module_names


def _held(name: str) -> bytes | None:
    file = _file(name)
    return _imported.get(name, file.read_bytes() if file and file.is_file() else None)


def _file(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if file else None


def _name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
