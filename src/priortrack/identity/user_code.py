"""What identifies a user's tracker: its source, and the source of all that it imports.

Installed libraries count by their version. Imports are read from the source and not from a running
interpreter, so the answer is the same on the client and on every worker.
"""

import ast
import contextlib
import functools
import importlib
import importlib.machinery
import importlib.metadata
import importlib.util
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from priortrack.errors import InputError
from priortrack.files import read_bytes
from priortrack.identity.hashes import digest
from priortrack.identity.versions import environment, installed
from priortrack.trackers.external import import_class

_INSTALL_FOLDERS = {"site-packages", "dist-packages"}
_loaded: dict[str, "UserCode"] = {}
_lock = threading.Lock()


@dataclass(frozen=True)
class UserCode:
    target: str  # module:Class
    identity: dict[str, Any]  # a hash for each of the user's modules, a version for each library
    roots: tuple[str, ...]  # the folders that its modules are imported from

    @classmethod
    def of(cls, target: str) -> "UserCode":
        import_class(target)  # A module may extend sys.path before it imports its helpers.
        files, libraries = _follow_imports(target.partition(":")[0])
        identity: dict[str, Any] = {name: digest(read_bytes(path)) for name, path in files.items()}
        identity |= {name: _version(name) for name in libraries}
        depths = {path: name.count(".") + (path.stem == "__init__") for name, path in files.items()}
        roots = {str(path.parents[depth]) for path, depth in depths.items()}
        return cls(target, identity, tuple(sorted(roots)))

    def load(self) -> None:
        """On a worker: import this very code, even if an older edit is in memory or in a .pyc."""
        with _lock:
            if _loaded.get(self.target) == self:
                return
            sys.path += [root for root in self.roots if root not in sys.path]
            importlib.invalidate_caches()
            for name, path in _follow_imports(self.target.partition(":")[0])[0].items():
                sys.modules.pop(name, None)
                with contextlib.suppress(OSError):  # A .pyc tells edits apart only to the second.
                    Path(importlib.util.cache_from_source(str(path))).unlink()
            # Another tracker may share the modules just dropped: it stands if they prove the same.
            others = dict(_loaded)
            _loaded.clear()
            if UserCode.of(self.target).identity != self.identity:
                raise InputError(
                    f"the code of {self.target} has changed, or is different on a worker: "
                    "give every worker the same files and libraries, and run again"
                )
            _loaded.update({name: code for name, code in others.items() if self._agrees(code)})
            _loaded[self.target] = self

    def _agrees(self, other: "UserCode") -> bool:
        return all(self.identity.get(name, own) == own for name, own in other.identity.items())


def _follow_imports(first: str) -> tuple[dict[str, Path], set[str]]:
    """The user's own modules that `first` reaches, and the libraries that they import."""
    files: dict[str, Path] = {}
    libraries, seen, waiting = set(), set(), [first]
    while waiting:
        name = waiting.pop()
        top = name.partition(".")[0]
        if name in seen or not top or top in sys.stdlib_module_names or not (spec := _find(top)):
            continue
        seen.add(name)
        place = Path(spec.origin or next(iter(spec.submodule_search_locations or []), ""))
        is_own = top == first.partition(".")[0] or not _INSTALL_FOLDERS & set(place.parts)
        if top == "priortrack" or not is_own:
            libraries.add(top)
        elif spec := _find(name):
            waiting.append(name.rpartition(".")[0])
            if spec.origin and spec.has_location:
                files[name] = Path(spec.origin)
                waiting += _imports(files[name], spec.parent or "")
    return files, libraries


def _find(name: str) -> importlib.machinery.ModuleSpec | None:
    """A module's spec, without importing its parents."""
    parent = name.rpartition(".")[0]
    with contextlib.suppress(ValueError, ImportError, KeyError):
        if not parent:
            return importlib.util.find_spec(name)
        if (above := _find(parent)) and above.submodule_search_locations:
            return importlib.machinery.PathFinder.find_spec(name, above.submodule_search_locations)
    return None


def _imports(path: Path, package: str) -> Iterator[str]:
    if path.suffix != ".py":
        return
    try:
        tree = ast.parse(read_bytes(path))
    except (SyntaxError, ValueError):  # Importing it will say so, if it is ever imported.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with contextlib.suppress(ImportError):
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(
            ("import_module", "__import__")
        ):
            yield from (str(arg.value) for arg in node.args[:1] if isinstance(arg, ast.Constant))
            yield from _neighbours(path, package)  # The name may be worked out as it runs.


def _neighbours(path: Path, package: str) -> Iterator[str]:
    """Every module of the top package, or of the folder if there is no package."""
    root = path.parents[len(package.split(".")) if package else 0]
    pattern = f"{package.partition('.')[0]}/**/*.py" if package else "*.py"
    for file in root.glob(pattern):
        yield ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")


def _version(library: str) -> Any:
    if library == "priortrack":
        return environment()
    return {name: installed(name) for name in _distributions().get(library, [])}


_distributions = functools.cache(importlib.metadata.packages_distributions)
